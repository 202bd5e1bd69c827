"""What the short episode before a run shows about an endpoint."""

import json
from collections.abc import Sequence

from benchmark.clients.input_growth import MIN_TOKENS_PER_PICTURE
from benchmark.clients.model import RetryPolicy
from benchmark.dialogue import Ending, Flaw, Receipt
from benchmark.episode import Outcome

# Someone is watching the preflight, and wants to hear soon that the address is wrong.
PREFLIGHT_RETRIES = RetryPolicy(attempts=4)
NO_TOOL_CALL = (
    "The model replied without calling a tool. Check that it supports tool calls and that the "
    "server parses them (in vLLM, --enable-auto-tool-choice and --tool-call-parser)."
)
WHY_NO_REPLY = {
    Flaw.CUT_OFF: "The model's reply was cut off at the token cap. Raise max_tokens in extra_body.",
    Flaw.ONLY_REASONING: "The model's reply was all reasoning. Check the server's reasoning parser.",
    Flaw.EMPTY: "The model's reply was empty.",
    Flaw.MALFORMED: "The model's tool calls were malformed.",
    Flaw.FILTERED: "A content filter stopped the model's reply.",
    Flaw.OVERFLOW: "The model's context was full.",
    Flaw.TOO_LARGE: "The model's reply was too large.",
}


def failure_of(outcome: Outcome, receipts: Sequence[Receipt]) -> str:
    """Why the endpoint cannot play, or "" if it can. `receipts` are the preflight's played replies."""
    flaw = receipts[-1].flaw if receipts else None
    if flaw in (Flaw.FILTERED, Flaw.OVERFLOW, Flaw.TOO_LARGE):
        return str(json.loads(receipts[-1].body).get("error") or WHY_NO_REPLY[flaw])
    if outcome.ending is Ending.FINISHED:
        return ""
    return outcome.reason or (WHY_NO_REPLY[flaw] if flaw else NO_TOOL_CALL)


def failure_text(reason: str, *, pictures: int) -> str:
    tried = f"a request with {pictures} picture{'s' * (pictures != 1)}"
    return f"The check before the run failed on {tried}. {reason}"


def warning_of(receipts: Sequence[Receipt], *, pictures: int) -> str:
    """Warns if pictures seem to be dropped, which an agent may do on purpose.

    The last request held `pictures`, and those before it one.
    """
    new_pictures = max(pictures - 1, 0)
    if len(receipts) < 2 or not (small := receipts[-2].usage) or not (full := receipts[-1].usage):
        return ""
    growth = full.input_tokens - small.input_tokens
    if not new_pictures or growth >= new_pictures * MIN_TOKENS_PER_PICTURE:
        return ""
    return (
        f"In the check before the run, {new_pictures} more pictures added only {growth} input tokens. "
        "The server may be dropping part of each request. If so, give it a longer context."
    )
