"""What decides a reply's price apart from its token counts, as the request asks or as the reply says."""

from dataclasses import dataclass
from typing import Any

from benchmark.clients.endpoint import Endpoint
from benchmark.clients.loose_json import as_count, as_object, as_text
from benchmark.dialogue import Json

MAX_REPLY_USD = 1e6  # Sums of larger figures could overflow, and no bill holds one.
USD_PER_XAI_TICK = 1e-10
# These are charged at the standard price, or drawn from capacity that was bought ahead.
STANDARD_TIERS = {
    *("auto", "default", "standard", "standard_only", "on_demand", "unspecified", "traffic_type_unspecified"),
    *("scale", "reserved", "provisioned_throughput"),
}


@dataclass(frozen=True, slots=True)
class Terms:
    model: str
    service_tier: str = ""  # Empty means standard, here and in `speed`.
    speed: str = ""
    us_only: bool = False


def asked_terms(endpoint: Endpoint) -> Terms:
    return _terms(endpoint.model, endpoint.extra_body)


def served_terms(body: Json, endpoint: Endpoint, *, model: str) -> Terms:
    """The reply's terms outrank the request's: accounts have defaults, and busy providers downgrade."""
    return _terms(model or endpoint.model, _usage(body), body, endpoint.extra_body)


def charged_usd(body: Json) -> float | None:
    """What the endpoint says that this reply cost."""
    usage = _usage(body)
    if (
        type(ticks := usage.get("cost_in_usd_ticks")) is int
        and 0 <= ticks <= MAX_REPLY_USD / USD_PER_XAI_TICK
    ):
        return ticks * USD_PER_XAI_TICK
    cost = usage.get("cost")
    charged = as_dollars(cost.get("total_cost") if isinstance(cost, dict) else cost)
    if charged is None or usage.get("is_byok") is not True:
        return charged
    # With the owner's own key at the provider, OpenRouter's `cost` is only its fee.
    upstream = as_dollars(as_object(usage.get("cost_details")).get("upstream_inference_cost"))
    return charged + upstream if upstream else None


def long_lived_writes(body: Json, *, written: int) -> int | None:
    """The tokens cached for an hour or more, which cost extra. None if the reply does not say."""
    usage = _usage(body)
    inputs = as_object(usage.get("input_tokens_details") or usage.get("prompt_tokens_details"))
    by_lifetime = (
        as_object(usage.get("cache_creation"))  # Anthropic
        | as_object(inputs.get("cache_write_tokens_details"))  # OpenAI
        | as_object(inputs.get("cache_creation_token_details"))  # LiteLLM
    )
    keys = ("ephemeral_1h_input_tokens", "ephemeral_12h_input_tokens", "ttl_12h_tokens")
    if counts := [count for key in keys if (count := as_count(by_lifetime.get(key))) is not None]:
        return min(sum(counts), written)
    return written if as_object(body.get("prompt_cache_options")).get("ttl") == "12h" else None


def as_dollars(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and 0 <= value <= MAX_REPLY_USD else None


def _usage(body: Json) -> Json:
    return as_object(body.get("usage") or body.get("usageMetadata"))


def _terms(model: str, *sources: Json) -> Terms:
    def first(*keys: str) -> str:
        return next((said[:40].lower() for s in sources for key in keys if (said := as_text(s.get(key)))), "")

    tier, speed = first("trafficType", "service_tier", "serviceTier"), first("speed")
    return Terms(
        model=model,
        service_tier="" if tier in STANDARD_TIERS else tier.removeprefix("on_demand_"),
        speed="" if speed == "standard" else speed,
        us_only=first("inference_geo") == "us",
    )
