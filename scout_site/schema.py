"""A database's format is the set of migrations that it has had."""

from collections.abc import Collection
from typing import TypeAlias

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from scenes.base.formats import NewerFormatError

Migration: TypeAlias = tuple[str, str]  # its app and its name


def applied_migrations() -> set[Migration]:
    """Refuses a database that a newer release has migrated, whose rules this one's writes could break."""
    applied = set(MigrationRecorder(connection).applied_migrations())
    require_known(applied, what="The database")
    return applied


def require_known(migrations: Collection[Migration], *, what: object) -> None:
    if unknown := set(migrations) - set(MigrationLoader(None).disk_migrations):
        raise NewerFormatError(what, f"it has the migration {'.'.join(min(unknown))!r:.100}")
