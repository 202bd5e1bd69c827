from django.core import signing
from django.db import models

from leaderboard.base.secret_keys import own_keys


class Installation(models.Model):
    """One row, by which a process finds out whether it has the key and the storage that the others have."""

    key_check = models.TextField(blank=True)  # a constant, signed with the secret key
    storage_mark = models.CharField(max_length=64, blank=True)  # the digest of a random blob

    def __str__(self) -> str:
        return "This site"


def sites_key() -> str | None:
    """The key that the database names as the site's, or None if this process lacks it."""
    check = Installation.objects.values_list("key_check", flat=True).first()
    return next((key for key in own_keys() if not check or _check_of(key) == check), None)


def make_sites_key(key: str) -> None:
    Installation.objects.update_or_create(pk=1, defaults={"key_check": _check_of(key)})


def _check_of(key: str) -> str:
    return signing.Signer(key=key, salt="scout.joining").sign("scout")
