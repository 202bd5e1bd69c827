"""What `scenes check` says of a split of questions."""

from collections import Counter, defaultdict

from benchmark.findings import Finding
from benchmark.vqa.frame import QuestionFrame
from benchmark.vqa.kinds import SCORED_TYPES

MAX_LETTER_GAIN = 0.03


class QuestionInspection:
    def __init__(self) -> None:
        self._types, self._right, self._chance = (
            Counter[str](),
            Counter[str](),
            defaultdict[str, float](float),
        )
        self._faults: list[str] = []

    def examine(self, task: QuestionFrame) -> None:
        for question in task.questions:
            self._types[question.type] += 1
            self._right[question.answer] += 1
            for letter in question.options:
                self._chance[letter] += 1 / len(question.options)
            if len(set(question.options.values())) < len(question.options):
                self._faults.append(f"Question {question.id} offers one option twice")

    def findings(self) -> list[Finding]:
        total = self._types.total()
        gains = {letter: (self._right[letter] - by_luck) / total for letter, by_luck in self._chance.items()}
        widest = max(map(abs, gains.values()))
        letters = f"Always giving one letter scores within {100 * widest:.1f} points of chance."
        types = (
            f"There are {total:,} questions, of {len(self._types)} of the {len(SCORED_TYPES)} scored types."
        )
        options = f"{len(self._faults)} questions offer one option twice."
        return [
            Finding("letters", widest <= MAX_LETTER_GAIN, letters, figures=gains),
            Finding("options", not self._faults, options, self._faults, of_one_task=True),
            Finding("types", None, types, figures=dict(self._types)),
        ]
