"""Decides what an answer is: a reply to play, a paid reply that is the server's fault, or a refusal."""

import re
from collections.abc import Collection
from functools import reduce

from msgspec.structs import astuple, replace

from benchmark.clients.answer import Answer
from benchmark.clients.costs.prices import Prices, priced
from benchmark.clients.diagnosis import Refusal, diagnose, embedded_error
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.finishes import ADVICE, Finish, finish_of
from benchmark.clients.formats import FORMATS
from benchmark.clients.formats.base import CallIds, Format
from benchmark.clients.loose_json import JsonLimitError, as_object, as_text, dump, load, parse, printable
from benchmark.clients.reasoning import final_text
from benchmark.clients.text_calls import has_text_call
from benchmark.dialogue import Flaw, Json, Receipt, Reply, Usage

WRONG_TOOL_PARSER = (
    "The server's tool parser is wrong for this model, or is off. In vLLM and SGLang, see --tool-call-parser."
)
FOR_CALLS = ("tool_calls", "tool_call", "tool_use")
UNKNOWN_FINISH = "Scout cannot tell whether the reply is whole, so it is kept but not played."
ACCEPT_BY_RESUMING = "If such replies are whole, resume, and they will be played from then on."


def judge(
    answer: Answer,
    endpoint: Endpoint,
    prices: Prices | None,
    *,
    tools: Collection[str],
    adjustments: Collection[str],
) -> tuple[Receipt | None, Refusal | None]:
    """Returns a receipt if anything was paid for, and a refusal unless the reply can be played."""
    receipt = Receipt(
        answer.id, answer.body, answer.seconds, answer.request_id, adjustments=tuple(sorted(adjustments))
    )
    if answer.trouble == "too_large":  # It was billed, at a cost that cannot be known.
        return replace(receipt, body=dump({"error": answer.body}), flaw=Flaw.TOO_LARGE), None
    if answer.trouble or not 200 <= answer.status < 300:
        return None, diagnose(answer)
    api, body = FORMATS[endpoint.api](endpoint), as_object(load(answer.body))
    receipt = _billed(receipt, api, body, prices)
    if embedded_error(body) or not api.is_reply(body):
        return replace(receipt, flaw=Flaw.SERVER_FAULT) if receipt.usage else None, diagnose(answer)
    reply = api.read(body, CallIds())[0]
    verdict = _verdict(api, body, reply, tools=tools, adjustments=adjustments)
    if not isinstance(verdict, Refusal):
        return replace(receipt, flaw=verdict), None
    was_billed = receipt.usage or reply.text or reply.calls
    return replace(receipt, flaw=Flaw.SERVER_FAULT) if was_billed else None, verdict


def flaw_of_recorded(api: Format, receipt: Receipt) -> Flaw | None:
    """Works out the flaw of a reply that was recorded before flaws were."""
    try:
        body = as_object(parse(receipt.body))
    except JsonLimitError:
        return Flaw.TOO_LARGE
    verdict = _verdict(api, body, api.read(body, CallIds())[0], tools=(), adjustments=())
    return verdict if isinstance(verdict, Flaw) else None


def _billed(receipt: Receipt, api: Format, body: Json, prices: Prices | None) -> Receipt:
    receipt = replace(
        receipt,
        request_id=printable(receipt.request_id or as_text(body.get("id") or body.get("responseId")), 200),
        model=printable(as_text(body.get("model") or body.get("modelVersion")), 200),
    )
    # Each request has its own price, since a long one costs more a token.
    parts = [
        priced(replace(receipt, usage=api.usage(p)), p, api.endpoint, prices) for p in api.billed_parts(body)
    ]
    return reduce(_plus, parts)


def _plus(earlier: Receipt, later: Receipt) -> Receipt:
    usage, cost = None, None
    if earlier.usage and later.usage:
        counts = zip(astuple(earlier.usage), astuple(later.usage), strict=True)
        usage = Usage(*((first or 0) + (second or 0) for first, second in counts))
    if earlier.cost_usd is not None and later.cost_usd is not None:
        cost = earlier.cost_usd + later.cost_usd
    return replace(later, usage=usage, cost_usd=cost)


def _verdict(
    api: Format, body: Json, reply: Reply, *, tools: Collection[str], adjustments: Collection[str]
) -> Refusal | Flaw | None:
    reason = re.sub(r"[^a-z0-9_]", "_", api.finish_reason(body)[:40])
    finish, said = finish_of(reason), f"The reply stopped for the reason {reason!r}"
    usage, waiver = api.usage(body), f"finish_reason_{reason}"
    blank = blankness(reply, usage, reasoned=api.has_reasoning(body))
    if isinstance(finish, Flaw):
        return finish
    if finish is Finish.FAILED:
        return Refusal(200, said, transient=True, costly=bool(usage), quotes=False)
    if finish is Finish.REFUSED:
        return Refusal(200, said, ADVICE[reason], quotes=False)
    if finish is Finish.DOUBTFUL and blank:
        return Refusal(200, said, UNKNOWN_FINISH, quotes=False)
    if finish is Finish.DOUBTFUL and waiver not in adjustments:
        return Refusal(200, said, f"{UNKNOWN_FINISH} {ACCEPT_BY_RESUMING}", waiver=waiver, quotes=False)
    if not reason and blank is Flaw.EMPTY and usage and not usage.output_tokens:
        said = "The reply had no tokens and no finish reason"
        return Refusal(200, said, transient=True, costly=True, quotes=False)
    calls_are_lost = tools and blank and reason in FOR_CALLS
    if calls_are_lost or (not reply.calls and has_text_call(reply.text, tools)):
        # Some parsers fail only in a stream.
        said = f"The model's tool calls {'were left out' if calls_are_lost else 'came as text'}"
        return Refusal(200, said, WRONG_TOOL_PARSER, objection="stream", quotes=False)
    return blank


def blankness(reply: Reply, usage: Usage | None, *, reasoned: bool = False) -> Flaw | None:
    """The flaw of a reply that says nothing. `reasoned` is whether it has reasoning apart from its text."""
    if reply.calls or final_text(reply.text):
        return None
    reasoned = reasoned or bool(reply.text.strip() or (usage and usage.reasoning_output_tokens))
    return Flaw.ONLY_REASONING if reasoned else Flaw.EMPTY
