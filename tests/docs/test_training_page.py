"""training.md from top to bottom, as a reader types it, with a small model and a few steps."""

import re
import sys

import pytest

from tests.docs.manual import FENCED, PAGES
from tests.docs.test_examples import reader, runnable  # noqa: F401
from tests.support.training import SMOLVLM, needs_the_extra, save_small_model

pytestmark = [pytest.mark.train, needs_the_extra]
PROGRAMS = {"sh": ["bash", "-eux", "-o", "pipefail"], "python": [sys.executable]}
SMALLER = {
    rf"{SMOLVLM}|Qwen/Qwen3-VL-2B-Instruct": "small",
    r"(max_steps|batch_size|num_generations)=\d+": r"\1=2",
    r"max_completion_length=[\d_]+": "max_completion_length=8",
    r'"max_tokens": \d+': '"max_tokens": 4',
    # Random weights never end a reply, so an endpoint plays the episodes that are exported.
    r"--api transformers(?= --model tuned --out runs/practice)": "--api chat --base-url URL",
    r"--min-score [\d.]+": "--min-score 0",
}


def test_the_page_leads_from_demonstrations_to_a_row_on_the_site(reader):  # noqa: F811
    save_small_model(reader.folder / "small")
    reader.environment |= {"HF_DATASETS_CACHE": str(reader.folder / "datasets")}
    for language, code in FENCED.findall(PAGES["training.md"].read_text()):
        for pattern, ours in SMALLER.items():
            code = re.sub(pattern, ours, code)
        reader.type(PROGRAMS[language], runnable(code) if language == "sh" else code, at_home=False)

    [run] = reader.service.http.get("/api/v1/submissions/").json()["results"][:1]
    run = reader.service.wait_for(run["id"], "done")
    assert (run["name"], run["trained_on_generators"]) == ("SmolVLM, tuned", "yes")
    weights = [(reader.folder / name / "model.safetensors").read_bytes() for name in ("small", "tuned")]
    assert weights[0] != weights[1]
    for made in ("runs/why/no_pictures/accuracy.json", "best/README.md", "reinforced/model.safetensors"):
        assert (reader.folder / made).exists()
