"""A reply that the server stopped is never the model's score."""

import json

import pytest

from benchmark.clients.costs.prices import cost_usd
from benchmark.clients.costs.spending import Spending
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.finishes import FINISHES
from benchmark.dialogue import Ending, Flaw, Usage
from benchmark.faults import NeedsOwnerError
from tests.support.endpoint import FINISH, PLAN, SUBMIT, Raw, failure, follow, stream
from tests.support.wire import WIRES, Say

# As the vendors' SDKs list them: openai 3.77, anthropic 2.25, google-genai 3.12 and openrouter 1.3.
IN_THE_SDKS = {
    "chat": "stop length tool_calls content_filter function_call error",
    "responses": "completed failed in_progress cancelled queued incomplete "
    "max_output_tokens max_messages content_filter steered reasoning_deadline_exceeded",
    "anthropic": "end_turn max_tokens stop_sequence tool_use pause_turn server_timeout compaction refusal "
    "model_context_window_exceeded schema_enforcement_failed",
    "gemini": "FINISH_REASON_UNSPECIFIED STOP MAX_TOKENS SAFETY RECITATION LANGUAGE OTHER BLOCKLIST "
    "PROHIBITED_CONTENT SPII MALFORMED_FUNCTION_CALL IMAGE_SAFETY IMAGE_PROHIBITED_CONTENT IMAGE_OTHER "
    "NO_IMAGE IMAGE_RECITATION UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS MISSING_THOUGHT_SIGNATURE "
    "MALFORMED_RESPONSE ESCALATION PUP_LIMITED_DISABLED CONTINUATION MODEL_ARMOR "
    "BLOCKED_REASON_UNSPECIFIED JAILBREAK",
}
COUNTS = {"promptTokenCount": 1_000, "thoughtsTokenCount": 50}


def stopped(api, reason, say=None, turn=0):
    body = WIRES[api].write(say or Say(), turn)
    if api == "chat":
        body["choices"][0]["finish_reason"] = reason
    elif api == "responses":
        body |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    elif api == "anthropic":
        body["stop_reason"] = reason
    else:
        body["candidates"][0]["finishReason"] = reason
    return Raw(body)


def gemini(reason, *parts, **more):
    return {
        "candidates": [{"content": {"parts": parts}, "finishReason": reason, **more}],
        "usageMetadata": COUNTS,
    }


def test_no_finish_reason_of_a_vendor_is_left_out():
    assert {reason.lower() for listed in IN_THE_SDKS.values() for reason in listed.split()} <= FINISHES.keys()


@pytest.mark.parametrize(
    ("api", "reason", "requests", "said"),
    [
        ("gemini", "PUP_LIMITED_DISABLED", 1, "limited or disabled this account"),
        ("gemini", "MISSING_THOUGHT_SIGNATURE", 1, "drops its thought signatures"),
        ("gemini", "MALFORMED_RESPONSE", 3, "Gave up after 3 tries.*malformed_response"),
        ("gemini", "OTHER", 3, "Gave up"),
        ("gemini", "CONTINUATION", 3, "Gave up"),
        ("anthropic", "server_timeout", 3, "Gave up"),
        ("anthropic", "pause_turn", 1, "cannot tell whether the reply is whole"),
        ("responses", "reasoning_deadline_exceeded", 3, "Gave up"),
        ("chat", "abort", 3, "Gave up"),
        *((api, "brand_new", 1, "'brand_new'. Scout cannot tell") for api in WIRES),
    ],
)
def test_a_servers_fault_pauses_and_is_paid_for_but_never_played(
    table, endpoint, api, reason, requests, said
):
    endpoint.reply = lambda request: stopped(api, reason)
    with pytest.raises(NeedsOwnerError, match=said):
        table.play(api, max_attempts=10)
    assert (table.log.receipts(), Spending.of(table.log.paid()).flaws) == ([], {"server_fault": requests})

    endpoint.reply = follow(PLAN)
    assert table.play(api).turns == len(PLAN)


