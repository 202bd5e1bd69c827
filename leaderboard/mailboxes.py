"""Which addresses reach the same person."""

from contextlib import suppress
from hashlib import sha256
from unicodedata import normalize

from django.utils.encoding import punycode

GMAIL = ("gmail.com", "googlemail.com")  # one service, which ignores dots


def mailbox_digest(email: str) -> str:
    """It is kept after the account is deleted, so it is a hash. No key, since that would tie it to one."""
    name, _, domain = normalize("NFKC", email).casefold().rpartition("@")
    name, domain = name.strip('"').replace("\\", "").partition("+")[0], domain.rstrip(".")
    with suppress(UnicodeError):  # No mail reaches it either.
        domain = punycode(domain)
    if domain in GMAIL:
        name, domain = name.replace(".", ""), GMAIL[0]
    return sha256(f"scout.mailbox:{name}@{domain}".encode()).hexdigest()
