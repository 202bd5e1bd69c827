"""Players that never look at the picture."""

import re
from collections import Counter
from collections.abc import Callable

from benchmark.track import Baseline, Script
from benchmark.vqa.blind import guesses, stored_fit
from benchmark.vqa.frame import Question, QuestionFrame
from scenes.render import Renderer
from scenes.rooms.dice import Dice

# What a forward camera cannot show, by the type of question that offers it.
OUT_OF_VIEW = {
    "identify_distance": re.compile(r"very close", re.IGNORECASE),
    "identify_position": re.compile(r"(?!.*front)"),
}
MANOEUVRE = re.compile(r"\b(very fast|slow|moderate|fast) ?\(.*?\b([A-Z_]{5,})\b.*?\b(\d\.\d) second")


def _baseline(title: str, choose: Callable[[Question, Dice], str]) -> Baseline[QuestionFrame]:
    def script(frame: QuestionFrame, renderer: Renderer) -> Script:
        for question in frame.questions:
            yield choose(question, Dice(f"{title} {question.id} {question.picture}".encode()))

    return Baseline(title, script, looks=False)


def _from_the_text(question: Question, dice: Dice) -> str:
    """Works out where a manoeuvre ends from the text, and otherwise guesses among the possible options."""
    letters, impossible = list(question.options), OUT_OF_VIEW.get(question.type)
    if impossible:
        return dice.choice([k for k in letters if not impossible.match(question.options[k])] or letters)
    outcome = _outcome(question)
    return dice.choice([k for k in letters if question.options[k].lower() == outcome] or letters)


def _outcome(question: Question) -> str | None:
    from benchmark.vqa.asking.embodied import end_band, end_side  # slow to load, and seldom needed
    from benchmark.vqa.manoeuvres import MANOEUVRES

    judge = {"embodied_distance": end_band, "embodied_sideness": end_side}.get(question.type)
    if judge and (stated := MANOEUVRE.search(question.text[:1_000])):
        for move in MANOEUVRES:
            if (move.speed.name, move.action.name, f"{move.seconds:.1f}") == stated.groups():
                outcomes = Counter(filter(None, map(judge, move.ends)))
                return max(outcomes, key=outcomes.__getitem__, default=None)
    return None


def _blind(frame: QuestionFrame, renderer: Renderer) -> Script:
    for letter in guesses(frame.questions, stored_fit().weights):  # noqa: UP028 (It is sent each prompt.)
        yield letter


BASELINES = {
    "random": _baseline("Random", lambda question, dice: dice.choice(list(question.options))),
    "always-a": _baseline("Always A", lambda question, dice: "A"),
    "text-only": _baseline("Text only", _from_the_text),
    "blind": Baseline("Blind guesses", _blind, looks=False),
}
