"""Which addresses reach the same person."""

from contextlib import suppress
from hashlib import sha256
from smtplib import quoteaddr

from django.core.mail.message import sanitize_address

GMAIL = ("gmail.com", "googlemail.com")  # one service, which ignores dots


def mailbox_digest(email: str) -> str:
    """A hash, since it is kept after the account is deleted. It is unkeyed, so it outlasts a key rotation."""
    # Reads the address as the mail server is given it: with encoded words decoded, and comments dropped.
    with suppress(ValueError, IndexError):  # No mail reaches it either.
        email = quoteaddr(sanitize_address(email, "utf-8"))[1:-1]
    name, _, domain = email.casefold().rpartition("@")
    name, domain = name.strip('"').replace("\\", "").partition("+")[0], domain.rstrip(".")
    if domain in GMAIL:
        name, domain = name.replace(".", ""), GMAIL[0]
    return sha256(f"scout.mailbox:{name}@{domain}".encode()).hexdigest()
