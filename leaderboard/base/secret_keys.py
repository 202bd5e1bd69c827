"""The secret keys that this process has. The database says which of them is the site's."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings


def own_keys() -> list[str]:
    """This process's keys, newest first. Files are read each time, so a rotation needs no restart."""
    keys = []
    if path := settings.SCOUT_SECRET_KEY_FILE:
        for each in (path, previous_file(path)):
            with suppress(FileNotFoundError):
                keys.append(each.read_text().strip())
    return [*filter(None, keys), settings.SECRET_KEY, *settings.SCOUT_OTHER_SECRET_KEYS]


def previous_file(path: Path) -> Path:
    return path.with_suffix(".previous")
