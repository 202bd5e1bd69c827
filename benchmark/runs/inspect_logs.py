"""A log of `inspect eval scoutkit/TRACK`, read as a run. Each sample's store holds its episode's files."""

import json
from functools import partial
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from benchmark.dialogue import Json
from benchmark.runs.settings import FILE_NAME
from benchmark.uploads.files import RunFiles
from benchmark.uploads.traced import LABELS_FILE
from scenes.base.errors import InputError

SUFFIX, STORE_KEY, REPEAT = ".eval", "scout_files", "repeat_"
# Inspect's settings that change what is asked or who answers. They cost a run its rank.
DEPARTURES = ("system_message", "fallback_models", "response_schema")
# Those that a run's row shows as `extra_body`. The rest only pace the requests, or may hold a key.
SHOWN = (
    *("max_tokens", "temperature", "top_p", "top_k", "seed", "stop_seqs", "frequency_penalty"),
    *("presence_penalty", "logit_bias", "best_of", "parallel_tool_calls", "verbosity"),
    *("reasoning_tokens", "reasoning_mode", "reasoning_history"),
)


def is_log(path: Path) -> bool:
    return path.suffix == SUFFIX and path.is_file()


def repeats_of(log: Path) -> list[Path]:
    """Several epochs are repeats, which are named as if the log were their folder."""
    epochs = _read(log, header_only=True).eval.config.epochs or 1
    return [log / f"{REPEAT}{number}" for number in range(1, epochs + 1) if epochs > 1]


def open_log(path: Path) -> RunFiles:
    """`path` is a log of one epoch, or one of `repeats_of` a log."""
    location = path if is_log(path) else path.parent
    runs = repeats_of(location) or [location]
    if path not in runs:
        raise InputError(f"{location} holds a run for each epoch. Name one, such as {runs[-1]}.")
    log = _read(location, exclude_fields={"events", "messages", "attachments"})
    texts: dict[str, str] = {}
    samples = [sample for sample in log.samples or () if sample.epoch == runs.index(path) + 1]
    for sample in samples:
        texts |= sample.store.get(STORE_KEY, {})
    if not texts:
        raise InputError(f"{location} holds no episode that Scout's own tasks and solver played.")
    if log.status != "success" or any(STORE_KEY not in sample.store for sample in samples):
        raise InputError(f"The evaluation in {location} is unfinished. Run `inspect eval-retry`.")
    config = log.eval.model_generate_config.merge(log.plan.config).model_dump(exclude_none=True)
    texts[FILE_NAME] = json.dumps(json.loads(texts[FILE_NAME]) | _settings(config, samples))
    if changed := [name for name in DEPARTURES if config.get(name)]:
        texts[LABELS_FILE] = json.dumps({"unranked": [f"It was played with Inspect's {', '.join(changed)}."]})
    return RunFiles({PurePosixPath("run", name): partial(str.encode, text) for name, text in texts.items()})


def _settings(config: Json, samples: list[Any]) -> Json:
    """What only the log as a whole knows."""
    return {
        "tasks": [str(sample.id) for sample in samples],
        "reasoning_effort": config.get("reasoning_effort") or config.get("effort") or "",
        "extra_body": {name: config[name] for name in SHOWN if name in config} | config.get("extra_body", {}),
    }


def _read(log: Path, **options: Any) -> Any:
    if not find_spec("inspect_ai"):
        raise InputError(
            f"{log} is a log of Inspect's, and reading it needs the `inspect` extra. In a clone of Scout, "
            'run `uv sync --inexact --extra inspect` or `pip install ".[inspect]"`.'
        )
    from inspect_ai.log import read_eval_log

    try:
        return read_eval_log(log, **options)
    except Exception as error:  # Its archive, its compression and its schema each have errors of their own.
        raise InputError(f"Inspect cannot read {log}: {error!s:.200}") from error
