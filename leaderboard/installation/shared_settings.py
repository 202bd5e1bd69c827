"""Checks that each process has the site's secret key and storage.

A process with another key would pause runs, and one with another storage would fail them.
"""

import secrets

from django.conf import settings
from django.db import connection

from leaderboard.base import secret_keys
from leaderboard.base.storage import split_store
from leaderboard.models import Installation, Split
from leaderboard.models.installation import make_sites_key, sites_key
from scenes.base.errors import InputError

OTHER_KEY = (
    "This process has another secret key than the rest of the site, so it could not read submitters' API "
    "keys. Give every machine the same SCOUT_SECRET_KEY. A site that was started without one has it in "
    "SCOUT_HOME/secret_key on its first machine. If that key is lost, run `scout adopt` with the new one."
)
MOVING = "To move a site to other storage, run `scout backup` on the old and `scout restore` on the new."


def join_storage() -> None:
    """Hold the migration lock: the first process to start records which storage this database uses."""
    if mark := Installation.objects.values_list("storage_mark", flat=True).first():
        if not split_store().blobs.has(mark):
            raise InputError(
                f"The site's files are not in {split_store().place}. Give every machine the same "
                f"SCOUT_STORAGE_URL, or else the same SCOUT_HOME. {MOVING}"
            )
    elif settings.SCOUT_STORAGE or _may_be_shared():
        _mark_storage()


def join_key() -> None:
    """Hold the migration lock: the first process's key becomes the site's, until `scout rotate-key`."""
    if (key := sites_key()) is None and _may_be_shared():
        raise InputError(OTHER_KEY)
    make_sites_key(key or secret_keys.own_keys()[0])


def has_the_sites_key() -> bool:
    return sites_key() is not None


def adopt() -> None:
    """Makes this process's key and storage the site's."""
    _mark_storage()
    make_sites_key(secret_keys.own_keys()[0])


def _mark_storage() -> None:
    if missing := sorted(set(Split.objects.values_list("slug", flat=True)) - set(split_store().slugs())):
        raise InputError(
            f"The site has the split {missing[0]}, which is not in {split_store().place}. {MOVING}"
        )
    _record(storage_mark=split_store().blobs.put(secrets.token_bytes(32)))


def _may_be_shared() -> bool:
    return connection.vendor != "sqlite"


def _record(**fields: str) -> None:
    Installation.objects.update_or_create(pk=1, defaults=fields)
