"""Where all state lives. Needs no Django, so that `scout run` starts without it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from scenes.base.variables import number_setting

if TYPE_CHECKING:
    from benchmark.splits import SplitStore
    from scenes.blobs.bucket import Address

CACHE_MB = 2048


def scout_home() -> Path:
    return Path(os.environ.get("SCOUT_HOME") or ".scout").expanduser().resolve()


def storage_address() -> "Address | None":
    from scenes.blobs.bucket import Address  # `scout --help` loads this module, and needs no storage.

    return Address.parse(url) if (url := os.environ.get("SCOUT_STORAGE_URL", "").strip()) else None


def cache_bytes() -> int:
    return int(number_setting("SCOUT_CACHE_MB", CACHE_MB) * 2**20)


def home_split_store(home: Path | None = None) -> "SplitStore":
    """The bucket at SCOUT_STORAGE_URL, or else `home`, which by default is SCOUT_HOME."""
    from benchmark.splits.in_bucket import open_split_store

    return open_split_store(home or scout_home(), storage_address(), cache_bytes=cache_bytes())
