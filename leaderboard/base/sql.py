"""Plain SQL for the queries of every turn and board view, which the ORM takes longer to build than to run.

Each statement must work on both SQLite and PostgreSQL. Both take a UUID as its `hex`, and JSON as text.
"""

from collections.abc import Collection
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

Row = TypeVar("Row", bound=models.Model)


def execute(sql: str, *values: object) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)  # type: ignore[arg-type]
        return cursor.fetchall() if cursor.description else []


def change(sql: str, *values: object) -> bool:
    """Whether it wrote any row."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)  # type: ignore[arg-type]
        return bool(cursor.rowcount)


def select(
    model: type[Row], where: str, *values: object, only: tuple[str, ...] | None = None, lock: bool = False
) -> list[Row]:
    """As the ORM's `only`: Django fetches any other field on first use."""
    connection, (start, names, converters) = connections[DEFAULT_DB_ALIAS], _selection(model, only)
    locking = " FOR NO KEY UPDATE" if lock and connection.features.has_select_for_update else ""
    rows = [list(row) for row in execute(f"{start} WHERE {where}{locking}", *values)]
    for row in rows:
        for place, column, convert in converters:
            row[place] = convert(row[place], column, connection)
    return [model.from_db(DEFAULT_DB_ALIAS, names, row) for row in rows]


def places_for(values: Collection[object]) -> str:
    return ", ".join(["%s"] * len(values))


def insert_if_new(row: models.Model) -> bool:
    """Inserts the row, or returns False if a unique constraint keeps it out. Its id is not filled in."""
    connection, (sql, fields) = connections[DEFAULT_DB_ALIAS], _insertion(type(row))
    return change(sql, *(field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields))


@cache
def _insertion(model: type[models.Model]) -> "tuple[str, list[models.Field[Any, Any]]]":
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    columns, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({places}) ON CONFLICT DO NOTHING", fields


@cache
def _selection(
    model: type[models.Model], only: tuple[str, ...] | None
) -> tuple[str, list[str], list[tuple[int, Any, Any]]]:
    """The start of the statement, the fields' names, and what turns the database's values into Python's."""
    connection, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    fields = [f for f in model._meta.concrete_fields if only is None or f.primary_key or f.attname in only]
    converters = [
        (place, column, convert)
        for place, column in enumerate(field.get_col(table) for field in fields)
        for convert in (*connection.ops.get_db_converters(column), *column.get_db_converters(connection))
    ]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    return f"SELECT {columns} FROM {table}", [field.attname for field in fields], converters
