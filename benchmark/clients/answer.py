"""What comes back from one request, whether it was sent from here or through a relay."""

from collections.abc import Callable
from typing import Any, Literal
from uuid import uuid4

import msgspec

from benchmark.clients.loose_json import JsonLimitError, count_values, dump, require_few_values, tidy

MAX_REPLY_BYTES = 4 << 20
SILENCE_S = 25.0  # Proxies commonly give up after 30, 60 or 100 s.

Trouble = Literal["network", "silence", "junk", "too_large", "address"]


class Answer(msgspec.Struct, frozen=True):
    """If `trouble` is set, `body` is a sentence about it. Otherwise `body` is JSON."""

    body: str
    status: int = 0
    trouble: Trouble | None = None
    seconds: float = 0.0
    request_id: str = ""
    retry_after_s: float | None = None
    id: str = msgspec.field(default_factory=lambda: uuid4().hex)


def require_small(size_bytes: int, *, limit: int = MAX_REPLY_BYTES) -> None:
    if size_bytes > limit:
        raise JsonLimitError(f"larger than {limit >> 20} MB")


def stored_form(value: Any, edit: Callable[[str], str] = str) -> str:
    """An answer's body, with `edit` applied to its text. JsonLimitError if it is past a limit."""
    body = dump(tidy(value, edit))
    require_small(len(body))
    require_few_values(count_values(body))
    return body


def past_limit(error: JsonLimitError, *, status: int) -> Answer:
    """The answer for a body that is past a limit.

    Only a success was billed; any other status speaks for itself.
    """
    return Answer(f"The reply was {error}.", status, "too_large" if status < 300 else "junk")
