"""`scout run --api transformers`. The tests that are marked `vision` play the real SmolVLM-256M."""

import json
from functools import partial

import pytest

from benchmark.clients.stopper import Stopper
from benchmark.faults import StoppedError
from benchmark.runs.folder_log import FolderLog
from benchmark.vision.chat_model import ChatModel
from tests.support.traffic import add_short_split
from tests.support.vision import needs_the_extra

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
QUICK = {"max_tokens": 8, "mm_processor_kwargs": {"do_image_splitting": False}}
TAGGED_CALLS = {
    "start_anchor": "Assistant:",
    "fields": {
        "content": {"close": "<end_of_utterance>"},
        "tool_calls": {
            "open": "<call>",
            "close": "</call>",
            "repeats": True,
            "content": "json",
            "transform": {"type": "function", "function": "{content}"},
        },
    },
}


def real(test):
    return pytest.mark.vision(pytest.mark.timeout(1800)(needs_the_extra(test)))


@pytest.fixture
def local(scout, tmp_path):
    return partial(scout, "run", "--api", "transformers", "--out", tmp_path / "run")


@pytest.fixture(scope="module")
def model():
    return ChatModel(MODEL, QUICK)


@pytest.fixture
def play(local, model, monkeypatch):
    monkeypatch.setattr("scout_site.cli.playing.local_model_from", lambda **options: model)
    return partial(local, "--model", MODEL, "--json")


def write(model, monkeypatch, *replies):
    """SmolVLM is too small to call a tool, so these are its words. Returns the prompts that it is given."""
    import torch

    tokenizer, prompts = model._processor.tokenizer, []

    def generate(*, input_ids, **settings):
        prompts.append(tokenizer.decode(input_ids[0]))
        words = tokenizer(replies[len(prompts) - 1], add_special_tokens=False, return_tensors="pt")
        return torch.cat([input_ids, words.input_ids], dim=1)

    monkeypatch.setattr(model._model, "generate", generate)
    return prompts


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ([], 2, "Give --model"),
        (["--model", "m", "--base-url", "http://localhost"], 2, "--base-url does not go with"),
        (["--model", "m", "--max-cost-usd", 1], 2, "--max-cost-usd does not go with"),
        (["--model", "m", "--extra-body", '{"temprature": 0}'], 1, "unknown field `temprature`"),
        (["--model", "m"], 1, "--extra vision"),
    ],
)
def test_what_cannot_be_played_is_refused_by_name(local, tmp_path, monkeypatch, options, status, words):
    monkeypatch.setattr("benchmark.vision.loading.PACKAGES", ["not_installed"])
    assert words in local("--split", "boxes", *options, status=status).stderr
    assert not (tmp_path / "run").exists()


@real
def test_a_folder_without_a_model_is_refused(local, tmp_path):
    assert f"Cannot load '{tmp_path}'" in local("--split", "boxes", "--model", tmp_path, status=1).stderr


@real
@pytest.mark.parametrize("track", ["mapping", "vqa", "driving"])
def test_it_plays_each_track_into_a_folder_that_scores(local, scout, split_store, quiz, tmp_path, track):
    add_short_split(split_store, "short")
    manifest = split_store.manifest({"mapping": "boxes", "vqa": "quiz", "driving": "short"}[track])
    task = next(iter(manifest.tasks))
    options = ["--split", manifest.slug, "--tasks", task, "--max-turns", 2, "--extra-body", json.dumps(QUICK)]
    printed = local("--model", MODEL, *options, "--json").stdout
    receipts = list(FolderLog(tmp_path / "run" / task).receipts())
    assert len(receipts) == 2
    for receipt in receipts:
        assert json.loads(receipt.body)["choices"][0]["message"]["content"]
        assert receipt.usage.input_tokens > 64  # A picture takes 64.
        assert (receipt.model, receipt.usage.output_tokens <= 8) == (MODEL, True)
    assert json.loads(scout("score", tmp_path / "run", "--json").stdout) == json.loads(printed)


@real
@pytest.mark.parametrize(("tag", "template"), [("tool_call", None), ("call", TAGGED_CALLS)])
def test_its_calls_are_run_and_it_is_shown_their_results(play, model, monkeypatch, tag, template):
    monkeypatch.setattr(model._processor.tokenizer, "response_template", template, raising=False)
    submit = {"predictions": [{"id": "sofa-0", "xyz_m": [3, 0, -0.5]}]}
    calls = [("capture_image", {}), ("submit_positions", submit), ("finish_mapping", {})]
    replies = [f"<{tag}>{json.dumps({'name': name, 'arguments': given})}</{tag}>" for name, given in calls]
    prompts = write(model, monkeypatch, *replies)
    scores = json.loads(play("--split", "boxes", "--tasks", "box_room_0").stdout)
    assert scores["finished_only"]["macro"]["all_mean_iou"] == pytest.approx(0.25)
    assert [prompt.count("<image>") for prompt in prompts] == [64, 128, 128]
    assert '"accepted":1' in prompts[2]
    assert ("<tools>" in prompts[0]) == (template is None)


@real
def test_a_full_context_ends_the_episode(play, model, monkeypatch):
    write(model, monkeypatch, "word " * 8_000)
    assert "context overflow after 1 replies" in play("--split", "boxes", "--tasks", "box_room_0").stderr


@real
def test_an_abort_cuts_a_reply_short_and_nothing_of_it_is_kept(model):
    stopper, passes = Stopper(), []
    with (
        model._model.register_forward_hook(lambda *_: passes.append(stopper.abort())),
        pytest.raises(StoppedError),
    ):
        model.answer({"messages": [{"role": "user", "content": "Count to fifty."}]}, stopper)
    assert len(passes) == 1
