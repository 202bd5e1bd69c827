from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client

from benchmark.clients.endpoint import Endpoint
from benchmark.clients.providers import PROVIDERS, SELF_HOSTED, provider_name
from leaderboard.models import Submission
from tests.support.board import add_run, add_split

VERTEX = "https://us-east5-aiplatform.googleapis.com/v1/projects/lab/locations/us-east5"
BEDROCK = "https://bedrock-runtime.us-west-2.amazonaws.com/openai/v1"
ARN = "arn:aws:bedrock:us-west-2:123456789012"
LABELS = [
    ("https://eu.api.openai.com/v1", "m", "OpenAI"),
    ("https://lab.cognitiveservices.azure.com/openai/deployments/d?api-version=1", "m", "Azure OpenAI"),
    ("https://lab.services.ai.azure.com/openai/v1/", "m", "Azure OpenAI"),
    ("https://eastus.api.cognitive.microsoft.com/openai/v1", "m", "Azure OpenAI"),
    ("https://lab.services.ai.azure.com/anthropic", "m", "Microsoft Foundry"),
    (BEDROCK, "us.anthropic.claude-opus-5-5-v1:0", "Amazon Bedrock"),
    (BEDROCK, f"{ARN}:application-inference-profile/abc", "Amazon Bedrock"),
    ("https://bedrock-mantle.eu-west-1.api.aws/anthropic", "m", "Amazon Bedrock"),
    (f"{VERTEX}/publishers/google", "gemini-3.1-pro-preview", "Vertex AI"),
    (f"{VERTEX}/endpoints/openapi", "google/gemini-3.1-pro-preview", "Vertex AI"),
    ("https://eu.openrouter.ai/api/v1", "m", "OpenRouter"),
    # A customer's own code, bucket or model can answer at each of these.
    *(
        (url, "m", SELF_HOSTED)
        for url in (
            "https://api.openai.com.example.com/v1",
            "http://eu.api.openai.com/v1",
            "https://lab.azure-api.net/openai/v1",
            "https://lab.eastus.inference.ml.azure.com/v1",
            "https://lab.services.ai.azure.com/api/projects/p/applications/a/protocols/openai",
            "https://lab.services.ai.azure.com/openai/../api/projects/p",
            "https://lab.services.ai.azure.com/openai/%2e%2e/api/projects/p",
            "https://abc.execute-api.us-east-1.amazonaws.com/v1",
            "https://bedrock-runtime.s3.amazonaws.com/v1",
            "https://bedrock-runtime.s3-us-west-2.amazonaws.com/v1",
            "https://bedrock-agentcore.us-east-1.amazonaws.com/v1",
            "https://lab-aiplatform.storage.googleapis.com/v1/publishers/google",
            f"{VERTEX}/endpoints/1234",
            f"{VERTEX}/reasoningEngines/1234/api",
            f"{VERTEX}/publishers/../endpoints/1234",
        )
    ),
    (BEDROCK, f"{ARN}:imported-model/abc", SELF_HOSTED),
    (BEDROCK, "arn:aws:sagemaker:us-west-2:123456789012:endpoint/mine", SELF_HOSTED),
    (f"{VERTEX}/endpoints/openapi", "projects/lab/locations/us-east5/endpoints/1234", SELF_HOSTED),
]


@pytest.mark.parametrize(
    ("base_url", "model", "label"), LABELS + [(p.base_url, "m", p.name) for p in PROVIDERS]
)
def test_a_row_names_a_provider_only_where_its_own_servers_answer(base_url, model, label):
    assert provider_name(Endpoint("chat", base_url, model)) == label


def test_stored_rows_get_their_labels(db):
    split = add_split("old", tasks=1)

    def stored(base_url, model, **fields):
        return add_run(split, "Run", [0.5], base_url=base_url, model=model, provider=SELF_HOSTED, **fields).pk

    expected = {stored(base_url, model): label for base_url, model, label in LABELS}
    expected[stored(BEDROCK, "m", relay=True)] = SELF_HOSTED
    expected[stored("https://api.openai.com/v1", "moved here on a resume")] = SELF_HOSTED
    import_module("leaderboard.migrations.0011_providers_and_reported_prices").name_providers(apps, None)
    assert dict(Submission.objects.values_list("id", "provider")) == expected
    assert Client().get("/api/v1/splits/old/leaderboard/?q=vertex").json()["count"] == 2


def test_a_labelled_run_cannot_move_to_a_customers_path_on_the_same_host(alice):
    run = alice.submit()
    alice.act(run, "pause")
    Submission.objects.update(provider="Vertex AI", base_url=f"{VERTEX}/endpoints/openapi", sealed_secrets="")
    refusal = alice.act(run, "resume", base_url=f"{VERTEX}/endpoints/1234", api_key="key")
    assert "labelled Vertex AI" in refusal.json()["detail"]
