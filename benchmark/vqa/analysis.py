"""Accuracy by type of question, and which letters a model gives."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from benchmark.analysis import MIN_HIDDEN_TASKS, Played
from benchmark.dialogue import Json
from benchmark.vqa.frame import QuestionFrame
from benchmark.vqa.kinds import CATEGORY_OF, SCORED_TYPES, TEXT_ALONE, TITLE_OF
from benchmark.vqa.scoring import mark

UNPARSED = "none"
MANY_UNPARSED = 0.25


class VqaNote(NamedTuple):
    """One question."""

    type: str
    domain: str
    option_count: int
    choice: str
    answer: str


class VqaAnalyst:
    tool_kinds: Mapping[str, str] = {}

    def examine(self, played: Played[QuestionFrame]) -> list[VqaNote]:
        return notes_on(played.task, played.answer)

    def row(self, note: list[VqaNote]) -> Json:
        unparsed = sum(each.choice == UNPARSED for each in note)
        tags = ["unparsed replies"] if unparsed >= MANY_UNPARSED * len(note) else []
        wrong = [number for number, each in enumerate(note) if each.choice != each.answer]
        return {**_counts(note), "wrong_at": wrong, "unparsed": unparsed, "tags": tags}

    def objects(self, task: QuestionFrame, answer: Json | None) -> list[Json]:
        return [
            {
                "id": question.id,
                "turn": turn,
                "type": question.type,
                "category": CATEGORY_OF[question.type],
                "domain": question.domain,
                "needs_picture": question.type not in TEXT_ALONE,
                "options": len(question.options),
                "answer": question.answer,
                "choice": marked.choice,
                "correct": marked.correct,
                "question": question.text,
                "reply": marked.reply,
            }
            for turn, marked in enumerate(mark(task, answer), start=1)
            for question in [marked.question]
        ]

    def summarize(self, notes: Sequence[list[VqaNote]], *, hidden: bool) -> Json | None:
        if hidden and len(notes) < MIN_HIDDEN_TASKS:
            return None
        questions = [each for frame in notes for each in frame]
        shown = _types_to_show(notes) if hidden else SCORED_TYPES
        given, right = Counter(each.choice for each in questions), Counter(each.answer for each in questions)
        pictured = [each for each in questions if each.type not in TEXT_ALONE]
        return {
            **_counts(questions),
            "chance_needs_picture": _counts(pictured)["chance"] if pictured else None,
            "by_type": [row for row in by_type(questions) if row["type"] in shown],
            "letters": [
                {"letter": letter, "given": given[letter], "right": right[letter]}
                for letter in sorted(given | right)
            ],
        }


def notes_on(frame: QuestionFrame, answer: Json | None) -> list[VqaNote]:
    return [
        VqaNote(q.type, q.domain, len(q.options), marked.choice or UNPARSED, q.answer)
        for marked in mark(frame, answer)
        for q in [marked.question]
    ]


def by_type(questions: Sequence[VqaNote]) -> list[Json]:
    """A type with no questions has no row."""
    groups: dict[str, list[VqaNote]] = {name: [] for name in SCORED_TYPES}
    for each in questions:
        groups[each.type].append(each)
    return [
        {"type": t, "title": TITLE_OF[t], "category": CATEGORY_OF[t], **_counts(group)}
        for t, group in groups.items()
        if group
    ]


def _counts(questions: Sequence[VqaNote]) -> Json:
    correct = sum(each.choice == each.answer for each in questions)
    return {
        "questions": len(questions),
        "correct": correct,
        "wrong": len(questions) - correct,
        "accuracy": correct / len(questions),
        "chance": sum(1 / each.option_count for each in questions) / len(questions),
    }


def _types_to_show(notes: Sequence[list[VqaNote]]) -> Sequence[str]:
    """A category's total less its shown types gives its other types, so those must span enough frames too."""
    frames = {
        t: {i for i, frame in enumerate(notes) if any(q.type == t for q in frame)} for t in SCORED_TYPES
    }
    shown = []
    for category in set(CATEGORY_OF.values()):
        rarest_first = sorted(
            (t for t in SCORED_TYPES if CATEGORY_OF[t] == category and frames[t]),
            key=lambda t: len(frames[t]),
        )
        withheld: set[int] = set()
        for name in rarest_first:
            if len(frames[name]) < MIN_HIDDEN_TASKS or 0 < len(withheld) < MIN_HIDDEN_TASKS:
                withheld |= frames[name]
            else:
                shown.append(name)
    return shown
