"""A row's effort is what the model was asked for, and its model is the one that answered."""

import pytest

from benchmark.clients.endpoint import Endpoint
from benchmark.dialogue import Ending
from benchmark.faults import NeedsOwnerError
from scenes.base.errors import InputError
from tests.support.endpoint import PLAN, failure, follow

ADAPTIVE = {"type": "adaptive", "display": "summarized"}
USE_ADAPTIVE = 'is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort".'
# What each kind of Claude answers to the settings that it does not take.
REFUSALS = {
    "claude-opus-4-8": {"enabled": f'"thinking.type.enabled" {USE_ADAPTIVE}'},
    "claude-opus-5-5": {"disabled": f'"thinking.type.disabled" {USE_ADAPTIVE}'},
    "claude-sonnet-5-5": {
        "disabled": 'To turn thinking off, send "thinking": {"type": "between_tools"} instead'
    },
    "claude-opus-4-5": {"adaptive": "adaptive thinking is not supported on this model"},
    "claude-haiku-4-5": {
        "effort": "This model does not support the effort parameter.",
        "adaptive": "adaptive thinking is not supported on this model",
    },
    "claude-opus-4-1": {
        64_000: "max_tokens: 64000 > 32000, which is the maximum allowed number of output tokens"
    },
}


@pytest.fixture
def claude(endpoint):
    def reply(request):
        body = request.body
        asked = {body.get("thinking", {}).get("type"), body["max_tokens"], *body.get("output_config", ())}
        refusals = [words for setting, words in REFUSALS[body["model"]].items() if setting in asked]
        return failure(400, refusals[0], type="invalid_request_error") if refusals else follow(PLAN)(request)

    endpoint.reply = reply


@pytest.mark.parametrize(
    ("model", "effort", "thinking", "sent_effort", "cap"),
    [
        ("claude-opus-4-8", "high", ADAPTIVE, "high", 64_000),
        ("claude-opus-4-8", "low", ADAPTIVE, "low", 16_384),
        ("claude-opus-4-8", "none", {"type": "disabled"}, None, 16_384),
        ("claude-opus-5-5", "", None, None, 64_000),
        ("claude-sonnet-5-5", "none", {"type": "between_tools"}, None, 16_384),
        ("claude-opus-4-5", "high", {"type": "enabled", "budget_tokens": 16_000}, "high", 64_000),
        ("claude-haiku-4-5", "medium", {"type": "enabled", "budget_tokens": 10_000}, None, 16_384),
        ("claude-opus-4-1", "", None, None, 16_384),
    ],
)
def test_claude_thinks_as_its_row_says(table, endpoint, claude, model, effort, thinking, sent_effort, cap):
    assert table.play("anthropic", model=model, reasoning_effort=effort).ending == Ending.FINISHED
    body = endpoint.requests[-1].body
    sent = body.get("thinking"), body.get("output_config", {}).get("effort"), body["max_tokens"]
    assert sent == (thinking, sent_effort, cap)


def test_a_model_that_always_thinks_is_not_played_as_if_it_did_not(table, claude):
    with pytest.raises(NeedsOwnerError, match="cannot think as reasoning_effort asks"):
        table.play("anthropic", model="claude-opus-5-5", reasoning_effort="none")


def test_an_owners_own_thinking_replaces_ours(table, endpoint):
    own = {"type": "enabled", "budget_tokens": 2_000}
    table.play("anthropic", reasoning_effort="high", extra_body={"thinking": own})
    assert endpoint.requests[0].body["thinking"] == own


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"extra_body": {"fallbacks": "default"}}, "another model could answer"),
        ({"extra_body": {"context_window_fallbacks": []}}, "another model could answer"),
        ({"extra_body": {"api_base": "https://example.org"}}, "another model could answer"),
        ({"reasoning_effort": "high", "extra_body": {"thinking": {"type": "disabled"}}}, "contradicts"),
        ({"reasoning_effort": "none", "extra_body": {"thinking": {"type": "adaptive"}}}, "contradicts"),
        ({"reasoning_effort": "high", "api": "chat"}, "ignores an effort"),
    ],
)
def test_settings_that_would_make_a_row_false_are_refused(settings, said):
    endpoint = Endpoint(
        **{"api": "anthropic", "base_url": "https://api.anthropic.com", "model": "m"} | settings
    )
    with pytest.raises(InputError, match=said):
        endpoint.check_labels()


@pytest.mark.parametrize(
    ("api", "mark", "refusal"),
    [
        (
            "responses",
            b'"summary":"auto"',
            "Your organization must be verified to generate reasoning summaries.",
        ),
        (
            "gemini",
            b'"includeThoughts":true',
            "Thinking_config.include_thoughts is only enabled when thinking is.",
        ),
        ("anthropic", b'"display":"summarized"', "thinking.adaptive.display: Extra inputs are not permitted"),
    ],
)
def test_summaries_are_asked_for_until_they_are_refused(table, endpoint, api, mark, refusal):
    endpoint.reply = lambda request: failure(400, refusal) if mark in request.raw else follow(PLAN)(request)
    table.play(api, reasoning_effort="high")
    assert len(endpoint.requests) == len(PLAN) + 1
    assert table.log.receipts()[0].adjustments == ("no_reasoning_summaries",)
    assert b"high" in endpoint.requests[-1].raw.lower()
