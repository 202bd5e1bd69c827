"""From a frame's objects to its questions: which are asked, in what order, and under which numbers.

Each question has its own copy of the picture, numbered afresh. An object with a rare trait is asked about
again and again, so a number that kept its meaning would give answers away.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from benchmark.vqa.asking import ASKERS
from benchmark.vqa.asking.draft import OPTION_COUNT, Draft
from benchmark.vqa.asking.grounding import LABEL_COUNT
from benchmark.vqa.frame import Domain, Question
from benchmark.vqa.graph import BANDS, Node, band_in_words
from benchmark.vqa.kinds import GROUNDING, TEXT_ALONE, UNSCORED
from benchmark.vqa.lettering import Letterer
from scenes.blobs import Digest
from scenes.rooms.dice import Dice

Labels: TypeAlias = Mapping[int, int]
"""The number of each marked object, by its index among the nodes."""

Draw: TypeAlias = Callable[[str, Labels], Digest]
"""Marks the picture for a type of question. The objects that the question names come first."""


def pose_questions(
    nodes: Sequence[Node], name: str, domain: Domain, dice: Dice, draw: Draw
) -> list[Question]:
    """For up to `LABEL_COUNT` nodes. They come in a random order, with the free description last."""
    drafts = dice.shuffled((kind, draft) for kind, ask in ASKERS.items() for draft in ask(nodes, dice))
    all_labels = dict(enumerate(dice.shuffled(range(len(nodes)))))
    overview, letterer = draw(UNSCORED, all_labels), Letterer(dice)
    questions: list[Question] = []
    for kind, draft in sorted(drafts, key=lambda each: each[0] == UNSCORED):
        labels, picture = all_labels, overview
        if kind not in (*TEXT_ALONE, UNSCORED):
            # Unnamed objects are marked too, so that the reader has to find the number.
            marked = list(dict.fromkeys([*draft.named, *dice.shuffled(range(len(nodes)))]))
            labels = dict(enumerate(dice.shuffled(range(LABEL_COUNT if kind == GROUNDING else len(nodes)))))
            picture = draw(
                kind, {i: labels[i] for i in marked[: None if kind == GROUNDING else OPTION_COUNT]}
            )
        options, own_id = letterer.options(kind, draft), f"{name}_{len(questions):02d}"
        questions.append(_worded(own_id, kind, domain, draft, options, labels, picture))
    return questions


def _worded(
    name: str,
    kind: str,
    domain: Domain,
    draft: Draft,
    options: dict[str, str],
    labels: Labels,
    picture: Digest,
) -> Question:
    numbers = [labels.get(index) for index in range(LABEL_COUNT)]
    answer = next((letter for letter, option in options.items() if option == draft.answer), "")
    options = {letter: option.format(*numbers) for letter, option in options.items()}
    listed = "".join(
        f"\n({k}) {band_in_words(text) if text in BANDS else text}" for k, text in options.items()
    )
    text, why = draft.text.format(*numbers) + listed, draft.explanation.format(*numbers)
    return Question(name, kind, domain, text, options, answer, picture, why)
