"""Accuracy, pooled over questions. A question with no reply is wrong, and a parse failure."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from benchmark.dialogue import Json
from benchmark.metavqa.parsing import parse_choice
from benchmark.scores.metrics import Metric, Ranking, Tally
from benchmark.track import Scorer
from benchmark.vqa.frame import Question, QuestionFrame
from benchmark.vqa.kinds import CATEGORIES, CATEGORY_OF, TEXT_ALONE

GROUP = "Right answers"
NEEDS_PICTURE = "needs_picture"
SUBSETS = {
    **{category: category.capitalize() for category in CATEGORIES},
    "sim": "Simulated",
    "real": "Real",
    NEEDS_PICTURE: "Needs the picture",
}
METRICS = (
    Metric("accuracy", "Accuracy", "correct", "questions", pooling="micro", group=GROUP),
    *(
        Metric(f"accuracy_{key}", label, f"{key}_correct", key, pooling="micro", worst=None, group=GROUP)
        for key, label in SUBSETS.items()
    ),
    Metric(
        "parse_failure_rate",
        "Parse failures",
        "unparsed",
        "questions",
        higher_is_better=False,
        pooling="micro",
        worst=1.0,
    ),
)
RANKING = Ranking(f"accuracy_{NEEDS_PICTURE}")


@dataclass(frozen=True, slots=True)
class Marked:
    question: Question
    reply: str | None  # None if it was never given
    choice: str | None

    @property
    def correct(self) -> bool:
        return self.choice == self.question.answer


def mark(frame: QuestionFrame, answer: Json | None) -> Iterator[Marked]:
    replies = answer["replies"] if answer else {}
    for question in frame.questions:
        reply = replies.get(question.id)
        yield Marked(question, reply, None if reply is None else parse_choice(reply, question.options))


def _tally(frame: QuestionFrame, answer: Json | None) -> Tally:
    sums = Counter[str]()
    for marked in mark(frame, answer):
        question = marked.question
        sums.update(questions=1, correct=marked.correct, unparsed=marked.choice is None)
        pictured = [] if question.type in TEXT_ALONE else [NEEDS_PICTURE]
        for subset in (CATEGORY_OF[question.type], question.domain, *pictured):
            sums.update({subset: 1, f"{subset}_correct": marked.correct})
    finished = answer is not None and len(answer["replies"]) == len(frame.questions)
    return Tally(finished, {key: int(sums[key]) for m in METRICS for key in (m.numerator, m.denominator)})


CHANGE = (
    "Stored replies were read again. Only the final answer now counts: reasoning is left out, a letter is "
    "found in any wrapper or language, and an option that a reply rejects is never taken for its choice."
)
SCORERS = {"strict": Scorer(version=2, tally=_tally, change=CHANGE)}
