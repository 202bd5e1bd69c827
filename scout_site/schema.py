"""A database's format is the set of migrations that it has had."""

from collections.abc import Collection
from typing import TypeAlias

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from scenes.base.errors import InputError
from scenes.base.formats import NewerFormatError

Migration: TypeAlias = tuple[str, str]  # its app and its name

OLDEST = ("leaderboard", "0008_release_0_2_0")


def applied_migrations() -> set[Migration]:
    """Refuses a database that is too old to migrate, or that a newer release has migrated."""
    applied = set(MigrationRecorder(connection).applied_migrations())
    require_known(applied, what="The database")
    return applied


def require_known(migrations: Collection[Migration], *, what: object) -> None:
    loader, known = MigrationLoader(None), squashed(migrations)
    if known & {*loader.disk_migrations[OLDEST].replaces}:
        raise InputError(
            f"{what} is from before Scout 0.2.0, and was left as it is. Upgrade through 0.2.0 first: run "
            "that release's `scout serve` once on a database, or its `scout restore` on a backup."
        )
    if unknown := known - set(loader.disk_migrations):
        raise NewerFormatError(what, f"it has the migration {'.'.join(min(unknown))!r:.100}")


def squashed(migrations: Collection[Migration]) -> set[Migration]:
    """The same format in today's names. Release 0.2.0 recorded eight migrations that are now one."""
    parts = {*MigrationLoader(None).disk_migrations[OLDEST].replaces}
    return {*migrations, OLDEST} - parts if parts <= {*migrations} else {*migrations}
