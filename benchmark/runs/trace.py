"""An episode's turns in the official harness's agent_trace.jsonl and token_usage.json."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from benchmark.clients.caveats import caveats_in
from benchmark.clients.costs.spending import TOKEN_KINDS, Spending
from benchmark.clients.formats.base import CallIds, Format, present
from benchmark.clients.loose_json import dump_quickly, items_of, load
from benchmark.dialogue import Json, Receipt

RecordedTurn: TypeAlias = tuple[Receipt, str]  # a reply, and its results as `dump` writes them


def agent_trace(api: Format, turns: Iterable[RecordedTurn], *, error: str = "") -> Iterator[bytes]:
    """Each turn's lines. Results are most of a trace, so their text is copied and never parsed."""
    ids, turn = CallIds(), -1
    for turn, (receipt, results) in enumerate(turns):
        reply, echo = api.read(load(receipt.body), ids)
        facts: Json = {"turn": turn, "api_seconds": receipt.seconds, "usage": _usage(receipt)}
        facts["cost_usd"] = receipt.cost_usd
        facts |= present(flaw=receipt.flaw, caveats=caveats_in(receipt.adjustments))
        if receipt.action is not None:
            facts["action"] = receipt.action
        yield b"\n".join([dump_quickly(facts | api.trace_fields(echo, reply)), *items_of(results), b""])
    if error:
        yield dump_quickly({"turn": turn + 1, "error": error}) + b"\n"


def token_usage(receipts: Sequence[Receipt]) -> Json:
    spending = Spending.of(receipts)
    report = spending.report()
    return {
        "request_count": spending.replies,
        "requests_with_usage": spending.replies - spending.replies_without_usage,
        "requests_without_usage": spending.replies_without_usage,
        "usage_complete": not spending.replies_without_usage,
        **_with_total({kind: report[kind] for kind in TOKEN_KINDS}),
        "cost_usd": spending.cost_usd,
        "turns": [
            {
                "turn": turn,
                "usage": _usage(r),
                "cost_usd": r.cost_usd,
                "request_id": r.request_id,
                "model": r.model,
            }
            for turn, r in enumerate(receipts)
        ],
    }


def _usage(receipt: Receipt) -> Json | None:
    if not (usage := receipt.usage):
        return None
    tokens = _with_total({kind: getattr(usage, kind) for kind in TOKEN_KINDS})
    # Without these, an upload would be priced too low.
    if usage.cache_write_tokens:
        tokens["cache_creation_input_tokens"] = usage.cache_write_tokens
    if usage.cache_write_1h_tokens:
        tokens["cache_creation_1h_input_tokens"] = usage.cache_write_1h_tokens
    return tokens


def _with_total(tokens: Json) -> Json:
    known = tokens["input_tokens"] is not None
    return tokens | {"total_tokens": tokens["input_tokens"] + tokens["output_tokens"] if known else None}
