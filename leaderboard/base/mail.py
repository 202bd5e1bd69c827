"""The one sender of all mail."""

import logging

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.core.mail.message import sanitize_address

from leaderboard.base.errors import ConflictError

logger = logging.getLogger(__name__)


class MailError(ConflictError):
    pass


def is_deliverable(address: str) -> bool:
    """Django's forms pass addresses that its sender cannot write, such as an encoded line break."""
    try:
        sanitize_address(address, settings.DEFAULT_CHARSET)
    except Exception:  # The standard library's parser fails in many ways on odd text.
        return False
    return True


def validate_deliverable(address: str) -> None:
    if address and not is_deliverable(address):
        raise ValidationError("No mail can be sent to this address.")


def send(*, to: str, subject: str, body: str) -> None:
    try:
        EmailMessage(" ".join(subject.split()), body, to=[to]).send()  # A run's name may break the line.
    except Exception as error:  # The error's text may quote the address, so it is not logged.
        logger.warning("Could not send an email: %s", type(error).__name__)
        raise MailError("The mail could not be sent. Check the address, or try again later.") from None
