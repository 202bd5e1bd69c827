from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class Team(models.Model):
    """Its members share submissions, quota and attempt numbers."""

    name = models.SlugField(unique=True)
    leader = models.ForeignKey("User", models.SET_NULL, null=True, related_name="+")  # may remove members
    invitation = models.CharField(max_length=43, unique=True)  # the secret part of the link that joins it
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class User(AbstractUser):
    team = models.ForeignKey(Team, models.SET_NULL, null=True, blank=True, related_name="members")
    github_id = models.BigIntegerField(null=True, blank=True, unique=True)  # Logins change hands; ids do not.


class ApiToken(models.Model):
    """Only a hash is kept. A token is 256 random bits, so a fast hash is enough."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    prefix = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.prefix}\N{HORIZONTAL ELLIPSIS}"


class QuotaGrant(models.Model):
    """More runs on one split, for the calendar month in which they were granted."""

    user = models.ForeignKey(User, models.CASCADE, related_name="grants")
    split = models.ForeignKey("Split", models.CASCADE, related_name="+")
    runs = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.runs} more on {self.split}"
