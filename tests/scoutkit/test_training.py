"""Real optimiser steps of TRL's trainers, then `scout run` on what they save."""

import json
import math

import pytest

import scoutkit
from benchmark.runs.folder_log import FolderLog
from tests.support.training import (
    SMOLVLM,
    load,
    needs_the_extra,
    replies,
    said,
    save_small_model,
    true_positions,
)

pytestmark = [pytest.mark.train, needs_the_extra]
QUIET = {"use_cpu": True, "bf16": False, "logging_steps": 1, "save_strategy": "no", "report_to": "none"}


@pytest.fixture(scope="module")
def small_model(tmp_path_factory):
    return str(save_small_model(tmp_path_factory.mktemp("small")))


@pytest.fixture
def train_and_play(scout, tmp_path):
    def train(trainer, split):
        """Returns the trainer's log of each step."""
        eyes = next(trainer.model.model.connector.parameters())  # Only pictures can move these weights.
        before = eyes.detach().clone()
        trainer.train()
        assert not eyes.equal(before)
        steps = [entry for entry in trainer.state.log_history if "grad_norm" in entry]
        assert [0 < step["grad_norm"] < math.inf for step in steps] == [True] * trainer.args.max_steps
        trainer.save_model(tmp_path / "tuned")
        model = ["--api", "transformers", "--model", tmp_path / "tuned", "--extra-body", '{"max_tokens": 4}']
        scout("run", "--split", split, "--limit", 1, "--max-turns", 2, *model, "--out", tmp_path / "played")
        [episode] = (tmp_path / "played").glob("*/turns")
        assert [r.usage.output_tokens > 0 for r in FolderLog(episode.parent).receipts()] == [True, True]
        return steps

    return train


def sft(model, dataset, folder, **processing):
    from transformers import AutoProcessor
    from trl import SFTConfig, SFTTrainer

    settings = {"max_steps": 2, "per_device_train_batch_size": 1, "max_length": None}
    return SFTTrainer(
        model,
        processing_class=AutoProcessor.from_pretrained(model, **processing),
        train_dataset=dataset,
        args=SFTConfig(folder, assistant_only_loss=True, gradient_checkpointing=False, **settings, **QUIET),
    )


def taught(trainer, row):
    """The text that the loss is on."""
    labels = trainer.data_collator([row])["labels"][0]
    return trainer.processing_class.decode(labels[labels >= 0])


def test_smolvlm_is_fine_tuned_on_questions(teach, out, quiz, train_and_play, tmp_path):
    teach("--track", "vqa", "--count", 1, "--seed", "a")
    trainer = sft(SMOLVLM, (dataset := load(out)).select([0]), tmp_path, do_image_splitting=False)
    assert taught(trainer, dataset[0]).strip() == f"{said(replies(dataset[0])[0])}<end_of_utterance>"
    first, second = train_and_play(trainer, "quiz")
    assert second["loss"] < first["loss"]


@pytest.mark.parametrize("options", [[], ["--tools-in-text"]])
def test_a_whole_home_is_learnt_with_its_calls(teach, out, small_model, train_and_play, tmp_path, options):
    teach("--track", "mapping", "--level", "easy", "--count", 1, "--seed", "a", *options)
    trainer = sft(small_model, dataset := load(out), tmp_path)
    text = taught(trainer, dataset[0])
    assert text.count("<|im_end|>") == len(replies(dataset[0]))
    assert text.count('"capture_image"') == len(dataset[0]["images"]) - 1
    assert "<tool_response>" not in text
    first, second = train_and_play(trainer, "boxes")
    assert second["loss"] < first["loss"]


def steer(trainer, rollouts):
    """Random weights call no tool, so sampling is held to these calls. The model still reads each prompt."""
    tokenizer, generate = trainer.processing_class.tokenizer, trainer.model.generate
    turns = iter([*zip(*rollouts, strict=True), [None] * len(rollouts)] * trainer.args.max_steps)

    def written(call):
        text = f"<tool_call>\n{json.dumps(call)}\n</tool_call>" if call else "Done."
        return tokenizer.encode(f"{text}<|im_end|>", add_special_tokens=False)

    def steered(**inputs):
        wanted, start = list(map(written, next(turns))), inputs["input_ids"].shape[1]

        def allowed(row, ids):
            return [wanted[row][min(len(ids) - start, len(wanted[row]) - 1)]]

        return generate(**inputs, prefix_allowed_tokens_fn=allowed)

    trainer.model.generate = steered


def test_grpo_learns_from_pictures_and_the_reward(small_model, train_and_play, tmp_path):
    from trl import GRPOConfig, GRPOTrainer

    def call(name, **arguments):
        return {"name": name, "arguments": arguments}

    truth = true_positions(0)
    environment = scoutkit.grpo_environment("mapping", level="easy", image_size=64)
    rollouts = [[call("capture_image"), call("submit_positions", predictions=p)] for p in (truth[:1], [])]
    settings = {"max_steps": 2, "per_device_train_batch_size": 2, "num_generations": 2}
    trainer = GRPOTrainer(
        small_model,
        environment_factory=environment,
        train_dataset=environment.dataset([0]),
        args=GRPOConfig(tmp_path, max_completion_length=2_000, **settings, **QUIET),
    )
    steer(trainer, rollouts)
    for step in train_and_play(trainer, "boxes"):
        assert step["reward"] == pytest.approx(1 / len(truth) / 2, rel=0.02)
        assert (step["tools/call_frequency"], step["tools/failure_frequency"]) == (2, 0)
