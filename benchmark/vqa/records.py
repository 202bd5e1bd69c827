"""MetaVQA's question and response files: one JSON object, from a question's id to its record."""

import json
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import IO, Any

from benchmark.clients.loose_json import printable
from benchmark.dialogue import Json
from benchmark.vqa.frame import Question
from scenes.errors import InputError


def read_records(text: IO[str], where: object) -> dict[str, Json]:
    def without_repeats(pairs: Sequence[tuple[str, Any]]) -> Json:
        if len(found := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise InputError(f"{where} has the key {printable(key, 100)!r} twice in one object.")
        return found

    try:
        records = json.load(text, object_pairs_hook=without_repeats)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}. It must hold one object.") from error
    if not isinstance(records, dict) or not all(isinstance(record, dict) for record in records.values()):
        raise InputError(f"{where} must be a JSON object from each question's id to its record.")
    return records


def plain(text: str) -> str:
    """Without the differences that editors and systems make unasked."""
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
