"""MetaVQA's question and response files: one JSON object, from a question's id to its record."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import IO, Any

from benchmark.clients.loose_json import printable
from benchmark.dialogue import Json
from benchmark.vqa.frame import Question
from scenes.base.errors import InputError

_NOT_BLANK = re.compile(r"[^\s\ufeff]")  # Files that were joined may each have had a byte order mark.


def read_records(text: IO[str], where: object) -> dict[str, Json]:
    match json_values(text.read(), where):
        case [dict(records)] if all(isinstance(record, dict) for record in records.values()):
            return records
    raise InputError(f"{where} must be a JSON object from each question's id to its record.")


def json_values(text: str, where: object) -> list[Any]:
    """One value, or the several objects of JSON lines."""

    def without_repeats(pairs: Sequence[tuple[str, Any]]) -> Json:
        if len(found := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise InputError(f"{where} has the key {printable(key, 100)!r} twice in one object.")
        return found

    decoder, values, end = json.JSONDecoder(object_pairs_hook=without_repeats), list[Any](), 0
    try:
        while start := _NOT_BLANK.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            if values and not isinstance(value, dict):
                raise json.JSONDecodeError("Extra data", text, start.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}.") from error
    return values


def plain(text: str) -> str:
    """The text without the differences that editors and systems make unasked."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def record_of(question: Question, *, world: str, picture: str) -> Json:
    return {
        "question": question.text,
        "answer": question.answer,
        "options": question.options,
        "explanation": question.explanation,
        "type": question.type,
        "domain": question.domain,
        "objects": [],
        "world": [world],
        "obs": [picture],
    }
