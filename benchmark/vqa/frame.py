"""A task: the questions about one frame, with their answer key."""

from typing import Literal, TypeAlias

import msgspec

from benchmark.metavqa.marking import Marking
from scenes.blobs import Digest

Domain: TypeAlias = Literal["sim", "real", "unknown"]
MAX_QUESTIONS = 100  # in a frame


class Question(msgspec.Struct, frozen=True):
    id: str  # unique in its split; a response file is keyed by it
    type: str
    domain: Domain
    text: str  # as it is sent, with the options in it
    options: dict[str, str]  # by letter
    answer: str  # a letter
    picture: Digest  # of a JPEG, with the marks on it
    explanation: str = ""


class QuestionFrame(msgspec.Struct, frozen=True):
    questions: list[Question]
    marking: Marking | msgspec.UnsetType = msgspec.UNSET  # where Scout drew marks other than its usual ones
    format: int = 1

    @property
    def pictures(self) -> list[Digest]:
        return list(dict.fromkeys(question.picture for question in self.questions))
