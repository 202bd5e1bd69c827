"""Rows as lines of JSON, the same on SQLite and PostgreSQL.

They go through the models as the migrations had left them, so that any earlier release's rows can be saved
and loaded without that release's code.
"""

import gzip
import json
from base64 import b64encode
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, TypeAlias

from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import AutoField, Field, Model, Value

from scenes.base.disk import require_space
from scout_site.backups.layout import SavedTable, in_batches, new_gzip
from scout_site.schema import Migration, squashed

Models: TypeAlias = Mapping[str, type[Model]]  # by table

ROWS_AT_ONCE = 200


def models_after(migrations: Collection[Migration]) -> Models:
    apps = MigrationLoader(None).graph.make_state(list(squashed(migrations))).apps
    models = apps.get_models(include_auto_created=True)
    return {m._meta.db_table: m for m in models if m._meta.managed and not m._meta.proxy}


def fields_of(model: type[Model]) -> "dict[str, Field[Any, Any]]":
    return {str(field.column): field for field in model._meta.concrete_fields if not field.generated}


@contextmanager
def one_moment() -> Iterator[None]:
    """Every query inside sees the database as it was at the first query, and holds up no writer."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")  # Django's own transactions take the write lock.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with long_transaction():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield


@contextmanager
def long_transaction() -> Iterator[None]:
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield


def save_table(model: type[Model], path: Path, *, blank: Collection[str] = ()) -> SavedTable:
    """The columns in `blank` are saved as empty text."""
    fields, count = fields_of(model), 0
    wanted = [Value("") if column in blank else field.attname for column, field in fields.items()]
    rows = model._base_manager.order_by().values_list(*wanted).iterator(ROWS_AT_ONCE)
    encode = json.JSONEncoder(separators=(",", ":"), default=_as_text).encode
    with new_gzip(path) as file:
        for batch in in_batches(rows, ROWS_AT_ONCE):
            require_space(path)
            file.writelines(f"{encode(row)}\n" for row in batch)
            count += len(batch)
    return SavedTable(list(fields), count, _last_id(model))


def load_table(model: type[Model], path: Path, table: SavedTable) -> None:
    """Inserts the rows with plain SQL, because saving a model would set its automatic dates anew."""
    database, quote = transaction.get_connection(), connection.ops.quote_name
    fields = [fields_of(model)[column] for column in table.columns]
    insert = (
        f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, table.columns))}) "
        f"VALUES ({', '.join(['%s'] * len(fields))})"
    )

    def prepared(line: str) -> list[Any]:
        pairs = zip(fields, json.loads(line), strict=True)
        return [field.get_db_prep_save(field.to_python(value), database) for field, value in pairs]

    with gzip.open(path, "rt", encoding="ascii") as lines, connection.cursor() as cursor:
        for batch in in_batches(map(prepared, lines), ROWS_AT_ONCE):
            cursor.executemany(insert, batch)
    if table.last_id:
        _set_last_id(model, table.last_id)


def _as_text(value: object) -> str:
    """A value as text that its field's `to_python` reads back exactly."""
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    return value.isoformat() if isinstance(value, date) else str(value)


def _last_id(model: type[Model]) -> int | None:
    if not isinstance(key := model._meta.pk, AutoField):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(query, [model._meta.db_table, key.column])
        last: int | None = cursor.fetchone()[0]
    return last or None


def _set_last_id(model: type[Model], last: int) -> None:
    name = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [name, last])
        else:
            query = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
            cursor.execute(query, [name, model._meta.pk.column, last])
