from collections.abc import Iterable, Sequence
from typing import Any

from django.utils.text import Truncator
from rest_framework import serializers

from benchmark.dialogue import Json

# Plotly reads a label as HTML, and fills in %{...} where it is part of a template.
ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "%": "&#37;"})


class FigureOutput(serializers.Serializer[Any]):
    """`data` and `layout` are a Plotly figure. With nothing to draw, `data` is empty and `alt` says why."""

    data = serializers.ListField(child=serializers.DictField())  # type: ignore[assignment]
    layout = serializers.DictField()
    alt = serializers.CharField(help_text="What the figure shows, in words.")
    table = serializers.DictField(help_text="The same numbers for reading, as `columns` and `rows`.")


def figure(
    traces: Sequence[Json],
    layout: Json,
    *,
    alt: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[str | float | None]],
) -> Json:
    """Words in `traces` and `layout` must have been through `label`. The other arguments are plain text."""
    table = {"columns": list(columns), "rows": [list(row) for row in rows]}
    return {"data": list(traces), "layout": layout, "alt": alt, "table": table}


def no_figure(reason: str) -> Json:
    return figure([], {}, alt=reason, columns=[], rows=[])


def label(text: str, length: int = 40) -> str:
    return Truncator(text).chars(length).translate(ENTITIES)
