"""An episode's stored turns, read one at a time. Check `sees_transcripts` before showing any of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from benchmark.clients.loose_json import JsonLimitError, count_values, dump_quickly, parse, require_few_in
from benchmark.runs.trace import RecordedTurn
from benchmark.turns.transcript import Exchange, read_exchanges
from leaderboard.models import Episode
from leaderboard.models.episodes import RECEIPT_FIELDS, receipt_of

TURNS_AT_ONCE = 2  # A reply may have 4 MB.
MAX_RESULT_VALUES = 500_000
# The memory allowed for one episode's calls and results. An episode that uses up every budget takes a tenth
# of it.
MAX_OUTLINE_BYTES = 80 << 20
BYTES_PER_VALUE = 80


def turns_of(episode: Episode, **only: int) -> Iterator[RecordedTurn]:
    """Each played reply with its results. Raises JsonLimitError at one that is too large to read."""
    played = episode.turns.filter(played=True, **only).order_by("number")
    for turn in played.values_list(*RECEIPT_FIELDS, "results", named=True).iterator(TURNS_AT_ONCE):
        require_few_in(turn.body)  # An earlier release stored any reply.
        require_few_in(turn.results, limit=MAX_RESULT_VALUES)
        yield receipt_of(turn), turn.results or "[]"


def exchanges_of(episode: Episode, **only: int) -> Iterator[Exchange]:
    """The turns of `turns_of`, as exchanges. `only` filters the turns."""
    api = episode.submission.api or "chat"  # Baselines' replies are recorded as chat completions.
    for receipt, results in turns_of(episode, **only):
        yield from read_exchanges(api, [receipt], [parse(results, max_values=MAX_RESULT_VALUES)])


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
    written = dump_quickly([calls, [result.value for result in exchange.results]]).decode()
    return len(written) + BYTES_PER_VALUE * count_values(written)


def _without_words(exchange: Exchange) -> Exchange:
    receipt, reply = structs.replace(exchange.receipt, body=""), replace(exchange.reply, text="")
    return replace(exchange, receipt=receipt, reply=reply)
