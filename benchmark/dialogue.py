"""What passes between an environment and a model, in no particular API's shape."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeAlias

import msgspec

Json: TypeAlias = dict[str, Any]

MAX_CALLS_PER_EPISODE = 5_000


class Flaw(StrEnum):
    """What was wrong with a reply. It is decided once, when the reply comes, and recorded."""

    CUT_OFF = "cut_off"  # at the token cap
    EMPTY = "empty"
    ONLY_REASONING = "only_reasoning"
    MALFORMED = "malformed"  # The server could not parse its call, and withheld it.
    FILTERED = "filtered"
    OVERFLOW = "overflow"  # The context filled up while it was written.
    TOO_LARGE = "too_large"
    MISSING = "missing"  # from a response file
    SERVER_FAULT = "server_fault"  # paid for, and never played


class Ending(StrEnum):
    FINISHED = "finished"
    OUT_OF_TURNS = "out_of_turns"
    IDLE = "idle"
    CONTEXT_OVERFLOW = "context_overflow"
    CONTENT_FILTER = "content_filter"
    OVER_LIMIT = "over_limit"
    ENDPOINT_FAILED = "endpoint_failed"
    # Only in uploads.
    CUT_OFF = "cut_off"
    UNTRACED = "untraced"  # an answer with no turns
    MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    kind: str
    description: str
    parameters: Json


@dataclass(frozen=True, slots=True)
class Briefing:
    """What a model is told once. Without `keeps_history`, each prompt is sent alone."""

    instructions: str
    tools: Sequence[Tool] = ()
    keeps_history: bool = True
    keep_pictures: int | None = None  # Earlier ones are taken out of the history.


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    arguments: Json | None  # None when what the model wrote is not a JSON object
    id: str = ""


@dataclass(frozen=True, slots=True)
class Result:
    call: Call
    value: Json

    @property
    def refused(self) -> bool:
        return "error" in self.value

    def record(self) -> Json:
        return {"tool": self.call.name, "result": self.value}


@dataclass(frozen=True, slots=True)
class View:
    """A picture that is drawn only on demand, because a replay need not draw it."""

    name: str
    draw: Callable[[], bytes]


@dataclass(frozen=True, slots=True)
class Cue:
    """What an environment says next, apart from tool results."""

    text: str = ""
    views: Sequence[View] = ()


@dataclass(frozen=True, slots=True)
class Prompt:
    results: Sequence[Result]
    text: str
    pictures: dict[str, bytes]  # JPEGs by name


class Usage(msgspec.Struct, frozen=True):
    """Input includes cache reads and writes, and output includes reasoning. None is "not reported"."""

    input_tokens: int
    output_tokens: int
    cached_input_tokens: int | None = None
    reasoning_output_tokens: int | None = None
    cache_write_tokens: int = 0
    cache_write_1h_tokens: int = 0  # the part of the writes that is kept for an hour or more


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    calls: Sequence[Call]
    # These two fields are as the reply's `Receipt` records them.
    action: str | None = None
    flaw: Flaw | None = None


class Receipt(msgspec.Struct, frozen=True):
    """One reply as it was received, and what it cost."""

    id: str
    body: str  # JSON in the API's own shape; a streamed reply is joined into that shape
    seconds: float
    request_id: str = ""
    model: str = ""
    usage: Usage | None = None
    cost_usd: float | None = None
    adjustments: tuple[str, ...] = ()  # how the request was changed to suit the endpoint
    # What the text was taken to mean when it was played, on a track whose next prompt depends on that.
    # It is empty if the text named no action.
    action: str | None = None
    cost_reported: bool = False  # The cost was taken from the endpoint's reply, or from an upload.
    flaw: Flaw | None = None
