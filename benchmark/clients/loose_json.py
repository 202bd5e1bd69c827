"""Reading JSON from strangers, where any field may be missing, null or of the wrong type."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from io import StringIO
from typing import Any

import msgspec

from benchmark.dialogue import Json

MAX_DEPTH = 64
MAX_COUNT = 10**9
MAX_VALUES = 250_000  # A value takes at least a token, and no model writes this many at once.

_ENCODER = json.JSONEncoder(separators=(",", ":"), default=lambda buffer: buffer.getvalue())
# Several times faster than the standard library, but they refuse NaN, infinities and half surrogates.
_STRICT, _STRICT_ITEMS = msgspec.json.Decoder(), msgspec.json.Decoder(list[msgspec.Raw])
_NOT_STRICT = (msgspec.DecodeError, UnicodeError, RecursionError)


class JsonLimitError(ValueError):
    """The text may be valid JSON, but is past a limit of ours."""


def count_values(text: str) -> int:
    """Brackets and commas inside strings count too, because a call's arguments are JSON inside a string."""
    return text.count(",") + text.count("[") + text.count("{")


def require_few_values(count: int, *, limit: int = MAX_VALUES) -> None:
    if count > limit:
        raise JsonLimitError(f"made of more than {limit:,} values")


def require_few_in(text: str, *, limit: int = MAX_VALUES) -> None:
    if len(text) > limit:
        require_few_values(count_values(text), limit=limit)


def load(text: str) -> Any:
    """As `json.loads`, for text whose size has been checked."""
    try:
        return _STRICT.decode(text)
    except _NOT_STRICT:
        return json.loads(text)


def items_of(array: str) -> list[bytes]:
    """The JSON of each item of an array that `dump` wrote."""
    try:
        return list(map(bytes, _STRICT_ITEMS.decode(array)))
    except _NOT_STRICT:
        return [dump(item).encode() for item in json.loads(array)]


def parse(text: str, *, max_values: int = MAX_VALUES) -> Any:
    """Counts values before it builds any, since three bytes of JSON can take a hundred of memory."""
    require_few_in(text, limit=max_values)
    try:
        return load(text)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise JsonLimitError(f"nested more than {MAX_DEPTH} deep") from None
    except ValueError:
        raise JsonLimitError("holding a number with thousands of digits") from None


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def as_count(value: Any) -> int | None:
    return int(value) if type(value) in (int, float) and 0 <= value <= MAX_COUNT else None


def first_object(value: Any) -> Json:
    return next(iter(as_objects(value)), {})


def dump(value: Any) -> str:
    """Compact and ASCII, so that NULs and half surrogates pass through any store unharmed."""
    return _ENCODER.encode(value)


def dump_quickly(value: Any) -> bytes:
    """As `dump`, and several times faster. It writes NaN as null, and some numbers in another form."""
    with suppress(UnicodeError):
        if (written := msgspec.json.encode(value)).isascii():
            return written
    return dump(value).encode()


def tidy(value: Any, edit: Callable[[str], str] = str, depth: int = 0) -> Any:
    """A copy that any JSON library can take, with `edit` applied to its text."""
    if depth > MAX_DEPTH:
        raise JsonLimitError(f"nested more than {MAX_DEPTH} deep")
    if isinstance(value, dict):
        return {edit(key): tidy(item, edit, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [tidy(item, edit, depth + 1) for item in value]
    if isinstance(value, (str, StringIO)):
        return edit(value if isinstance(value, str) else value.getvalue())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def is_tidy(parsed: Any) -> bool:
    """Whether JSON is neither too deep nor has NaN or an infinity."""
    level = [parsed]
    for _ in range(MAX_DEPTH + 1):
        below: list[Any] = []
        for item in level:
            if (kind := type(item)) is dict:
                below += item.values()
            elif kind is list:
                below += item
            elif kind is float and not math.isfinite(item):
                return False
        if not (level := below):
            return True
    return False


def read_arguments(written: Any) -> Json | None:
    """A call's arguments, given as an object, as its JSON or not at all. None if they are broken."""
    if isinstance(written, str):
        try:
            written = _parse_tidy(written.strip() or "{}")
        except ValueError:
            return None
    return written if isinstance(written, dict) else {} if written is None else None


def _parse_tidy(text: str) -> Any:
    if len(text) <= MAX_VALUES and text.count("[") + text.count("{") <= MAX_DEPTH:
        try:
            return _STRICT.decode(text)
        except _NOT_STRICT:
            pass
    if not is_tidy(parsed := parse(text)):
        raise JsonLimitError("too deep, or holding a number that is not finite")
    return parsed


def replayable_arguments(written: Any, arguments: Json | None) -> str:
    """The model's own text where that is a JSON object; servers refuse a history with anything else."""
    if not arguments:
        return "{}"
    return written if isinstance(written, str) else dump(arguments)


def append_text(into: Json, key: str, piece: str) -> None:
    """Grow a streamed string in linear time. `dump` and `tidy` turn the buffer into text."""
    if not isinstance(buffer := into.get(key), StringIO):
        buffer = into[key] = StringIO(as_text(buffer), newline="")
        buffer.seek(0, 2)
    buffer.write(piece)


def printable(text: str, limit: int) -> str:
    """One line, safe for a terminal, a log and a database column."""
    return " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * limit]).split())[:limit]
