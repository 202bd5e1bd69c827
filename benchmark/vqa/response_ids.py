"""Which question each row of a response file answers. pandas may move the ids to a column, or drop them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from benchmark.clients.loose_json import printable
from benchmark.vqa.response_rows import ID_COLUMNS, LABEL, ResponseRow
from scenes.base.errors import InputError


@dataclass(frozen=True, slots=True)
class Asked:
    frame: str
    text: str  # as `plain` gives it


def rows_by_id(rows: Sequence[ResponseRow], split: Mapping[str, Asked]) -> dict[str, ResponseRow]:
    """Of the ways to read the ids, takes the first that agrees with the wording of the most questions."""

    def support(ids: Sequence[str]) -> tuple[int, bool]:
        known = [(row, split[key]) for row, key in zip(rows, ids, strict=True) if key in split]
        return sum(asked.text in (row.question or "") for row, asked in known), bool(known)

    if not (ids := max([*_stated(rows, split), *_inferred(rows, split)], key=support, default=None)):
        raise InputError(
            "The response file's records do not all have an id, and their wording does not tell which of the "
            'split\'s questions they are. Write it with orient="index", or give each a "question_id".'
        )
    answered = [(key, row) for key, row in zip(ids, rows, strict=True) if row.reply is not None]
    [(commonest, times)] = Counter(key for key, _ in answered).most_common(1)
    if times > 1:
        raise InputError(f"The response file answers question {printable(commonest, 50)!r} {times} times.")
    return dict(answered)


def _stated(rows: Sequence[ResponseRow], split: Mapping[str, Asked]) -> Iterator[list[str]]:
    unpadded = {key.lstrip("0") or "0": key for key in split if key.isdigit()}  # pandas reads "007" as 7
    for column in (*ID_COLUMNS, LABEL):  # Beside a column of ids, a label is just pandas' default index.
        if all(column in row.ids for row in rows):
            written = (row.ids[column] for row in rows)
            yield [key if key in split else unpadded.get(key.removesuffix(".0"), key) for key in written]


def _inferred(rows: Sequence[ResponseRow], split: Mapping[str, Asked]) -> Iterator[list[str]]:
    """Infers ids only if every row's wording agrees, since splits share the wording of some questions."""
    if len(rows) == len(split) and all(
        asked.text in (row.question or "") for row, asked in zip(rows, split.values(), strict=True)
    ):
        yield list(split)
    worded = defaultdict[tuple[str | None, str], list[str]](list)
    for key, asked in split.items():
        worded[asked.text, asked.frame].append(key)
        worded[asked.text, ""].append(key)
    found = [worded.get((row.question, row.frame)) or worded.get((row.question, ""), []) for row in rows]
    if all(len(keys) == 1 for keys in found) and len({key for [key] in found}) == len(rows):
        yield [key for [key] in found]
