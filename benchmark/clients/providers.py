"""Well-known providers: presets for the form, and the hosts whose name a leaderboard row may carry."""

from dataclasses import dataclass
from urllib.parse import urlsplit

SELF_HOSTED = "self-hosted"


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    api: str
    base_url: str
    max_pictures: int | None = None


AZURE_HOST_SUFFIX = ".openai.azure.com"
PROVIDERS = (
    Provider("OpenAI", "responses", "https://api.openai.com/v1"),
    Provider("Anthropic", "anthropic", "https://api.anthropic.com"),
    Provider("Google", "gemini", "https://generativelanguage.googleapis.com"),
    Provider("OpenRouter", "chat", "https://openrouter.ai/api/v1"),
    Provider("Azure OpenAI", "responses", f"https://YOUR-RESOURCE{AZURE_HOST_SUFFIX}/openai/v1", 50),
    Provider("DeepSeek", "chat", "https://api.deepseek.com/v1"),
    Provider("Moonshot", "chat", "https://api.moonshot.ai/v1"),
    Provider("xAI", "responses", "https://api.x.ai/v1"),
    Provider("Alibaba Cloud", "chat", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
)


def provider_name(host: str) -> str:
    if host.endswith(AZURE_HOST_SUFFIX):
        return "Azure OpenAI"
    return next((p.name for p in PROVIDERS if urlsplit(p.base_url).hostname == host), SELF_HOSTED)
