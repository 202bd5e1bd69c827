import re
from typing import Any
from urllib.parse import urlsplit

from django.db import migrations, models

# Only addresses that used to be labelled self-hosted. A self-hosted run at one that was already known must have
# moved there on a resume, after another server had answered.
PATH = r"(/[\w-]+([.:][\w-]+)*)*"
AWS = r"[a-z]{2}(-gov)?-[a-z]+-\d+"
AZURE = (
    r"[\w-]+\.((cognitiveservices|services\.ai)\.azure\.(com|us)|openai\.azure\.us"
    r"|api\.cognitive\.microsoft\.com)"
)
ADDRESSES = {
    "OpenAI": rf"[a-z]{{2}}\.api\.openai\.com{PATH}",
    "Anthropic": rf"aws-external-anthropic\.{AWS}\.api\.aws{PATH}",
    "OpenRouter": rf"(eu|us)\.openrouter\.ai{PATH}",
    "Azure OpenAI": rf"{AZURE}(/(openai|v1){PATH})?",
    "Microsoft Foundry": rf"{AZURE}/(anthropic|models){PATH}",
    "Amazon Bedrock": rf"bedrock-(runtime(-fips)?|mantle)\.{AWS}\.(amazonaws\.com|api\.aws)"
    rf"(/(openai|anthropic|v1){PATH})?",
    "Vertex AI": r"([\w-]+-aiplatform|aiplatform(\.[\w-]+\.rep)?)\.googleapis\.com/v\w+"
    rf"(/projects/[\w-]+/locations/[\w-]+)?/(publishers|endpoints/openapi){PATH}",
    "Moonshot": rf"api\.moonshot\.cn{PATH}",
    "xAI": rf"[\w-]+\.api\.x\.ai{PATH}",
    "Alibaba Cloud": rf"dashscope(-us)?\.aliyuncs\.com{PATH}",
}
MODELS = {
    "Amazon Bedrock": r"(?!arn:).*|arn:[\w:-]+:(foundation-model|(application-)?inference-profile)/[\w.:-]+",
    "Vertex AI": r"(?!endpoints/)([\w-]+/)?[a-z][\w.@-]*",
}


def name_providers(apps: Any, schema_editor: Any) -> None:
    runs, listings = (apps.get_model("leaderboard", name).objects for name in ("Submission", "Listing"))
    unnamed = runs.filter(provider="self-hosted", relay=False)
    for run_id, base_url, name, model in list(unnamed.values_list("id", "base_url", "name", "model")):
        url = urlsplit(base_url)
        address = f"{url.hostname}{url.path.rstrip('/')}" if url.scheme == "https" else ""
        for provider, pattern in ADDRESSES.items():
            if re.fullmatch(pattern, address) and re.fullmatch(MODELS.get(provider, ".*"), model.lower()):
                runs.filter(pk=run_id).update(provider=provider)
                listings.filter(standing__submission=run_id).update(
                    words=f"{name} {model} {provider}".casefold()
                )


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0010_key_owner")]

    operations = [
        migrations.AlterField(
            "submission",
            "price_source",
            models.CharField(
                blank=True,
                choices=[
                    ("list", "list prices"),
                    ("submitter", "the submitter's prices"),
                    ("provider", "the provider's prices"),
                    ("reported", "prices that its own endpoint or files report"),
                ],
                max_length=10,
            ),
        ),
        migrations.RunPython(name_providers, migrations.RunPython.noop),
    ]
