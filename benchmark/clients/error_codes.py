"""What an endpoint's error is about, by its codes and by its words."""

import re
from enum import Enum, auto


class ErrorCause(Enum):
    BUSY = auto()  # too many requests
    BROKEN = auto()  # a passing failure of the server
    NO_CREDIT = auto()
    BAD_KEY = auto()
    BLOCKED = auto()  # The whole account is blocked, and not just one request.
    OVERFLOW = auto()
    TOO_LARGE = auto()  # in bytes, for the provider itself
    FILTERED = auto()
    BAD_PICTURE = auto()
    BAD_REQUEST = auto()


# Codes of OpenAI, Anthropic, Google and OpenRouter, and some of Alibaba's. Where an error has several, the
# first of these rows that holds one decides.
_CODES = {
    ErrorCause.NO_CREDIT: (
        "enforced_spend_limit_reached insufficient_quota billing_error payment_required token_limit_exceeded "
        "credit_balance_exhausted organization_spend_limit_exceeded project_spend_limit_exceeded "
        "organization_usage_limit_exceeded exceeded_current_quota_error budget_exceeded arrearage "
        "prepaidbilloverdue postpaidbilloverdue commoditynotpurchased openrouter_credits "
        "openrouter_key_limit openrouter_guardrail_budget openrouter_workspace_budget"
    ),
    ErrorCause.BUSY: "rate_limit_error rate_limit_exceeded resource_exhausted",
    ErrorCause.BAD_KEY: "authentication_error authentication invalid_api_key unauthenticated",
    ErrorCause.OVERFLOW: "context_length_exceeded exceed_context_size_error",
    ErrorCause.TOO_LARGE: "request_too_large payload_too_large badrequest.toolarge",
    ErrorCause.FILTERED: (
        "content_filter content_policy_violation image_content_policy_violation refusal bio_policy "
        "cyber_policy misalignment_policy_violation datainspectionfailed data_inspection_failed"
    ),
    ErrorCause.BAD_PICTURE: (
        "invalid_image invalid_image_format invalid_base64_image invalid_image_url invalid_image_mode "
        "image_too_large image_too_small image_parse_error image_file_too_large image_file_not_found "
        "unsupported_image_media_type unsupported_image_format empty_image_file failed_to_download_image "
        "image_not_found image_download_failed"
    ),
    ErrorCause.BAD_REQUEST: (
        "invalid_request_error invalid_request invalid_prompt invalid_argument out_of_range unprocessable "
        "permission_error permission_denied not_found_error not_found data_residency_mismatch unimplemented "
        "max_tokens_exceeded string_too_long precondition_failed failed_precondition "
        "memory_precondition_failed_error memory_path_conflict_error"
    ),
    ErrorCause.BROKEN: (
        "server_error server api_error internal internal_error unknown unmapped conflict_error aborted "
        "overloaded_error provider_overloaded provider_unavailable unavailable "
        "timeout timeout_error vector_store_timeout deadline_exceeded"
    ),
}
CAUSE_OF_CODE = {code: cause for cause, codes in _CODES.items() for code in codes.split()}
VAGUE = (ErrorCause.BAD_REQUEST, ErrorCause.BROKEN)  # An error's words may tell more.


def any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


# These words outrank an error's code. Alibaba calls a limit per minute "insufficient_quota", OpenRouter says
# 402 while too much is in flight, and Azure speaks of its content policy when it blocks a whole account.
_DECISIVE_WORDS = {
    ErrorCause.BUSY: any_of(
        "openrouter_in_flight_budget", "token-limit", "(?<!free )allocated quota", "throttling"
    ),
    ErrorCause.NO_CREDIT: any_of(
        "insufficient[_ ](balance|credits|funds)",
        "credit balance",
        "billing_(hard|not)",
        "API usage limits",
        "all available credits",
        "(budget|key) limit exceeded",
        "free allocated quota",
    ),
    ErrorCause.BLOCKED: any_of(
        r"(account|resource|organi[sz]ation) (has been|was|is) (\w+ly )?"
        "(blocked|banned|suspended|disabled|deactivated|terminated|restricted|flagged)"
    ),
}
_WORDS = {
    ErrorCause.BAD_KEY: any_of(
        "api[_ ]key[_ ](not valid|invalid|expired)", "(invalid|incorrect)[_ ]api[_ ]key"
    ),
    ErrorCause.OVERFLOW: any_of(
        "context[_ ]?(length|size|window|limit)",
        r"(prompt|input)( \(\d+ tokens\))?( is)? too long",
        "(maximum|max) (model |prompt |allowed (input )?)?length",
        "exceeds the maximum number of tokens",
        "exceeded model token limit",
        "tokens exceed the configured limit",
        "range of input length",
        "reduce the length of the messages",
        "`max_new_tokens` must be",
    ),
    ErrorCause.TOO_LARGE: any_of("max bytes to request body", "too many total text bytes"),
    ErrorCause.FILTERED: any_of(
        "content[_ ]?(filter|policy|management policy)",
        "policy_violation",
        "(was|been) flagged|flagged_input",
        "content exists risk",
        "violates usage guidelines",
        "unsafe or sensitive content|new_sensitive|SensitiveContent",
        "considered high risk",
        "rejected by the safety system",
        "request blocked: ",
    ),
}


def cause_of(codes: list[str], words: str) -> ErrorCause | None:
    """The cause by an error's codes and words, or None if neither is known."""
    coded = min((CAUSE_OF_CODE[c] for c in codes if c in CAUSE_OF_CODE), key=[*_CODES].index, default=None)
    if decisive := _first_match(_DECISIVE_WORDS, words):
        return decisive
    return coded if coded and coded not in VAGUE else _first_match(_WORDS, words) or coded


def _first_match(patterns: dict[ErrorCause, re.Pattern[str]], words: str) -> ErrorCause | None:
    return next((cause for cause, pattern in patterns.items() if pattern.search(words)), None)
