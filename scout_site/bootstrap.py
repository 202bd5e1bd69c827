"""Brings Django up for the commands that need the site's database."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

from scenes.base.disk import means_full
from scenes.base.errors import InputError

# Python's own 700 has it search an episode's calls for cycles again and again, while they are being read.
OBJECTS_BETWEEN_COLLECTIONS = 10_000


@contextmanager
def _loading_for_good() -> Iterator[None]:
    """Exempts what is imported inside from garbage collection, since modules never become garbage."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()


def load_site() -> None:
    """Sets Django up without touching the database or the storage."""
    import django
    from django.core.exceptions import ImproperlyConfigured

    os.environ["DJANGO_SETTINGS_MODULE"] = "scout_site.settings"
    try:
        with _loading_for_good():
            django.setup()
    except (ValueError, ImproperlyConfigured) as error:
        raise InputError(f"A setting in the environment is malformed: {error}") from error


@contextmanager
def using_the_database() -> Iterator[None]:
    from django.db import DatabaseError

    try:
        yield
    except DatabaseError as error:
        raise InputError(
            f"Cannot use the database: {'its disk is full' if means_full(error) else error}"
        ) from error


def set_up_safe_site(*, listening_on: str | None = None) -> None:
    """`set_up_site` with the safety checks, for processes that encrypt or read submitters' keys."""
    load_site()

    from django.db import connection

    from leaderboard.base.locks import alone_in
    from leaderboard.installation.shared_settings import join_key
    from scout_site.safety import refuse_unsafe_settings

    refuse_unsafe_settings(listening_on=listening_on)
    set_up_site()
    with using_the_database(), alone_in("migrate"):
        join_key()
    connection.close()


def set_up_site(*, adopting: bool = False) -> None:
    """Migrates, indexes new splits, re-scores boards whose scorer has changed, and opens due seasons."""
    load_site()

    from django.core.management import call_command
    from django.db import connection

    from benchmark.tracks import can_play
    from leaderboard.base.database_file import make_shrinkable
    from leaderboard.base.locks import alone_in
    from leaderboard.base.storage import split_store
    from leaderboard.installation import shared_settings
    from leaderboard.models import Split
    from leaderboard.moderation.seasons import start_due_seasons
    from leaderboard.rescoring.upgrading import rescore_outdated_boards
    from leaderboard.splits.indexing import index_split
    from scout_site.schema import applied_migrations

    with using_the_database(), alone_in("migrate"):
        applied_migrations()  # refuses a newer release's, before anything is written
        split_store().check()
        make_shrinkable()
        call_command("migrate", verbosity=0, skip_checks=True)
        shared_settings.adopt() if adopting else shared_settings.join_storage()
        for slug in sorted(set(split_store().slugs()) - set(Split.objects.values_list("slug", flat=True))):
            manifest = split_store().manifest(slug)
            if can_play(manifest.track, manifest.protocol_version):  # Otherwise, at a later start.
                index_split(manifest)
        rescore_outdated_boards()
        start_due_seasons()
    connection.close()
