import json

import pytest

from benchmark.clients.answer import Answer
from benchmark.clients.costs.prices import Prices, cost_usd
from benchmark.clients.costs.spending import Spending
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.loose_json import dump
from benchmark.clients.receipts import judge
from benchmark.dialogue import Receipt, Usage
from tests.support.endpoint import FINISH, stream
from tests.support.wire import WIRES, Say

USAGE = Usage(10_000, 1_000, cached_input_tokens=6_000, cache_write_tokens=3_000, cache_write_1h_tokens=3_000)


def cost(base_url, model, prices=None):
    return cost_usd(USAGE, Endpoint("chat", base_url, model), prices)


@pytest.mark.parametrize(
    ("base_url", "model"),
    [
        ("https://api.anthropic.com", "claude-sonnet-4-5"),
        ("https://gateway.test", "claude-sonnet-4-5"),
        ("https://openrouter.ai/api/v1", "anthropic/claude-sonnet-4.5"),
    ],
)
def test_listed_prices_count_cache_reads_and_hour_long_writes(base_url, model):
    assert cost(base_url, model) == pytest.approx((1_000 * 3 + 6_000 * 0.3 + 3_000 * 6 + 1_000 * 15) / 1e6)


def test_own_prices_win():
    expected = (1_000 * 2 + 6_000 * 0.5 + 3_000 * 4 + 1_000 * 10) / 1e6
    assert cost("https://api.anthropic.com", "claude-sonnet-4-5", Prices(2, 10, 0.5)) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("model", ["my-own-model", "gemma-3", "deepseek-r1:8b", "gpt-oss-20b"])
def test_a_model_without_a_price_costs_an_unknown_amount_and_not_zero(model):
    assert cost("https://generativelanguage.googleapis.com", model) is None


def test_one_reply_without_usage_makes_the_totals_unknown():
    known = Receipt("a", "{}", 1, usage=Usage(10, 5), cost_usd=0.25)
    report = Spending.of([known, known]).report()
    assert (report["input_tokens"], report["cached_input_tokens"], report["cost_usd"]) == (20, None, 0.5)
    report = Spending.of([known, Receipt("b", "{}", 1)]).report()
    assert (report["input_tokens"], report["cost_usd"], report["cost_usd_at_least"]) == (None, None, 0.25)


OPENAI, ANTHROPIC, GATEWAY = "https://api.openai.com/v1", "https://api.anthropic.com", "https://gateway.test"
OPENROUTER, BEDROCK = "https://openrouter.ai/api/v1", "https://bedrock-mantle.us-east-1.api.aws/anthropic"
AZURE, GOOGLE = "https://lab.openai.azure.com/openai/v1", "https://generativelanguage.googleapis.com"
VERTEX = "https://{}aiplatform.googleapis.com/v1/projects/p/locations/l/publishers/google"
ASTRA, OPUS = "gpt-6-astra", "claude-opus-5-5"  # $1.05 and $0.42 for the reply below


def receipt(api, base_url, name, *, says=(), usage=(), asks=(), prices=None):
    """Of a reply to 100,000 tokens, with 1,000 of its own."""
    body = WIRES[api].write(Say(text="Hi", tokens=(100_000, 1_000, 0)), 0) | dict(says)
    body["usageMetadata" if api == "gemini" else "usage"] |= dict(usage)
    endpoint = Endpoint(api, base_url, name, extra_body=dict(asks))
    return judge(Answer(dump(body), status=200), endpoint, prices, tools=(), adjustments=())[0]


@pytest.mark.parametrize(
    ("api", "base_url", "name", "terms", "expected"),
    [
        ("responses", OPENAI, ASTRA, {}, 1.05),
        ("responses", OPENAI, ASTRA, {"says": {"service_tier": "priority"}}, 2.10),
        ("chat", OPENAI, ASTRA, {"says": {"service_tier": "flex"}}, 0.525),
        ("chat", OPENAI, ASTRA, {"asks": {"service_tier": "priority"}}, 2.10),
        (
            "chat",
            OPENAI,
            ASTRA,
            {"asks": {"service_tier": "fast"}, "says": {"service_tier": "default"}},
            1.05,
        ),
        ("chat", OPENAI, ASTRA, {"says": {"service_tier": "a new tier"}}, None),
        ("chat", "https://eu.api.openai.com/v1", ASTRA, {}, 1.155),
        ("chat", "https://eu.api.openai.com/v1", "gpt-4o", {}, 0.26),
        ("chat", AZURE, "my-deployment", {"says": {"model": ASTRA, "service_tier": "priority"}}, 2.10),
        ("chat", AZURE, "gpt-4o", {"says": {"model": f"{ASTRA}-2026-09-01"}}, 1.05),
        ("anthropic", ANTHROPIC, OPUS, {"usage": {"speed": "fast", "inference_geo": "us"}}, 0.924),
        ("anthropic", ANTHROPIC, OPUS, {"asks": {"speed": "fast"}, "usage": {"speed": "standard"}}, 0.42),
        ("anthropic", ANTHROPIC, OPUS, {"usage": {"service_tier": "priority"}}, 0.42),
        ("anthropic", BEDROCK, f"global.anthropic.{OPUS}", {"says": {"model": OPUS}}, 0.42),
        ("anthropic", BEDROCK, f"us.anthropic.{OPUS}", {"usage": {"inference_geo": "us"}}, 0.462),
        (
            "gemini",
            VERTEX.format(""),
            "gemini-3.1-pro-preview",
            {"usage": {"trafficType": "ON_DEMAND"}},
            0.212,
        ),
        ("gemini", VERTEX.format("europe-west4-"), "gemini-3.1-pro-preview", {}, 0.2332),
        ("gemini", GOOGLE, "gemini-3.1-pro-preview", {"usage": {"serviceTier": "PRIORITY"}}, None),
    ],
)
def test_a_reply_is_priced_on_the_terms_that_it_was_served_on(api, base_url, name, terms, expected):
    assert receipt(api, base_url, name, **terms).cost_usd == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (f"anthropic/{OPUS}", 0.42),
        ("openrouter/anthropic/claude-opus-5.5", 0.42),
        (f"vertex_ai/{OPUS}@20260921", 0.42),
        (f"bedrock/global.anthropic.{OPUS}-v1:0", 0.42),
        (f"anthropic.{OPUS}-v1", 0.42),
        (f"bedrock/eu.anthropic.{OPUS}", 0.462),
        (f"arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.{OPUS}", 0.462),
        (f"azure/{ASTRA}", 1.05),
        ("openai/gpt-oss-120b", None),
        ("google/gemma-3-27b-it", None),
    ],
)
def test_behind_a_gateway_a_closed_model_has_its_makers_price(name, expected):
    assert receipt("chat", GATEWAY, name).cost_usd == pytest.approx(expected)


