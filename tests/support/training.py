"""The `train` extra: the mark of tests that need it, and a model small enough to train in seconds."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmark.mapping.survey import to_task_frame
from scoutkit._tasks import EndlessTasks

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
needs_the_extra = pytest.mark.skipif(not find_spec("trl"), reason="needs `uv sync --inexact --extra train`")


def load(out):
    import datasets

    return datasets.load_dataset(str(out), cache_dir=out.with_name("cache"))["train"]


def said(message):
    return "".join(part.get("text", "") for part in message["content"])


def replies(row):
    return [message for message in row["messages"] if message["role"] == "assistant"]


def true_positions(seed):
    """The right answer for the easy home that `reset` gives for this seed."""
    room = EndlessTasks("mapping", "cpu", "easy").open(seed).task
    return [{"id": t.id, "xyz_m": to_task_frame(room, t.center_m).round(4).tolist()} for t in room.targets]


def save_small_model(folder):
    """SmolVLM's architecture and tokenizer with 3 million random weights, and Qwen3-VL's way with tools."""
    import torch
    import transformers
    import trl.chat_template_utils as templates

    config = transformers.AutoConfig.from_pretrained(SMOLVLM)
    small = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 1}
    config.text_config.update(
        small | {"num_key_value_heads": 1, "head_dim": 32, "max_position_embeddings": 1 << 17}
    )
    config.vision_config.update(small | {"image_size": 64})
    processor = transformers.AutoProcessor.from_pretrained(SMOLVLM, image_seq_len=1)
    processor.image_processor.do_image_splitting = False
    processor.image_processor.size = processor.image_processor.max_image_size = {"longest_edge": 64}
    template = Path(templates.__file__).with_name("chat_templates") / "qwen3_vl_training.jinja"
    processor.chat_template = template.read_text().replace(
        "<|vision_start|><|image_pad|><|vision_end|>", "<image>"
    )
    processor.tokenizer.response_template = templates.qwen3_template
    processor.tokenizer.eos_token, processor.tokenizer.pad_token = "<|im_end|>", "<|endoftext|>"
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_config(config, dtype="float32")
    ends = {
        "eos_token_id": processor.tokenizer.eos_token_id,
        "pad_token_id": processor.tokenizer.pad_token_id,
    }
    model.generation_config.update(**ends)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder
