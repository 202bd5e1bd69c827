import math
from datetime import datetime

from django.utils import timezone

from scenes.base.errors import InputError


class ConflictError(InputError):
    """The request is well formed, but does not fit the state that things are in."""


class NotAllowedError(InputError):
    """The account may not do this, and the message says how it could."""


class QuotaError(InputError):
    def __init__(self, message: str, *, next_allowed_at: datetime) -> None:
        super().__init__(message)
        self.next_allowed_at = next_allowed_at

    @property
    def wait_s(self) -> int:
        return max(0, math.ceil((self.next_allowed_at - timezone.now()).total_seconds()))


class RateError(QuotaError):
    """Too many requests in a short time."""
