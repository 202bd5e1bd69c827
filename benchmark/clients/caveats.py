"""The adjustments that bear on a score, and so are shown to every reader of a run."""

from collections.abc import Container
from typing import NamedTuple

INPUT_STOPPED_GROWING = "input_stopped_growing"
INPUT_NEVER_GREW = "input_never_grew"
DEFAULT_THINKING = "default_thinking"


class Caveat(NamedTuple):
    tag: str
    explanation: str


CAVEATS = {
    INPUT_STOPPED_GROWING: Caveat(
        "input stopped growing",
        "The endpoint's count of input tokens stopped growing while pictures were added, and the run's "
        "owner went on. The model may not have seen its earlier turns.",
    ),
    INPUT_NEVER_GREW: Caveat(
        "input never grew",
        "The endpoint's count of input tokens never grew while pictures were added. It may be an agent "
        "with a memory of its own, or a server that drops earlier turns.",
    ),
    DEFAULT_THINKING: Caveat(
        "default thinking",
        "This run's requests left thinking at the model's default, whatever its effort. Some Claude models "
        "then do not think, and others always do.",
    ),
}


def caveats_in(adjustments: Container[str]) -> list[str]:
    return [name for name in CAVEATS if name in adjustments]
