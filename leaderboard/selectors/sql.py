"""For the few queries that every view of a board makes. The ORM takes longer to write one than it runs."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db import connection


def fetch(sql: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        records: list[tuple[Any, ...]] = cursor.fetchall()
    return records


def places_for(values: Collection[object]) -> str:
    return ", ".join(["%s"] * len(values))
