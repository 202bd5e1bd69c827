"""Reads an endpoint's refusal: what it said, whose fault it is, and what the owner could change."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from benchmark.clients.answer import SILENCE_S, Answer
from benchmark.clients.error_codes import ErrorCause, any_of, cause_of
from benchmark.clients.loose_json import (
    as_object,
    as_objects,
    as_text,
    dump,
    first_object,
    parse,
    printable,
)
from benchmark.dialogue import Ending, Json

TRANSIENT_STATUSES = (408, 409, 425, 429)
GATEWAY_TIME_OUTS = (502, 504, 524)
CODE_KEYS = ("code", "type", "status", "error_type", "error_code", "limit_source", "provider_code")
ENDINGS = {
    ErrorCause.OVERFLOW: Ending.CONTEXT_OVERFLOW,
    ErrorCause.TOO_LARGE: Ending.CONTEXT_OVERFLOW,
    ErrorCause.FILTERED: Ending.CONTENT_FILTER,
}
CHECK_THE_KEY = "Check the API key, and that it may use this model."
SLOW_DOWN = "Lower the concurrency, or raise the account's rate limit."
ADD_CREDIT = "The account has no credit left, or is at its spending limit. Raise that, or use another key."
SILENCE_WAS_CUT = (
    "Nothing came for a long time first, so a proxy may cut requests while the model thinks. Raise the "
    "proxy's read time-out, or have the server stream its reasoning."
)
ADVICE = {
    ErrorCause.BUSY: SLOW_DOWN,
    ErrorCause.NO_CREDIT: ADD_CREDIT,
    ErrorCause.BAD_KEY: CHECK_THE_KEY,
    ErrorCause.BLOCKED: "Check the account with its provider.",
    ErrorCause.OVERFLOW: "Give the model a longer context, or set keep_pictures.",
    ErrorCause.TOO_LARGE: "The provider limits a request's size in bytes. Set keep_pictures.",
    ErrorCause.FILTERED: "A content filter refused the request.",
    ErrorCause.BAD_PICTURE: "The endpoint must take JPEG pictures as data in the request.",
}
ADVICE_BY_STATUS = {
    401: CHECK_THE_KEY,
    402: ADD_CREDIT,
    403: CHECK_THE_KEY,
    413: "A proxy limits a request's size. Let it pass 20 MB (in nginx, client_max_body_size).",
    429: SLOW_DOWN,
    **dict.fromkeys(range(300, 400), "Redirects are not followed. Give the final address as the base URL."),
}
PICTURES = any_of(r"\bimage", "multi-?modal", r"\bvision", r"\bmedia\b")
TOOLS = any_of(r"\btool(s?\b|_)", "function.call")
# llama.cpp's slots share one context, and other requests may soon free their part of it.
SHARED_CONTEXT = any_of("context size has been exceeded")


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why an answer holds no reply that can be played."""

    status: int  # 0 when nothing came back
    said: str
    advice: str = ""
    transient: bool = False
    costly: bool = False  # Each try may be billed.
    retry_after_s: float | None = None
    ending: Ending | None = None
    objection: str = ""  # the endpoint's text, which may name a part of the request that could be changed
    waiver: str = ""  # the adjustment by which the run's owner accepts this, by resuming
    quotes: bool = True  # whether `said` is the endpoint's own text

    def explain(self, url: str, *, quote: bool = True) -> str:
        outcome = f"answered HTTP {self.status}" if self.status else "failed"
        said = self.said.rstrip(".") or "no message"
        if self.status and self.quotes and not quote:
            said = "its message is not kept, since it could quote a hidden task"
        return f"POST {url} {outcome}: {said}. {self.advice}".strip()


def embedded_error(body: Json) -> Any:
    return body.get("error") or first_object(body.get("choices")).get("error")


def diagnose(answer: Answer) -> Refusal:
    """Explains an answer that holds no reply."""
    refusal = _refusal_in(answer)
    # Unless it turned the request away, the endpoint probably spent that time on a reply, and bills it.
    was_at_work = answer.seconds >= SILENCE_S and (answer.status < 300 or answer.status in GATEWAY_TIME_OUTS)
    return replace(refusal, costly=True) if was_at_work else refusal


