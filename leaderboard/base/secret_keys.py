"""The secret keys that this process has. The database says which of them is the site's."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core import signing

from leaderboard.models.installation import Installation


def own_keys() -> list[str]:
    """The newest first. Files are read each time, so a process follows a rotation without a restart."""
    keys = []
    if path := settings.SCOUT_SECRET_KEY_FILE:
        for each in (path, previous_file(path)):
            with suppress(FileNotFoundError):
                keys.append(each.read_text().strip())
    return [*filter(None, keys), settings.SECRET_KEY, *settings.SCOUT_OTHER_SECRET_KEYS]


def previous_file(path: Path) -> Path:
    return path.with_suffix(".previous")


def sites_key() -> str | None:
    """None if this process lacks it."""
    check = Installation.objects.values_list("key_check", flat=True).first()
    return next((key for key in own_keys() if not check or _check_of(key) == check), None)


def make_sites_key(key: str) -> None:
    Installation.objects.update_or_create(pk=1, defaults={"key_check": _check_of(key)})


def _check_of(key: str) -> str:
    return signing.Signer(key=key, salt="scout.joining").sign("scout")
