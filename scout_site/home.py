"""Where all state lives. Needs no Django, so that `scout run` starts without it."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from scenes.files import write_atomically


def scout_home() -> Path:
    return Path(os.environ.get("SCOUT_HOME") or ".scout").expanduser().resolve()


def secret_key(home: Path) -> str:
    """Made on first use. If two processes start at once, both end up with the first one's."""
    if not (path := home / "secret_key").exists():
        with suppress(FileExistsError):
            write_atomically(path, secrets.token_urlsafe(48).encode(), replace=False)
    return path.read_text().strip()
