"""Where all state lives. Needs no Django, so that `scout run` starts without it."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from scenes.base.files import write_atomically
from scenes.base.variables import number_setting
from scenes.blobs.bucket import Address

if TYPE_CHECKING:
    from benchmark.splits import SplitStore

CACHE_MB = 2048


def scout_home() -> Path:
    return Path(os.environ.get("SCOUT_HOME") or ".scout").expanduser().resolve()


def storage_address() -> Address | None:
    return Address.parse(url) if (url := os.environ.get("SCOUT_STORAGE_URL", "").strip()) else None


def cache_bytes() -> int:
    return int(number_setting("SCOUT_CACHE_MB", CACHE_MB) * 2**20)


def home_split_store() -> "SplitStore":
    """The bucket at SCOUT_STORAGE_URL, or else SCOUT_HOME."""
    from benchmark.splits.in_bucket import open_shelf

    return open_shelf(scout_home(), storage_address(), cache_bytes=cache_bytes())


def secret_key(home: Path) -> str:
    """Made on first use. If two processes start at once, both end up with the first one's."""
    if not (path := home / "secret_key").exists():
        with suppress(FileExistsError):
            write_atomically(path, secrets.token_urlsafe(48).encode(), replace=False)
    return path.read_text().strip()


def is_strong(key: str) -> bool:
    """By the rule of Django's own check."""
    return len(key) >= 50 and len(set(key)) >= 5 and not key.startswith("django-insecure-")
