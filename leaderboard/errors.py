from datetime import datetime

from scenes.errors import InputError


class ConflictError(InputError):
    """The request is well formed, but does not fit the state that things are in."""


class QuotaError(InputError):
    def __init__(self, message: str, *, next_allowed_at: datetime) -> None:
        super().__init__(message)
        self.next_allowed_at = next_allowed_at