def test_an_unknown_reason_is_played_once_its_owner_has_resumed(table, endpoint):
    endpoint.reply = lambda request: stopped("chat", "Fine", Say(PLAN[request.seen.turn]), request.seen.turn)
    with pytest.raises(NeedsOwnerError, match="resume, and they will be played") as paused:
        table.play()
    assert table.play(adjustments=[paused.value.waiver]).ending == Ending.FINISHED


def test_resuming_never_makes_an_empty_reply_with_an_unknown_reason_count(table, endpoint):
    endpoint.reply = lambda request: stopped("chat", "dead")
    with pytest.raises(NeedsOwnerError):
        table.play(adjustments=["finish_reason_dead"])


@pytest.mark.parametrize("key", ["native_finish_reason", "provider_specific_fields"])
def test_a_gateways_stop_does_not_hide_the_providers_reason(table, endpoint, key):
    reply, native = stopped("chat", "stop"), {"native_finish_reason": "PUP_LIMITED_DISABLED"}
    reply.body["choices"][0] |= native if key in native else {key: native}
    endpoint.reply = lambda request: reply
    with pytest.raises(NeedsOwnerError, match="disabled this account"):
        table.play()


def test_a_model_is_told_that_its_call_was_malformed_and_is_not_idle(table, endpoint):
    endpoint.signed = False
    endpoint.reply = lambda r: Raw(gemini("MALFORMED_FUNCTION_CALL")) if r.seen.turn < 3 else Say([FINISH])
    assert table.play("gemini").ending == Ending.FINISHED
    told = endpoint.requests[-1].seen.texts[-1]
    assert ("was malformed" in told, "called no tool" in told) == (True, False)
    assert endpoint.requests[0].body["toolConfig"] == {"functionCallingConfig": {"mode": "VALIDATED"}}


@pytest.mark.parametrize("send", [Raw, lambda body: stream([body])])
def test_a_continued_reply_is_one_turn_and_each_request_is_paid_for(table, endpoint, monkeypatch, send):
    monkeypatch.setattr("benchmark.clients.transport.CONTINUATION_WAIT_S", 0)
    calls = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in (SUBMIT, FINISH)]
    answers = iter(
        [
            send(gemini("CONTINUATION", {"text": ""}, continuationToken="one")),
            send(gemini("CONTINUATION", calls[0], continuationToken="two")),
            failure(503, "Later"),
            send(gemini("STOP", calls[1])),
        ]
    )
    endpoint.reply = lambda request: next(answers)
    outcome = table.play("gemini", model="gemini-2.5-pro")
    assert (outcome.ending, outcome.turns, len(outcome.answer["predictions"])) == (Ending.FINISHED, 1, 2)
    assert [r.body.pop("continuationToken", None) for r in endpoint.requests] == [None, "one", "two", "two"]
    assert all(request.body == endpoint.requests[0].body for request in endpoint.requests)
    (receipt,) = table.log.paid()
    assert receipt.usage == Usage(3_000, 150, 0, 150)
    assert receipt.cost_usd == pytest.approx(
        3 * cost_usd(Usage(1_000, 50), Endpoint("gemini", endpoint.url, "gemini-2.5-pro"), None)
    )


def test_a_refusal_to_continue_is_not_repeated_and_the_first_part_is_paid_for(table, endpoint):
    begun = Raw(gemini("CONTINUATION", continuationToken="one"))
    endpoint.reply = lambda request: begun if len(endpoint.requests) == 1 else failure(401, "Expired")
    with pytest.raises(NeedsOwnerError, match="Expired"):
        table.play("gemini")
    assert (len(endpoint.requests), len(table.log.paid())) == (3, 1)


def test_a_reply_cut_off_at_the_cap_is_not_continued_although_it_has_a_token(table, endpoint):
    endpoint.signed, cut = False, Raw(gemini("MAX_TOKENS", continuationToken="more"))
    endpoint.reply = lambda request: Say([FINISH]) if request.seen.turn else cut
    table.play("gemini")
    assert [receipt.flaw for receipt in table.log.receipts()] == [Flaw.CUT_OFF, None]
    assert len(endpoint.requests) == 2


def chat(content, finish_reason="stop", **more):
    return Raw({"choices": [{"message": {"content": content, **more}, "finish_reason": finish_reason}]})


