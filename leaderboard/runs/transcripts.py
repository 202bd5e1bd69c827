"""An episode's stored turns, read one at a time. Check `sees_transcripts` before showing any of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from benchmark.clients.loose_json import JsonLimitError, count_values, dump, parse, require_few_values
from benchmark.dialogue import Json, Receipt
from benchmark.turns.transcript import Exchange, read_exchanges
from leaderboard.models import Episode

TURNS_AT_ONCE = 2  # A reply may have 4 MB.
MAX_RESULT_VALUES = 500_000
# The memory allowed for one episode's calls and results. An episode that uses up every budget takes a tenth
# of it.
MAX_OUTLINE_BYTES = 80 << 20
BYTES_PER_VALUE = 80


def turns_of(episode: Episode, **only: int) -> Iterator[tuple[Receipt, list[Json]]]:
    """Each played reply with its results. Raises JsonLimitError at one that is too large to read."""
    for turn in episode.turns.filter(played=True, **only).order_by("number").iterator(TURNS_AT_ONCE):
        require_few_values(count_values(turn.body))  # An earlier release stored any reply.
        yield turn.receipt, parse(turn.results or "[]", max_values=MAX_RESULT_VALUES)


def exchanges_of(episode: Episode, **only: int) -> Iterator[Exchange]:
    """The turns of `turns_of`, as exchanges. `only` filters the turns."""
    api = episode.submission.api or "chat"  # Baselines' replies are recorded as chat completions.
    for receipt, records in turns_of(episode, **only):
        yield from read_exchanges(api, [receipt], [records])


@dataclass(frozen=True, slots=True)
class TranscriptOutline:
    """An episode's calls and results.

    Only the last reply keeps its text, since its action may be unrecorded.
    """

    exchanges: Sequence[Exchange]
    is_whole: bool  # False if it stops before a turn that is too large to read


def outline_of(
    episode: Episode, *, on_each: Callable[[Exchange], None] = lambda exchange: None
) -> TranscriptOutline:
    """`on_each` is called with each exchange before its text is dropped."""
    kept, size_bytes = list[Exchange](), 0
    try:
        for exchange in exchanges_of(episode):
            if (size_bytes := size_bytes + _size_in_memory(exchange)) > MAX_OUTLINE_BYTES:
                return TranscriptOutline(kept, is_whole=False)
            on_each(exchange)
            kept[-1:] = [*map(_without_words, kept[-1:]), exchange]
    except JsonLimitError:
        return TranscriptOutline(kept, is_whole=False)
    return TranscriptOutline(kept, is_whole=True)


def _size_in_memory(exchange: Exchange) -> int:
    calls = [(call.name, call.id, call.arguments) for call in exchange.reply.calls]
    written = dump([calls, [result.value for result in exchange.results]])
    return len(written) + BYTES_PER_VALUE * count_values(written)


def _without_words(exchange: Exchange) -> Exchange:
    receipt, reply = structs.replace(exchange.receipt, body=""), replace(exchange.reply, text="")
    return replace(exchange, receipt=receipt, reply=reply)
