"""Why a server says that a reply stopped. One table serves every format, since gateways mix their words."""

from enum import Enum, auto

from benchmark.dialogue import Flaw


class Finish(Enum):
    """Finish reasons that are the server's doing, or no fault at all. One that is the model's is a `Flaw`."""

    WHOLE = auto()
    FAILED = auto()  # Asking again may help.
    REFUSED = auto()  # Only the run's owner can help.
    DOUBTFUL = auto()


_REASONS: dict[Finish | Flaw, str] = {
    Finish.WHOLE: (
        "stop stop_sequence end_turn eos eos_token complete completed tool_calls tool_call tool_use"
    ),
    # vLLM stops a model that repeats itself.
    Flaw.CUT_OFF: "length max_tokens max_output_tokens max_messages incomplete repetition",
    Flaw.MALFORMED: "malformed_function_call unexpected_tool_call too_many_tool_calls",
    Flaw.FILTERED: (
        "content_filter content_filtered refusal sensitive guardrail_intervened error_toxic "
        "safety recitation language blocklist prohibited_content spii escalation model_armor jailbreak "
        "image_safety image_prohibited_content image_recitation blocked"
    ),
    Flaw.OVERFLOW: "model_context_window_exceeded model_length",
    Finish.FAILED: (
        "error network_error abort aborted insufficient_system_resource server_timeout "
        "failed cancelled queued in_progress reasoning_deadline_exceeded "
        "malformed_response schema_enforcement_failed other "
        "continuation"  # The transport fetches a continuation itself, so this is seen only when that failed.
    ),
    Finish.REFUSED: "pup_limited_disabled missing_thought_signature",
    # These reasons answer options that no request of ours sets.
    Finish.DOUBTFUL: (
        "function_call pause_turn compaction steered no_image image_other "
        "finish_reason_unspecified blocked_reason_unspecified"
    ),
}
FINISHES = {reason: finish for finish, reasons in _REASONS.items() for reason in reasons.split()}
ADVICE = {
    "pup_limited_disabled": "Google has limited or disabled this account under its use policy.",
    "missing_thought_signature": "A gateway in front of the model drops its thought signatures.",
}


def finish_of(reason: str) -> Finish | Flaw:
    """Many servers give no reason for a reply that is whole."""
    return FINISHES.get(reason, Finish.DOUBTFUL) if reason else Finish.WHOLE
