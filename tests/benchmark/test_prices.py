import pytest

from benchmark.clients.endpoint import Endpoint
from benchmark.dialogue import Receipt, Usage
from benchmark.prices import Prices, cost_usd
from benchmark.spending import Spending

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
