"""An episode's recorded turns, read back into no particular API's shape."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from benchmark.clients.endpoint import Endpoint
from benchmark.clients.formats import FORMATS
from benchmark.clients.formats.base import CallIds
from benchmark.dialogue import Json, Receipt, Reply, Result


@dataclass(frozen=True, slots=True)
class Exchange:
    receipt: Receipt
    reply: Reply
    results: Sequence[Result]  # Calls that were never run, at the very end of an episode, have none.


def read_exchanges(
    api: str, receipts: Sequence[Receipt], records: Sequence[Sequence[Json]]
) -> list[Exchange]:
    """`records` holds each turn's results, as `Result.record` wrote them."""
    reader, ids = FORMATS[api](Endpoint(api, "http://unused", "unused")), CallIds()
    exchanges = []
    for receipt, recorded in zip(receipts, records, strict=True):
        reply = reader.read(json.loads(receipt.body), ids)[0]
        results = [Result(call, row["result"]) for call, row in zip(reply.calls, recorded, strict=False)]
        exchanges.append(Exchange(receipt, reply, results))
    return exchanges
