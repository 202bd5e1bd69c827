"""Errors as providers and servers word them, and whose fault each is."""

import json

import pytest

from benchmark.clients.answer import Answer
from benchmark.clients.diagnosis import diagnose
from benchmark.clients.error_codes import CAUSE_OF_CODE
from benchmark.dialogue import Ending

# As the vendors' SDKs list them: openai 3.77, anthropic 2.25 and openrouter 1.3. Google's are gRPC's.
IN_THE_SDKS = {
    "openai": "server_error rate_limit_exceeded invalid_prompt data_residency_mismatch bio_policy "
    "misalignment_policy_violation vector_store_timeout invalid_image invalid_image_format "
    "invalid_base64_image invalid_image_url image_too_large image_too_small image_parse_error "
    "image_content_policy_violation invalid_image_mode image_file_too_large unsupported_image_media_type "
    "empty_image_file failed_to_download_image image_file_not_found",
    "anthropic": "invalid_request_error authentication_error billing_error permission_error not_found_error "
    "rate_limit_error timeout_error api_error overloaded_error memory_precondition_failed_error "
    "memory_path_conflict_error conflict_error",
    "openrouter": "context_length_exceeded max_tokens_exceeded token_limit_exceeded string_too_long "
    "authentication permission_denied payment_required rate_limit_exceeded provider_overloaded "
    "provider_unavailable invalid_request invalid_prompt not_found precondition_failed payload_too_large "
    "unprocessable content_policy_violation refusal invalid_image image_too_large image_too_small "
    "unsupported_image_format image_not_found image_download_failed server timeout unmapped",
    "google": "invalid_argument failed_precondition out_of_range unauthenticated permission_denied not_found "
    "aborted resource_exhausted unknown internal unimplemented unavailable deadline_exceeded",
}
RETRY, PAUSE = "retry", "pause"
FULL, FILTER = Ending.CONTEXT_OVERFLOW, Ending.CONTENT_FILTER


def error(message="No.", **fields):
    return {"error": {"message": message, **fields}}


def passed_on(raw, code=400):
    return error("Provider returned error", code=code, metadata={"raw": raw, "provider_name": "X"})


def failed(code, message="No.", **top):
    return {"status": "failed", "output": [], **error(message, code=code), **top}


def test_no_error_code_of_a_vendor_is_left_out():
    assert {code for listed in IN_THE_SDKS.values() for code in listed.split()} <= CAUSE_OF_CODE.keys()