def _refusal_in(answer: Answer) -> Refusal:
    match answer.trouble:
        case "address":
            return Refusal(0, answer.body)
        case "network":
            return Refusal(0, answer.body, "Check the base URL, and that it is up.", transient=True)
        case "silence":
            return Refusal(0, answer.body, SILENCE_WAS_CUT, transient=True, costly=True)
    parsed = None if answer.trouble else json.loads(answer.body)
    body = first_object(parsed) or as_object(parsed)  # Google wraps some errors in a list.
    error, status = embedded_error(body), answer.status
    details = as_object(error) or body
    metadata = as_object(details.get("metadata"))
    upstream = _upstream_error(metadata.get("raw"))
    messages = (as_text(error) or as_text(details.get("message")), as_text(upstream.get("message")))
    said = printable(": ".join(filter(None, messages)) or answer.body, 400)
    if 200 <= status < 300 and not error:
        advice = "That is not a reply in this API format. Check the format and the base URL."
        return Refusal(status, said, advice, transient=True)
    sources = (details, upstream, metadata, as_object(details.get("details")))
    labels = [*(source.get(key) for source in sources for key in CODE_KEYS), body.get("error_type")]
    codes = [str(label).lower() for label in labels if type(label) in (str, int) and label != "error"]
    if 200 <= status < 300:  # An error inside a success or a stream may still give a status.
        status = next((int(code) for code in codes if re.fullmatch("[45][0-9][0-9]", code)), status)
    words = f"{said} {dump([details.get('param'), upstream.get('param'), labels, [*metadata]])[:2_000]}"
    refusal = _judge(status, said, codes, words)
    if status in GATEWAY_TIME_OUTS and answer.seconds >= SILENCE_S and not error:
        refusal = replace(refusal, advice=SILENCE_WAS_CUT)
    wait_s = answer.retry_after_s if answer.retry_after_s is not None else _google_retry_delay_s(details)
    return replace(refusal, retry_after_s=wait_s)


def _judge(status: int, said: str, codes: list[str], words: str) -> Refusal:
    cause = cause_of(codes, words)
    if SHARED_CONTEXT.search(words):
        return Refusal(status, said, "Give the server a longer context, or lower the concurrency.", True)
    # An ending cannot be undone, so an episode ends only if this very request was refused.
    if cause in ENDINGS and (status < 300 or status in (400, 403, 413, 422)):
        return Refusal(status, said, ADVICE[cause], ending=ENDINGS[cause], objection=words)
    if cause in (ErrorCause.NO_CREDIT, ErrorCause.BAD_KEY, ErrorCause.BAD_PICTURE):
        transient = False
    elif status < 300:  # A code that is not known is doubtful, and so pauses the run.
        transient = cause in (ErrorCause.BUSY, ErrorCause.BROKEN) or not (codes or cause)
    else:
        transient = cause is ErrorCause.BUSY or status in TRANSIENT_STATUSES or status >= 500
    # llama.cpp reports its chat template's objections as a 500.
    objects = status in (200, 400, 403, 422) and cause is not ErrorCause.NO_CREDIT and not transient
    objects |= status == 501 or "jinja" in words.lower()
    advice = (cause and ADVICE.get(cause)) or _advice(status, words)
    return Refusal(status, said, advice, transient, objection=words if objects else "")


def _advice(status: int, words: str) -> str:
    if status in ADVICE_BY_STATUS:
        return ADVICE_BY_STATUS[status]
    if "thinking.type." in words:
        return "This model cannot think as reasoning_effort asks. Give another effort, or none at all."
    if PICTURES.search(words):
        return (
            "The endpoint must take every picture of an episode in one request. Raise its limit (in vLLM, "
            "--limit-mm-per-prompt), or set keep_pictures to what it allows."
        )
    if TOOLS.search(words):
        return "The endpoint must support tool calls (in vLLM, --enable-auto-tool-choice and a parser)."
    if status in (404, 405):
        return "Check the model's name and the base URL, which for most servers ends in /v1."
    return ""


def _upstream_error(raw: Any) -> Json:
    """OpenRouter says "Provider returned error", and gives the provider's own as text, JSON or an object."""
    with suppress(ValueError):
        raw = parse(raw) if isinstance(raw, str) else raw
    body = first_object(raw) or as_object(raw)
    error = body.get("error") or body or raw
    return as_object(error) or {"message": as_text(error)}


def _google_retry_delay_s(error: Json) -> float | None:
    for detail in as_objects(error.get("details")):
        if delay := re.fullmatch(r"([0-9]{1,9}(\.[0-9]+)?)s", as_text(detail.get("retryDelay"))):
            return float(delay[1])
    return None
