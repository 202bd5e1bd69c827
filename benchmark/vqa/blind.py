"""A guesser that never looks: a logistic regression on a question's words, and on the frame's earlier ones.

The baseline's fit is stored, so that it starts at once and plays the same everywhere. `python -m
benchmark.vqa.blind_fitting` fits it again.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

import msgspec

from benchmark.vqa.frame import Question
from scenes.base.files import read_json
from scenes.blobs import Digest

FIT_FILE = Path(__file__).with_name("blind.json")
LABEL = re.compile(r"<(\d{1,3})>")
# What sets a question apart from others of its type: a region, or a manoeuvre's speed, action and time.
TOPIC = re.compile(r"(?:in our|from us is|speed is) ([a-z -]+?) (?:sector|\()|do ([A-Z_]+)|for (\d\.\d) s")
MOST_CHARACTERS, MOST_LABELS = 1_000, 4  # that are read of a text; an imported one may be of any length


class Fit(msgspec.Struct, frozen=True):
    generator_version: int
    weights: dict[str, float]  # by feature


@cache
def stored_fit() -> Fit:
    return read_json(FIT_FILE, Fit)


def guesses(questions: Iterable[Question], weights: Mapping[str, float]) -> Iterator[str]:
    """A letter for each of one frame's questions."""
    for options in features_of(questions):
        scores = {letter: sum(weights.get(name, 0) for name in names) for letter, names in options.items()}
        yield max(scores, key=scores.__getitem__)


def features_of(questions: Iterable[Question]) -> Iterator[dict[str, list[str]]]:
    """For each of one frame's questions, the features of each option, by letter.

    They come from what a player has been sent so far. That includes which questions share a picture.
    """
    memory = defaultdict[str, list[tuple[Digest, str]]](list)  # where each number has come up, and how
    for question in questions:
        stem = question.text[:MOST_CHARACTERS].partition("\n(")[0]
        topics = ["".join(groups) for groups in TOPIC.findall(stem)]
        subject, named = " ".join([question.type, *topics]), _labels(stem)
        options = {letter: text[:MOST_CHARACTERS] for letter, text in question.options.items()}
        listed = {letter: _labels(text) for letter, text in options.items()}
        offered = Counter(label for labels in listed.values() for label in labels)
        past = {
            label: [event + " elsewhere" * (picture != question.picture) for picture, event in memory[label]]
            for label in (*named, *offered)
        }
        features = {}
        for letter, text in options.items():
            words = LABEL.sub("#", text)
            names = [f"letter {letter} of {len(options)}", f"{subject}|{words}"]
            names += [f"{question.type}|{topic}|{words}" for topic in ("", *topics)]
            if listed[letter]:
                names += _of_a_list(subject, listed[letter], listed.values(), past)
            else:
                names += _of_words(f"{question.type}|{words}", named, past)
            features[letter] = names
        yield features
        roles = {label: f"in {count} options" for label, count in offered.items()}
        roles |= {label: f"named {place}" for place, label in enumerate(named) if label not in offered}
        for label, role in roles.items():
            memory[label] += [(question.picture, event) for event in (question.type, f"{subject} {role}")]


def _labels(text: str) -> list[str]:
    return LABEL.findall(text)[:MOST_LABELS]


def _of_words(option: str, named: list[str], past: Mapping[str, list[str]]) -> Iterator[str]:
    for place, label in enumerate(named):
        yield f"{option}|{place} seen {len(past[label]) // 2}"
        yield from (f"{option}|{place} {event}" for event in past[label])


def _of_a_list(
    subject: str, labels: list[str], lists: Iterable[list[str]], past: Mapping[str, list[str]]
) -> Iterator[str]:
    """A place in a list counts only where the lists are orders of the same numbers."""
    is_an_order = all(set(other) == set(labels) for other in lists)
    for place, label in enumerate(labels):
        slot = f"{subject}|{place if is_an_order else ''}"
        shared = sum(other[place] == label if is_an_order else label in other for other in lists)
        yield from (f"{slot}|shared {shared}", f"{slot}|seen {len(past[label]) // 2}")
        yield from (f"{slot}|{event}" for event in past[label])
