"""What a reply cost: by the submitter's own prices, or else the endpoint's own figure, or else the list."""

import math
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from benchmark.clients.costs.billing import asked_terms, charged_usd, long_lived_writes, served_terms
from benchmark.clients.costs.price_list import (
    LONG_CACHE_WRITE_FACTOR,
    cache_counts,
    is_priced_as_asked,
    list_cost_usd,
)
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.providers import provider_at
from benchmark.dialogue import Json, Receipt, Usage


class Prices(msgspec.Struct, frozen=True):
    """US dollars per million tokens."""

    input: float
    output: float
    cached_input: float | None = None


def priced(receipt: Receipt, body: Json, endpoint: Endpoint, prices: Prices | None) -> Receipt:
    """The receipt with its cost. `body` is its body, parsed."""
    usage = receipt.usage
    if usage and (long_lived := long_lived_writes(body, written=usage.cache_write_tokens)) is not None:
        receipt = replace(receipt, usage=(usage := replace(usage, cache_write_1h_tokens=long_lived)))
    charged = None if prices else charged_usd(body)
    # Gateways also report 0 for a model whose price they lack.
    if charged or (charged == 0 and provider_at(endpoint.base_url, endpoint.model)):
        return replace(receipt, cost_usd=charged, cost_reported=True)
    if not usage:
        return receipt
    as_asked, served = cost_usd(usage, endpoint, prices), served_terms(body, endpoint, model=receipt.model)
    if prices or is_priced_as_asked(endpoint, served):
        return replace(receipt, cost_usd=as_asked)
    cost = list_cost_usd(usage, endpoint, served)
    # A reply that names a cheaper model or tier lowers its cost just as one that states a figure does.
    lowered = cost is not None and (as_asked is None or cost < as_asked)
    return replace(receipt, cost_usd=cost, cost_reported=lowered)


def priced_upload(receipt: Receipt, endpoint: Endpoint) -> Receipt:
    """The cost that the run recorded stands. It is marked as reported unless the list gives the same."""
    listed = cost_usd(receipt.usage, endpoint, None) if receipt.usage else None
    if not receipt.cost_reported:
        return replace(receipt, cost_usd=listed)
    if receipt.cost_usd is None or (listed is not None and math.isclose(receipt.cost_usd, listed)):
        return replace(receipt, cost_reported=False)
    return receipt


def cost_usd(usage: Usage, endpoint: Endpoint, prices: Prices | None) -> float | None:
    """The cost if the request is served as it was asked for. None if the model has no known price."""
    if not prices:
        return list_cost_usd(usage, endpoint, asked_terms(endpoint))
    cached, _, long_lived = cache_counts(usage)
    fresh = usage.input_tokens - cached + long_lived * (LONG_CACHE_WRITE_FACTOR - 1)
    cached_price = prices.input if prices.cached_input is None else prices.cached_input
    return (fresh * prices.input + cached * cached_price + usage.output_tokens * prices.output) / 1e6


def has_price(endpoint: Endpoint, prices: Prices | None) -> bool:
    return cost_usd(Usage(1, 1), endpoint, prices) is not None


def can_be_capped(endpoint: Endpoint, prices: Prices | None) -> bool:
    provider = provider_at(endpoint.base_url, endpoint.model)
    return bool(provider and provider.prices_any_model) or has_price(endpoint, prices)


def has_history(turns: Sequence[Usage]) -> bool:
    """Whether requests grow from turn to turn. If not, each is sent alone, and a cache saves nothing."""
    return turns[-1].input_tokens > turns[0].input_tokens


def episode_cost_range_usd(
    turns: Sequence[Usage], endpoint: Endpoint, prices: Prices | None
) -> tuple[float, float] | None:
    """With each request's history read from the cache, and with no cache at all.

    A turn that repeats only part of the request before it gives that part as its cached tokens.
    """
    if not has_price(endpoint, prices):
        return None
    cached = []
    for before, turn in zip([Usage(0, 0), *turns], turns, strict=False):
        new = turn.input_tokens - before.input_tokens
        cached.append(
            replace(
                turn,
                cached_input_tokens=turn.cached_input_tokens or before.input_tokens,
                cache_write_tokens=new,
                cache_write_1h_tokens=new * endpoint.is_claude,
            )
        )
    uncached = [replace(turn, cached_input_tokens=None) for turn in turns]
    low, high = sorted(
        sum(cost_usd(u, endpoint, prices) or 0.0 for u in usages)
        for usages in (cached if has_history(turns) else uncached, uncached)
    )
    return low, high
