"""SQL for every turn and every view of a board, where the ORM takes longer to write it than it runs.

It must read the same on SQLite and PostgreSQL. Both take a UUID as its `hex`, and JSON as text.
"""

from collections.abc import Collection
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models


def execute(sql: str, *values: object) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)  # type: ignore[arg-type]
        return cursor.fetchall() if cursor.description else []


def places_for(values: Collection[object]) -> str:
    return ", ".join(["%s"] * len(values))


def insert_if_new(row: models.Model) -> bool:
    """False if a unique constraint keeps it out. `row` does not learn its id."""
    connection, (sql, fields) = connections[DEFAULT_DB_ALIAS], _insertion(type(row))
    with connection.cursor() as cursor:
        cursor.execute(
            sql, [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
        )
        return bool(cursor.rowcount)


@cache
def _insertion(model: type[models.Model]) -> "tuple[str, list[models.Field[Any, Any]]]":
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({places}) ON CONFLICT DO NOTHING", fields
