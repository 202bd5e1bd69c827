"""Well-known providers: presets for the form, and the addresses whose name a leaderboard row may carry.

A name tells readers that the provider's own servers answered. Clouds also serve their customers' code and
models under their domains, so an address is matched whole, with its path wherever the host serves both.
"""

import re
from dataclasses import dataclass

import httpx2

from benchmark.clients.endpoint import Endpoint

SELF_HOSTED = "self-hosted"

_NAME = r"[\w-]+"
_PATH = rf"(/{_NAME}([.:]{_NAME})*)*"
_AWS_REGION = r"[a-z]{2}(-gov)?-[a-z]+-\d+"  # Anything looser lets in a bucket named bedrock-runtime.
_AZURE_HOST = (
    rf"{_NAME}\.((openai|cognitiveservices|services\.ai)\.azure\.(com|us)|api\.cognitive\.microsoft\.com)"
)
_VERTEX_HOST = rf"({_NAME}-aiplatform|aiplatform(\.{_NAME}\.rep)?)\.googleapis\.com"
_VERTEX_PROJECT = rf"/projects/{_NAME}/locations/{_NAME}"
# An ARN may also name an imported model, or a customer's own container.
_BEDROCK_MODEL = r"(?!arn:).*|arn:[\w:-]+:(foundation-model|(application-)?inference-profile)/[\w.:-]+"


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    api: str
    base_url: str
    address: str  # a pattern for the host and the path
    price_list: str = ""  # its id in `genai-prices`
    max_pictures: int | None = None
    models: str = ".*"
    prices_any_model: bool = False  # Its replies give their cost, or the model behind a deployment's name.


PROVIDERS = (
    Provider(
        "OpenAI",
        "responses",
        "https://api.openai.com/v1",
        rf"([a-z]{{2}}\.)?api\.openai\.com{_PATH}",
        "openai",
    ),
    Provider(
        "Anthropic",
        "anthropic",
        "https://api.anthropic.com",
        rf"(api\.anthropic\.com|aws-external-anthropic\.{_AWS_REGION}\.api\.aws){_PATH}",
        "anthropic",
    ),
    Provider(
        "Google",
        "gemini",
        "https://generativelanguage.googleapis.com",
        rf"generativelanguage\.googleapis\.com{_PATH}",
        "google",
    ),
    Provider(
        "OpenRouter",
        "chat",
        "https://openrouter.ai/api/v1",
        rf"((eu|us)\.)?openrouter\.ai{_PATH}",
        "openrouter",
        prices_any_model=True,
    ),
    Provider(
        "Azure OpenAI",
        "responses",
        "https://YOUR-RESOURCE.openai.azure.com/openai/v1",
        rf"{_AZURE_HOST}(/(openai|v1){_PATH})?",
        "azure",
        max_pictures=50,
        prices_any_model=True,
    ),
    Provider(
        "Microsoft Foundry",
        "anthropic",
        "https://YOUR-RESOURCE.services.ai.azure.com/anthropic",
        rf"{_AZURE_HOST}/(anthropic|models){_PATH}",
        "azure",
        prices_any_model=True,
    ),
    Provider(
        "Amazon Bedrock",
        "responses",
        "https://bedrock-mantle.us-east-1.api.aws/openai/v1",
        rf"bedrock-(runtime(-fips)?|mantle)\.{_AWS_REGION}\.(amazonaws\.com|api\.aws)"
        rf"(/(openai|anthropic|v1){_PATH})?",
        "aws",
        models=_BEDROCK_MODEL,
    ),
    Provider(
        "Vertex AI",
        "gemini",
        "https://aiplatform.googleapis.com/v1/publishers/google",
        rf"{_VERTEX_HOST}/v\w+({_VERTEX_PROJECT})?/(publishers|endpoints/openapi){_PATH}",
        "google",
        models=rf"(?!endpoints/)({_NAME}/)?[a-z][\w.@-]*",
    ),
    Provider("DeepSeek", "chat", "https://api.deepseek.com/v1", rf"api\.deepseek\.com{_PATH}", "deepseek"),
    Provider(
        "Moonshot", "chat", "https://api.moonshot.ai/v1", rf"api\.moonshot\.(ai|cn){_PATH}", "moonshotai"
    ),
    Provider(
        "xAI",
        "responses",
        "https://api.x.ai/v1",
        rf"({_NAME}\.)?api\.x\.ai{_PATH}",
        "x-ai",
        prices_any_model=True,
    ),
    Provider(
        "Alibaba Cloud",
        "chat",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        rf"dashscope(-intl|-us)?\.aliyuncs\.com{_PATH}",
    ),
)


def provider_at(base_url: str, model: str) -> Provider | None:
    url = httpx2.URL(base_url)
    if url.scheme != "https":  # Without TLS, anyone on the way could answer in the provider's name.
        return None
    address = url.host + url.path.rstrip("/")
    return next(
        (p for p in PROVIDERS if re.fullmatch(p.address, address) and re.fullmatch(p.models, model.lower())),
        None,
    )


def provider_name(endpoint: Endpoint) -> str:
    provider = provider_at(endpoint.base_url, endpoint.model)
    return provider.name if provider else SELF_HOSTED
