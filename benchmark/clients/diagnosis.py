"""Reads an endpoint's refusal: what it said, whose fault it is, and what the owner could change."""

import json
import re
from dataclasses import dataclass
from typing import Any

from benchmark.clients.loose_json import as_object, as_objects, as_text, dump, first_object, printable
from benchmark.clients.transport import Answer
from benchmark.dialogue import Ending, Json

TRANSIENT_STATUSES = (408, 409, 425, 429)
# Errors inside a successful response or a stream have a name where others have a status.
STATUS_OF_NAME = {
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "authentication_error": 401,
    "invalid_api_key": 401,
    "permission_error": 403,
    "billing_error": 402,
    "not_found_error": 404,
    **dict.fromkeys(["invalid_request_error", "invalid_prompt", "context_length_exceeded"], 400),
    **dict.fromkeys(["content_filter", "content_policy_violation", "image_content_policy_violation"], 400),
}


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


NO_CREDIT = _any_of("insufficient[_ ](quota|balance|credits|funds)", "credit balance", "billing_(hard|not)")
# Alibaba calls a limit per minute "insufficient_quota", and Groq gives one as a 413.
THROTTLED = _any_of("rate_limit_(exceeded|error)", "token-limit", "allocated quota", "throttling")
ACCOUNT_BLOCKED = _any_of("(account|resource|organi[sz]ation) (has been|was|is) ")
BAD_KEY = _any_of("api[_ ]key[_ ](not valid|invalid|expired)", "(invalid|incorrect)[_ ]api[_ ]key")
OVERFLOW = _any_of(
    "context[_ ](length|size|window|limit)",
    "(prompt|input) is too long",
    "maximum (model|prompt) length",
    "exceeds the maximum number of tokens",
    "exceeded model token limit",
    "range of input length",
)
FILTERED = _any_of(
    "content[_ ](filter|policy|management policy)",
    "policy_violation",
    "(was|been) flagged",
    "data_?inspection_?failed",
    "content exists risk",
)
PICTURES = _any_of(r"\bimage", "multi-?modal", r"\bvision", r"\bmedia\b")
TOOLS = _any_of(r"\btool", "function.call")


@dataclass(frozen=True, slots=True)
class Refusal:
    status: int  # 0 when nothing came back
    said: str
    transient: bool = False
    ending: Ending | None = None
    advice: str = ""
    retry_after_s: float | None = None

    def explain(self, url: str, *, quote: bool = True) -> str:
        outcome = f"answered HTTP {self.status}" if self.status else "failed"
        said = self.said.rstrip(".") or "no message"
        if self.status and not quote:
            said = "its message is not kept, since it could quote a hidden task"
        return f"POST {url} {outcome}: {said}. {self.advice}".strip()


def embedded_error(body: Json) -> Any:
    return body.get("error") or first_object(body.get("choices")).get("error")


def diagnose(answer: Answer) -> Refusal:
    """For an answer that holds no reply."""
    match answer.trouble:
        case "address":
            return Refusal(0, answer.body)
        case "too_large":
            return Refusal(0, answer.body, ending=Ending.OVER_LIMIT)
        case "network":
            return Refusal(0, answer.body, transient=True, advice="Check the base URL, and that it is up.")
    parsed = None if answer.trouble else json.loads(answer.body)
    body = first_object(parsed) or as_object(parsed)  # Google wraps some errors in a list.
    error = embedded_error(body)
    details = as_object(error) or body
    said = printable(as_text(error) or as_text(details.get("message")) or answer.body, 400)
    status = answer.status
    if 200 <= status < 300:
        if not error:
            advice = "That is not a reply in this API format. Check the format and the base URL."
            return Refusal(status, said, transient=True, advice=advice)
        status = _embedded_status(details)
    labels = dump([details.get(key) for key in ("code", "type", "param", "metadata")])[:2_000]
    wait_s = answer.retry_after_s if answer.retry_after_s is not None else _google_retry_delay_s(details)
    return _judge(status, said, f"{said} {labels}", wait_s)


def _judge(status: int, said: str, evidence: str, retry_after_s: float | None) -> Refusal:
    if THROTTLED.search(evidence):
        return Refusal(status, said, True, advice=_advice(429, evidence), retry_after_s=retry_after_s)
    if status == 402 or NO_CREDIT.search(evidence):
        return Refusal(status, said, advice="The account has no credit left. Add some, or use another key.")
    # An ending cannot be undone, so only a refusal of this very request earns one. A busy llama.cpp speaks of
    # its context in a 500, and Azure of its content policy in the 403 that blocks a whole account.
    about_this_request = status in (400, 413, 422) or (status == 403 and "flagged_input" in evidence)
    if about_this_request and not ACCOUNT_BLOCKED.search(evidence):
        if status == 413 or OVERFLOW.search(evidence):
            advice = "Give the model a longer context, or lower max_pictures."
            return Refusal(status, said, ending=Ending.CONTEXT_OVERFLOW, advice=advice)
        if FILTERED.search(evidence):
            return Refusal(status, said, ending=Ending.CONTENT_FILTER)
    transient = status in TRANSIENT_STATUSES or status >= 500
    return Refusal(status, said, transient, advice=_advice(status, evidence), retry_after_s=retry_after_s)


def _advice(status: int, evidence: str) -> str:
    if status in (401, 403) or BAD_KEY.search(evidence):
        return "Check the API key, and that it may use this model."
    if 300 <= status < 400:
        return "Redirects are not followed. Give the final address as the base URL."
    if status == 429:
        return "Lower the concurrency, or raise the account's rate limit."
    if OVERFLOW.search(evidence):
        return "Give the server a longer context, or lower the concurrency."
    if PICTURES.search(evidence):
        return (
            "The endpoint must take every picture of an episode in one request. Raise its limit (in vLLM, "
            "--limit-mm-per-prompt), or set max_pictures to what it allows."
        )
    if TOOLS.search(evidence):
        return "The endpoint must support tool calls (in vLLM, --enable-auto-tool-choice and a parser)."
    if status in (404, 405):
        return "Check the model's name and the base URL, which for most servers ends in /v1."
    return ""


def _embedded_status(error: Json) -> int:
    code = str(error.get("code"))
    if re.fullmatch(r"[45][0-9][0-9]", code):
        return int(code)
    return STATUS_OF_NAME.get(code) or STATUS_OF_NAME.get(str(error.get("type"))) or 500


def _google_retry_delay_s(error: Json) -> float | None:
    for detail in as_objects(error.get("details")):
        if delay := re.fullmatch(r"([0-9]{1,9}(\.[0-9]+)?)s", as_text(detail.get("retryDelay"))):
            return float(delay[1])
    return None
