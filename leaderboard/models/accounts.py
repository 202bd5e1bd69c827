from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone

from leaderboard.base.mail import validate_deliverable

MAX_REQUEST_LENGTH = 500
BANNED = "Staff have banned this account. To appeal, write to the site's host."


class Team(models.Model):
    """Its members share submissions, quota and attempt numbers."""

    name = models.SlugField(unique=True)
    leader = models.ForeignKey("User", models.SET_NULL, null=True, related_name="+")  # may remove members
    # The secret part of the link with which to join.
    invitation = models.CharField(max_length=43, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Mailbox(models.Model):
    """An inbox, under any spelling of its address.

    Accounts that confirmed it share quota and attempt numbers.
    """

    digest = models.CharField(max_length=64, unique=True)
    barred = models.BooleanField(default=False)  # One of its accounts was banned when it was deleted.

    def __str__(self) -> str:
        return self.digest


class User(AbstractUser):
    team = models.ForeignKey(Team, models.SET_NULL, null=True, blank=True, related_name="members")
    github_id = models.BigIntegerField(null=True, blank=True, unique=True)  # Logins change hands; ids do not.
    mailboxes = models.ManyToManyField(Mailbox, blank=True, related_name="holders")
    confirmed_email = models.EmailField(blank=True)
    approved = models.BooleanField(default=False)  # for hidden splits
    approval_request = models.CharField(max_length=MAX_REQUEST_LENGTH, blank=True)  # until it is answered
    approval_refused = models.BooleanField(default=False)  # until the account asks again, or is approved
    deleted_at = models.DateTimeField(null=True, blank=True, db_index=True)

    def clean(self) -> None:
        super().clean()
        validate_deliverable(self.email)

    @property
    def email_is_confirmed(self) -> bool:
        return bool(self.email) and self.email == self.confirmed_email


class ApiToken(models.Model):
    """Only a hash is kept. A token is 256 random bits, so a fast hash is enough."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    prefix = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.prefix}\N{HORIZONTAL ELLIPSIS}"


class Notice(models.Model):
    """An email that a job has still to send."""

    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    subject = models.TextField()
    body = models.TextField()

    def __str__(self) -> str:
        return self.subject


class QuotaGrant(models.Model):
    """More runs on one split, for the calendar month in which they were granted."""

    user = models.ForeignKey(User, models.CASCADE, related_name="grants")
    split = models.ForeignKey("Split", models.CASCADE, related_name="+")
    runs = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.runs} more on {self.split}"


class ErasedRun(models.Model):
    """All that is left of a deleted account's private run: what quota and attempt numbers count."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="+")
    split = models.ForeignKey("Split", models.CASCADE, related_name="+")
    created_at = models.DateTimeField()
    attempt = models.PositiveIntegerField(null=True)
    uses_quota = models.BooleanField()

    def __str__(self) -> str:
        return f"A run on {self.split}"