def test_cache_writes_are_priced_by_the_lifetime_that_the_reply_gives():
    def openai(says=(), **details):
        usage = {"input_tokens_details": {"cache_write_tokens": 100_000, **details}}
        return receipt("responses", OPENAI, ASTRA, usage=usage, says=says).cost_usd

    assert openai() == pytest.approx(1.30)
    assert openai(says={"prompt_cache_options": {"ttl": "12h"}}) == pytest.approx(2.05)
    halves = {"ttl_12h_tokens": 50_000, "ttl_30m_tokens": 50_000}
    assert openai(cache_write_tokens_details=halves) == pytest.approx(1.675)
    minutes = {"ephemeral_5m_input_tokens": 100_000, "ephemeral_1h_input_tokens": 0}
    usage = {
        "prompt_tokens_details": {"cache_write_tokens": 100_000, "cache_creation_token_details": minutes}
    }
    assert receipt("chat", GATEWAY, OPUS, usage=usage).cost_usd == pytest.approx(0.52)


UPSTREAM = {"cost_details": {"upstream_inference_cost": 0.4}}


@pytest.mark.parametrize(
    ("usage", "expected", "reported"),
    [
        ({"cost": 0.4, **UPSTREAM}, 0.4, True),
        ({"cost": 0.02, "is_byok": True, **UPSTREAM}, 0.42, True),
        ({"cost": 0}, 0, True),
        ({"cost_in_usd_ticks": 3 * 10**9}, 0.3, True),
        ({"cost": 0, "is_byok": True}, 0.42, False),
        *(({"cost": odd}, 0.42, False) for odd in (-1, "0.1", True, 10**400, [], None)),
    ],
)
def test_a_gateways_own_figure_comes_before_the_list(usage, expected, reported):
    found = receipt("chat", OPENROUTER, "anthropic/claude-opus-5.5", usage=usage)
    assert (found.cost_usd, found.cost_reported) == (pytest.approx(expected), reported)
    own = receipt("chat", OPENROUTER, "anthropic/claude-opus-5.5", usage=usage, prices=Prices(10, 0))
    assert (own.cost_usd, own.cost_reported) == (1, False)


def test_an_unknown_gateways_zero_is_not_a_price():
    costs = [receipt("chat", GATEWAY, name, usage={"cost": 0}).cost_usd for name in (OPUS, "my-own-model")]
    assert costs == [pytest.approx(0.42), None]


@pytest.mark.parametrize(
    ("api", "name", "says", "usage", "expected"),
    [
        ("chat", ASTRA, {"service_tier": "priority"}, {}, 2.10),
        ("chat", "unlisted", {}, {"cost": 0.02, "is_byok": True, **UPSTREAM}, 0.42),
        ("responses", ASTRA, {"service_tier": "priority"}, {}, 2.10),
        ("anthropic", OPUS, {}, {"speed": "fast", "inference_geo": "us"}, 0.924),
        ("gemini", "gemini-3.1-pro-preview", {}, {"trafficType": "ON_DEMAND_PRIORITY"}, None),
    ],
)
def test_a_stream_keeps_the_terms(run, endpoint, tmp_path, api, name, says, usage, expected):
    def reply(request):
        body = WIRES[api].write(Say([FINISH], tokens=(100_000, 1_000, 0)), 0) | says
        body["usageMetadata" if api == "gemini" else "usage"] |= usage
        return stream(e | says if api == "chat" and e != "[DONE]" else e for e in WIRES[api].events(body))

    endpoint.reply = reply
    run("--model", name, "--tasks", "box_room_0", "--max-turns", 1, api=api)
    recorded = json.loads((tmp_path / "run/box_room_0/token_usage.json").read_text())
    assert recorded["cost_usd"] == pytest.approx(expected)
