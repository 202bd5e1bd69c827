"""List prices, from the data that ships in `genai-prices`, with the surcharges that it leaves out."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from benchmark.clients.costs.billing import Terms, asked_terms
from benchmark.clients.endpoint import Endpoint, without_secrets
from benchmark.clients.providers import provider_at
from benchmark.dialogue import Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

# Times the input price: Anthropic's rule for an hour's cache, and OpenAI's for twelve hours.
LONG_CACHE_WRITE_FACTOR = 2
REGIONAL_FACTOR = 1.1
# Each maker charges for inference within one region from this version on.
REGIONAL_SINCE = {"claude": (4, 5), "gpt": (5, 4), "gemini": (3, 0)}
REGIONAL_HOST = re.compile(r"\w+\.api\.openai\.com|([\w-]+-aiplatform|aiplatform\.\w+\.rep)\.googleapis\.com")
REGIONAL_BEDROCK_NAME = re.compile(r"(^|/)(?!global\.)[a-z-]+\.(anthropic|openai)\.")
# An open model at an unknown host may be on its owner's own machine, where no list price applies.
CLOSED_MODEL = re.compile(
    r"""
    (.*/)?(([\w-]+\.)?(anthropic|openai|xai)\.)?  # what gateways and Bedrock put in front
    (?P<name>(claude|gpt-(?!oss)|o\d|gemini|grok)[^/]*?)
    (-v\d+:\d+|(?<=\d)-v1|(-v\d+)?@\w+)?  # Bedrock's and Vertex AI's versions
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class ListedModel:
    seller: "Provider"
    model: "ModelInfo"
    regional: bool  # The address or the name keeps inference within a region, and the list's price does not.


def list_cost_usd(usage: Usage, endpoint: Endpoint, terms: Terms) -> float | None:
    """None when the list lacks the model, or its price at this tier or speed."""
    if not (listing := _listing(without_secrets(endpoint.base_url), endpoint.model, terms.model)):
        return None

    import genai_prices

    model = listing.model
    # Anthropic's priority tier is capacity that was bought ahead, and has no price of its own.
    tier = "" if "claude" in model.id and terms.service_tier == "priority" else terms.service_tier
    context = {key: value for key, value in (("service_tier", tier), ("speed", terms.speed)) if value}
    listed_terms = {term for variant in model.price_variants or () for term in variant.when.items()}
    if not context.items() <= listed_terms:
        return None

    def price(**tokens: int) -> "genai_prices.types.PriceCalculation":
        counts = genai_prices.Usage(input_tokens=usage.input_tokens, **tokens)
        return model.calc_price(counts, listing.seller, price_context=context)

    cached, written, long_lived = cache_counts(usage)
    common = {"output_tokens": usage.output_tokens, "cache_read_tokens": cached}
    listed = price(**common, cache_write_tokens=written, cache_write_1h_tokens=long_lived)
    if listed.model_price.input_mtok is None:  # The list has such entries for free and unpriced models alike.
        return None
    cost = listed.total_price
    if long_lived and listed.model_price.cache_write_1h_mtok is None:
        surcharge = price().input_price * long_lived / usage.input_tokens * (LONG_CACHE_WRITE_FACTOR - 1)
        cost = price(**common, cache_write_tokens=written - long_lived).total_price + surcharge
    regional = listing.regional or (terms.us_only and listing.seller.id != "aws")
    return float(cost) * (REGIONAL_FACTOR if regional and _costs_more_in_a_region(model.id) else 1)


def is_priced_as_asked(endpoint: Endpoint, served: Terms) -> bool:
    """Most replies differ from their request only in naming a dated version of its model."""
    asked, place = asked_terms(endpoint), (without_secrets(endpoint.base_url), endpoint.model)
    if served == asked:
        return True
    same_terms = served == replace(asked, model=served.model)
    return same_terms and _listing(*place, served.model) == _listing(*place, asked.model)


def cache_counts(usage: Usage) -> tuple[int, int, int]:
    """Tokens read from the cache, written to it, and written for long.

    None may exceed the count that holds it.
    """
    cached = min(usage.cached_input_tokens or 0, usage.input_tokens)
    written = min(usage.cache_write_tokens, usage.input_tokens - cached)
    return cached, written, min(usage.cache_write_1h_tokens, written)


def _costs_more_in_a_region(model_id: str) -> bool:
    found = re.match(r"(claude|gpt|gemini)\D*(\d+)(?:[.-](\d)\b)?", model_id)
    return bool(found and (int(found[2]), int(found[3] or 0)) >= REGIONAL_SINCE[found[1]])


@lru_cache(maxsize=256)
def _listing(base_url: str, asked: str, served: str) -> ListedModel | None:
    """The price at this provider or, where the list has none, at the model's maker."""
    from genai_prices.data_snapshot import get_snapshot  # takes a second to load

    # The library's own search is not used, because it remembers every name that it fails to find.
    sellers, known = get_snapshot().providers, provider_at(base_url, asked)
    here = [s for s in sellers if (s.id == known.price_list if known else re.match(s.api_pattern, base_url))]
    regional = bool(REGIONAL_HOST.fullmatch(urlsplit(base_url).hostname or ""))
    # On Bedrock the name that was asked for sets the region and so the price, and a reply shortens it.
    for name in map(str.lower, (asked, served) if here and here[0].id == "aws" else (served, asked)):
        if here and (model := here[0].find_model(name.removeprefix("models/"), all_providers=sellers)):
            # A cloud may resell at the maker's prices, whose tiers the library applies only for the maker.
            owner = next(s for s in (here[0], *sellers) if any(model is listed for listed in s.models))
            return ListedModel(owner, model, regional)
        if closed := CLOSED_MODEL.fullmatch(name):
            makers = (s for s in sellers if s.model_match and s.model_match.is_match(closed["name"]))
            if (maker := next(makers, None)) and (model := maker.find_model(closed["name"])):
                return ListedModel(
                    maker, model, regional or bool(REGIONAL_BEDROCK_NAME.search(asked.lower()))
                )
    return None
