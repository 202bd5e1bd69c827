from django.db import models


class Installation(models.Model):
    """One row, by which a process finds out whether it has the key and the storage that the others have."""

    key_check = models.TextField(blank=True)  # a constant, signed with the secret key
    storage_mark = models.CharField(max_length=64, blank=True)  # the digest of a random blob

    def __str__(self) -> str:
        return "This site"
