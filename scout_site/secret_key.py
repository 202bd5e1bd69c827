import secrets
from contextlib import suppress
from pathlib import Path

from scenes.base.files import write_atomically


def secret_key(home: Path) -> str:
    """Reads the key, or makes it on first use. Two processes that start at once both get the first one's."""
    if not (path := home / "secret_key").exists():
        with suppress(FileExistsError):
            write_atomically(path, secrets.token_urlsafe(48).encode(), replace=False)
    return path.read_text().strip()


def is_strong(key: str) -> bool:
    """Whether the key passes the rule of Django's own deployment check."""
    return len(key) >= 50 and len(set(key)) >= 5 and not key.startswith("django-insecure-")
