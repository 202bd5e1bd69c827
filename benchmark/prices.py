"""Dollars for tokens, from the price list that ships in `genai-prices` or from a submitter's own prices."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec

from benchmark.clients.endpoint import Endpoint, without_secrets
from benchmark.dialogue import Json, Receipt, Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

# Anthropic's rule, used where a price list has no entry for the one-hour cache.
HOUR_CACHE_WRITE_FACTOR = 2
# An open model at an unknown host may be on its owner's own machine, where no list price applies.
SOLD_BY_ITS_MAKER_ALONE = re.compile(r"claude|gpt-(?!oss)|o\d|gemini|grok", re.IGNORECASE)


class Prices(msgspec.Struct, frozen=True):
    """US dollars per million tokens."""

    input: float
    output: float
    cached_input: float | None = None


def priced(receipt: Receipt, body: Json, endpoint: Endpoint, prices: Prices | None) -> Receipt:
    """The receipt with its cost. `body` is its body, parsed."""
    cost = cost_usd(receipt.usage, endpoint, prices) if receipt.usage else None
    return msgspec.structs.replace(receipt, cost_usd=cost)


def cost_usd(usage: Usage, endpoint: Endpoint, prices: Prices | None) -> float | None:
    """None when the model has no known price."""
    cached = min(usage.cached_input_tokens or 0, usage.input_tokens)
    written = min(usage.cache_write_tokens, usage.input_tokens - cached)
    for_an_hour = min(usage.cache_write_1h_tokens, written)
    if prices:
        fresh = usage.input_tokens - cached + for_an_hour * (HOUR_CACHE_WRITE_FACTOR - 1)
        cached_price = prices.input if prices.cached_input is None else prices.cached_input
        return (fresh * prices.input + cached * cached_price + usage.output_tokens * prices.output) / 1e6
    if not (listing := _listing(without_secrets(endpoint.base_url), endpoint.model)):
        return None

    import genai_prices

    provider, model = listing
    context = {k: v for k in ("service_tier", "speed") if isinstance(v := endpoint.extra_body.get(k), str)}

    def price(**tokens: int) -> "genai_prices.types.PriceCalculation":
        return model.calc_price(genai_prices.Usage(**tokens), provider, price_context=context)

    common = {
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cache_read_tokens": cached,
    }
    listed = price(**common, cache_write_tokens=written, cache_write_1h_tokens=for_an_hour)
    if listed.model_price.input_mtok is None:  # The list has such entries for free and unpriced models alike.
        return None
    if for_an_hour and listed.model_price.cache_write_1h_mtok is None:
        surcharge = price(input_tokens=for_an_hour).total_price * (HOUR_CACHE_WRITE_FACTOR - 1)
        return float(price(**common, cache_write_tokens=written - for_an_hour).total_price + surcharge)
    return float(listed.total_price)


def has_price(endpoint: Endpoint, prices: Prices | None) -> bool:
    return cost_usd(Usage(1, 1), endpoint, prices) is not None


def has_history(turns: Sequence[Usage]) -> bool:
    """Requests that do not grow are each sent alone, so a cache has nothing to give them."""
    return turns[-1].input_tokens > turns[0].input_tokens


def episode_cost_range_usd(
    turns: Sequence[Usage], endpoint: Endpoint, prices: Prices | None
) -> tuple[float, float] | None:
    """With each request's history read from the cache, and with no cache at all."""
    if not has_price(endpoint, prices):
        return None
    cached = []
    for before, turn in zip([Usage(0, 0), *turns], turns, strict=False):
        new = turn.input_tokens - before.input_tokens
        cached.append(
            msgspec.structs.replace(
                turn,
                cached_input_tokens=before.input_tokens,
                cache_write_tokens=new,
                cache_write_1h_tokens=new * endpoint.is_claude,
            )
        )
    low, high = sorted(
        sum(cost_usd(u, endpoint, prices) or 0.0 for u in usages)
        for usages in (cached if has_history(turns) else turns, turns)
    )
    return low, high


@lru_cache(maxsize=256)
def _listing(base_url: str, model: str) -> "tuple[Provider, ModelInfo] | None":
    """The price at this provider or, behind a gateway that the list does not know, at the model's maker."""
    from genai_prices.data_snapshot import get_snapshot  # takes a second to load

    snapshot, name = get_snapshot(), model.removeprefix("models/")
    for url in (base_url, None) if SOLD_BY_ITS_MAKER_ALONE.match(name) else (base_url,):
        with suppress(LookupError):
            return snapshot.find_provider_model(name, None, None, url)
    return None
