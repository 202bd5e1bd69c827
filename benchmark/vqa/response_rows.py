"""The rows of a response file: MetaVQA's object from id to record, or that table as pandas writes it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from benchmark.clients.loose_json import as_text, printable
from benchmark.dialogue import Json
from benchmark.one_question import storable
from benchmark.vqa.kinds import UNSCORED
from benchmark.vqa.records import json_values, plain
from scenes.base.errors import InputError

REPLY = "model_response"
LABEL = ""  # stands among a row's ids for its key, or its place in pandas' index
ID_COLUMNS = ("question_id", "qid", "id", "index", "level_0")
_WHERE = "The response file"
_SHAPES = (
    f"{_WHERE} must be a JSON object from each question's id to its record, or a table with the names of its "
    'columns, as `to_json` writes with any orient but "values".'
)


@dataclass(frozen=True, slots=True)
class ResponseRow:
    ids: dict[str, str]  # what may be its question's id, by column
    question: str | None  # as `plain` gives it
    frame: str
    reply: str | None


def read_rows(text: str) -> list[ResponseRow]:
    """In the file's order, without the questions that are never scored."""
    table = _labelled(json_values(text, _WHERE))
    if any(label == REPLY for label, _ in table):
        table = _transposed(table)
    rows = [_row(label, _record(cells)) for label, cells in table if _record(cells).get("type") != UNSCORED]
    if all(row.reply is None for row in rows):
        raise InputError(f'No record of the response file has a "{REPLY}".')
    return rows


def _labelled(values: Sequence[Any]) -> list[tuple[Any, Any]]:
    """Each row, or each column, with its label. That is None if the file has none."""
    match values:
        case [{"schema": {"primaryKey": [str(key), *_]}, "data": list(records)}]:
            return [(_record(record).get(key), record) for record in records]
        case [{"schema": dict(), "data": list(records)}] | [list(records)]:
            pass
        case [{"data": list(records)} as split] if "columns" in split or "index" in split:
            if isinstance(columns := split.get("columns"), list):
                records = [dict(_paired(map(_as_id, columns), cells)) for cells in records]
            if "index" in split:
                return _paired(split["index"], records)
        case [dict(keyed)] if REPLY not in keyed or isinstance(keyed[REPLY], dict | list):
            return list(keyed.items())
        case _:
            records = list(values)
    if not all(isinstance(record, dict) for record in records):
        raise InputError(_SHAPES)
    return [(None, record) for record in records]


def _paired(names: Any, cells: Any) -> list[tuple[Any, Any]]:
    try:
        return list(zip(names, cells, strict=True))
    except (TypeError, ValueError):
        raise InputError(f"{_WHERE} has more or fewer cells than its columns and index name.") from None


def _transposed(columns: Iterable[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    rows: dict[str | int, Json] = {}
    for name, cells in columns:
        if not isinstance(cells, dict | list):
            raise InputError(_SHAPES)
        for label, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            if cell != name:  # The table orient repeats a label among its cells.
                rows.setdefault(label, {})[_as_id(name)] = cell
    return [(label if isinstance(label, str) else None, record) for label, record in rows.items()]


def _record(cells: Any) -> Json:
    """A Series has a reply alone for each id."""
    return cells if isinstance(cells, dict) else {REPLY: cells}


def _row(label: Any, record: Json) -> ResponseRow:
    given = {LABEL: label} | {column: record.get(column) for column in ID_COLUMNS}
    ids = {column: found for column, value in given.items() if (found := _as_id(value))}
    if type(reply := record.get(REPLY)) in (int, float):  # pandas makes numbers of digits, and NaN of a gap
        reply = _as_id(reply) or None
    if not isinstance(reply, str | None):
        which = next(iter(ids.values()), as_text(record.get("question")))
        raise InputError(f"The {REPLY} of question {printable(which, 50)!r} must be text.")
    question = plain(storable(stated)) if isinstance(stated := record.get("question"), str) else None
    world = record.get("world")
    frame = as_text(world[0] if isinstance(world, list) and world else world)
    return ResponseRow(ids, question, frame, reply and storable(reply))


def _as_id(value: Any) -> str:
    """Empty for what is neither text nor a number. A column of integers with a gap is written as floats."""
    if type(value) is float:
        return str(value).removesuffix(".0") if math.isfinite(value) else ""
    return str(value) if type(value) in (str, int) else ""
