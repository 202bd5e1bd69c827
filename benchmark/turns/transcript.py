"""An episode's recorded turns, read back into no particular API's shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from benchmark.clients.endpoint import Endpoint
from benchmark.clients.formats import FORMATS
from benchmark.clients.formats.base import CallIds, Format
from benchmark.dialogue import Json, Receipt, Reply, Result


@dataclass(frozen=True, slots=True)
class Exchange:
    receipt: Receipt
    reply: Reply
    results: Sequence[Result]  # Calls that were never run, at the very end of an episode, have none.


@cache
def reader_of(api: str) -> Format:
    """For reading recorded replies, which needs no endpoint."""
    return FORMATS[api](Endpoint(api, "http://unused", "unused"))


def read_exchanges(
    api: str, receipts: Sequence[Receipt], records: Sequence[Sequence[Json]]
) -> list[Exchange]:
    """`records` holds each turn's results, as `Result.record` wrote them."""
    reader, ids = reader_of(api), CallIds()
    exchanges = []
    for receipt, recorded in zip(receipts, records, strict=True):
        reply = reader.read_receipt(receipt, ids)[0]
        results = [Result(call, row["result"]) for call, row in zip(reply.calls, recorded, strict=False)]
        exchanges.append(Exchange(receipt, reply, results))
    return exchanges