@pytest.mark.parametrize(
    ("status", "body", "outcome", "said"),
    [
        # OpenRouter
        (402, error(code=402, metadata={"limit_source": "openrouter_in_flight_budget"}), RETRY, "Lower"),
        (402, error(code=402, metadata={"limit_source": "openrouter_credits"}), PAUSE, "no credit"),
        (403, error(metadata={"limit_source": "openrouter_guardrail_budget"}), PAUSE, "spending limit"),
        (403, error("Key limit exceeded (monthly limit)."), PAUSE, "spending limit"),
        (403, error(code=403, metadata={"error_type": "content_policy_violation"}), FILTER, "filter"),
        (403, error("Request blocked: prompt injection patterns detected"), FILTER, "injection"),
        (403, error("This model requires 18+ age confirmation"), PAUSE, "age confirmation"),
        (400, passed_on(json.dumps(error("prompt is too long: 9 > 8"))), FULL, "prompt is too long"),
        (400, passed_on(error("Bad", code="context_length_exceeded")), FULL, "Provider returned error: Bad"),
        (400, passed_on("At most 8 images are allowed"), PAUSE, "At most 8 images are allowed. The endpoint"),
        (200, failed("server_error", "Invalid credentials", error_type="authentication"), PAUSE, "API key"),
        # OpenAI
        (200, failed("bio_policy"), FILTER, "filter"),
        (200, failed("misalignment_policy_violation"), FILTER, "filter"),
        (200, failed("invalid_prompt", "Invalid prompt: your prompt was flagged"), FILTER, "flagged"),
        (200, failed("invalid_image"), PAUSE, "JPEG"),
        (200, failed("server_error"), RETRY, ""),
        (200, failed("never_heard_of_it"), PAUSE, ""),
        (400, error("Input tokens exceed the configured limit of 272000 tokens."), FULL, "longer context"),
        (429, error(code="project_spend_limit_exceeded"), PAUSE, "spending limit"),
        # Anthropic
        (
            429,
            error(type="rate_limit_error", details={"error_code": "enforced_spend_limit_reached"}),
            PAUSE,
            "spending limit",
        ),
        (400, error("You have reached your specified workspace API usage limits."), PAUSE, "spending limit"),
        (413, error(type="request_too_large"), FULL, "size in bytes"),
        (200, error(type="overloaded_error"), RETRY, ""),
        # Google
        (429, error("Resource has been exhausted", status="RESOURCE_EXHAUSTED"), RETRY, "rate limit"),
        # LM Studio, in a stream
        (200, error("Trying to keep the first 9 tokens when context the overflows. However, the model is "
                    "loaded with context length of only 8 tokens"), FULL, "longer context"),
        (200, {"error": "The number of tokens to keep is greater than the context length"}, FULL, "keep"),
        (200, error("Model crashed."), RETRY, "crashed"),
        # Alibaba
        (400, error("Payload Too Large.", code="BadRequest.TooLarge"), FULL, "size in bytes"),
        (400, error("Access denied.", code="Arrearage"), PAUSE, "no credit"),
        (429, error(code="PrepaidBillOverdue"), PAUSE, "no credit"),
        (400, error("Input data may be inappropriate.", code="data_inspection_failed"), FILTER, "filter"),
        # Others
        (404, error("The requested resource was not found"), PAUSE, "base URL"),
        (200, error("The resource is temporarily unavailable", code="server_error"), RETRY, ""),
        (400, error("Your account is limited to a context length of 8 tokens"), FULL, "longer context"),
        (412, error("Account is suspended"), PAUSE, "Check the account"),
        (429, {"code": "permission-denied", "error": "Used all available credits"}, PAUSE, "no credit"),
        (403, {"code": "x", "error": "Content violates usage guidelines."}, FILTER, "guidelines"),
        (400, error("litellm.ContextWindowExceededError: no"), FULL, "longer context"),
        (400, error("Input length (9 tokens) exceeds the maximum allowed length (8 tokens)."), FULL, "Input"),
        (429, error("ThrottlingException: Too many tokens, please wait"), RETRY, "concurrency"),
        (413, {"message": "Request size limit exceeded"}, PAUSE, "A proxy limits"),
        (413, "<html>413 Request Entity Too Large</html>", PAUSE, "client_max_body_size"),
    ],
)  # fmt: skip
def test_whose_fault_an_error_is(status, body, outcome, said):
    answer = Answer(body, status, "junk") if isinstance(body, str) else Answer(json.dumps(body), status)
    refusal = diagnose(answer)
    assert (refusal.ending or (RETRY if refusal.transient else PAUSE)) == outcome
    assert said in refusal.explain("URL")


@pytest.mark.parametrize(("seconds", "blamed"), [(1, False), (60, True)])
def test_a_gateway_that_gives_up_on_a_long_silence_is_named(seconds, blamed):
    refusal = diagnose(Answer("504 Gateway Time-out", 504, "junk", seconds))
    assert (refusal.transient, refusal.costly, "while the model thinks" in refusal.advice) == (
        True,
        blamed,
        blamed,
    )


@pytest.mark.parametrize(
    ("body", "status", "trouble", "costly"),
    [
        ("The stream ended before the reply did.", 0, "network", True),
        ("No whole reply came within 1800 s.", 0, "network", True),
        ('{"choices": [{"mess', 200, "junk", True),
        (json.dumps(error(type="overloaded_error")), 200, None, True),
        (json.dumps(error(code=502)), 200, None, True),
        (json.dumps(error("The upstream timed out")), 504, None, True),
        (json.dumps(error("The queue is full")), 429, None, False),
    ],
)
def test_a_try_that_fails_after_minutes_of_work_may_have_been_billed(body, status, trouble, costly):
    early, late = (diagnose(Answer(body, status, trouble, seconds)) for seconds in (1, 300))
    assert (late.transient, early.costly, late.costly) == (True, False, costly)