@pytest.mark.parametrize(
    ("api", "reply", "flaw"),
    [
        ("chat", stopped("chat", "length", Say(text="The sofa is")), Flaw.CUT_OFF),
        ("responses", stopped("responses", "max_output_tokens"), Flaw.CUT_OFF),
        ("anthropic", stopped("anthropic", "max_tokens"), Flaw.CUT_OFF),
        *((api, Say(), Flaw.ONLY_REASONING) for api in WIRES),
        ("chat", chat("<think>Where is it?"), Flaw.ONLY_REASONING),
        ("chat", chat(None, reasoning="Where is it?"), Flaw.ONLY_REASONING),
        ("chat", chat(" \n"), Flaw.EMPTY),
        ("anthropic", Raw({"content": [], "stop_reason": "end_turn"}), Flaw.EMPTY),
        ("chat", chat("I see a sofa."), None),
    ],
)
def test_a_flawed_reply_is_played_and_counted(table, endpoint, api, reply, flaw):
    answers = iter([reply, Say([FINISH])])
    endpoint.signed, endpoint.reply = False, lambda request: next(answers)
    assert table.play(api).turns == 2
    assert Spending.of(table.log.paid()).flaws == ({flaw: 1} if flaw else {})


@pytest.mark.parametrize(("api", "reason"), [("chat", "tool_calls"), ("anthropic", "tool_use")])
def test_calls_that_the_server_announces_and_leaves_out_blame_its_parser(table, endpoint, api, reason):
    endpoint.reply = lambda request: stopped(api, reason)
    with pytest.raises(NeedsOwnerError, match="tool parser is wrong"):
        table.play(api)
    assert ([request.streams for request in endpoint.requests], table.log.receipts()) == ([True, False], [])


def test_a_reply_of_no_tokens_that_stopped_for_no_reason_is_asked_for_again(table, endpoint):
    nothing = Raw(chat("", None).body | {"usage": {"prompt_tokens": 900, "completion_tokens": 0}})
    answers = iter([nothing, Say([FINISH])])
    endpoint.reply = lambda request: next(answers)
    assert (table.play().turns, Spending.of(table.log.paid()).flaws) == (1, {"server_fault": 1})


HERMES = f"<tool_call>\n{json.dumps({'name': 'list_entities', 'arguments': {}})}\n</tool_call>"


def test_calls_that_a_stream_gives_as_text_are_asked_for_again_without_one(table, endpoint):
    endpoint.reply = lambda request: Say(text=HERMES) if request.streams else follow(PLAN)(request)
    assert table.play().turns == len(PLAN)
    assert [request.streams for request in endpoint.requests] == [True] + [False] * len(PLAN)
    assert table.log.receipts()[0].adjustments == ("no_stream",)
    assert Spending.of(table.log.paid()).replies == len(PLAN) + 1


@pytest.mark.parametrize(
    "text",
    [
        f"I will list them. {HERMES}",
        "<tool_call>\n<function=list_entities>\n</function>\n</tool_call>",
        "<tool_call>list_entities\n</tool_call>",
        '[TOOL_CALLS][{"name": "list_entities", "arguments": {}}]',
        "<|tool_calls_section_begin|><|tool_call_begin|>functions.list_entities:0<|tool_call_argument_begin|>{}",
        "<\uff5ctool▁calls▁begin\uff5c><\uff5ctool▁call▁begin\uff5c>list_entities<\uff5ctool▁sep\uff5c>{}",
        "<|channel|>commentary to=functions.list_entities <|constrain|>json<|message|>{}",
    ],
)
def test_calls_that_are_still_text_blame_the_servers_parser(table, endpoint, text):
    endpoint.reply = lambda request: Say(text=text)
    with pytest.raises(NeedsOwnerError, match="tool parser is wrong"):
        table.play()
    assert (len(endpoint.requests), table.log.receipts()) == (2, [])


@pytest.mark.parametrize(
    "text",
    ['<tool_call>{"name": "list_entities", </tool_call>', f"<think>{HERMES}</think>No.", "<tool_call>"],
)
def test_a_call_that_no_parser_could_read_is_the_models_own_fault(table, endpoint, text):
    endpoint.reply = lambda request: Say(text=text)
    assert table.play().ending == Ending.IDLE
