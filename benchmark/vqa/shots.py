"""From one picture, drawn or photographed, to its questions and the marks that they need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from benchmark.metavqa.marking import Marking
from benchmark.metavqa.marks import WHITE, Ids, Mark, Region, draw_marks
from benchmark.vqa.asking import ASKERS
from benchmark.vqa.asking.draft import Draft
from benchmark.vqa.asking.grounding import LABEL_COUNT
from benchmark.vqa.frame import Domain, Question
from benchmark.vqa.graph import BANDS, Node, band_in_words
from benchmark.vqa.kinds import EXTREMES, UNSCORED
from benchmark.vqa.lettering import lettered
from scenes.blobs import Digest, digest_of
from scenes.render.pictures import to_jpeg
from scenes.rooms.dice import Dice

MAX_WIDTH_PX = 1920
WHOLE_SCENE = {"describe_sector", "describe_distance", UNSCORED, *(f"identify_{name}" for name in EXTREMES)}


@dataclass(frozen=True)
class Shot:
    """A picture with no marks yet."""

    rgb: NDArray[np.uint8]
    ids: Ids  # which object each pixel shows
    regions: Mapping[int, Region]
    nodes: Mapping[int, Node]  # the objects that may be asked about, by id
    domain: Domain


@dataclass(frozen=True)
class Generated:
    questions: list[Question]  # with the free description, which is never scored
    pictures: dict[Digest, bytes]


def ask_about(shot: Shot, name: str, dice: Dice, marking: Marking) -> Generated:
    """The marking changes the pictures alone, so that runs on two markings compare question by question."""
    object_ids = list(shot.nodes)[:LABEL_COUNT]
    nodes = [shot.nodes[object_id] for object_id in object_ids]
    drafts = [(kind, draft) for kind, ask in ASKERS.items() for draft in ask(nodes, dice)]
    named = {i for kind, draft in drafts if kind not in {*WHOLE_SCENE, "grounding"} for i in draft.named}
    all_labels, named_labels = _numbered(range(len(nodes)), dice), _numbered(sorted(named), dice)
    pictures: dict[Digest, bytes] = {}

    def picture(marks: Sequence[Mark], marking: Marking = marking) -> Digest:
        jpeg = to_jpeg(draw_marks(shot.rgb, shot.ids, shot.regions, marks, marking), size_px=MAX_WIDTH_PX)
        pictures[digest := digest_of(jpeg)] = jpeg
        return digest

    whole, partial = (
        picture([Mark(object_ids[i], label) for i, label in labels.items()])
        for labels in (all_labels, named_labels)
    )
    questions: list[Question] = []
    for (kind, draft), options in zip(drafts, lettered([draft for _, draft in drafts], dice), strict=True):
        labels, digest = (all_labels, whole) if kind in WHOLE_SCENE else (named_labels, partial)
        if kind == "grounding":
            labels = _numbered(range(LABEL_COUNT), dice)
            marks = [Mark(each, labels[i], i in draft.named, WHITE) for i, each in enumerate(object_ids)]
            digest = picture(marks, replace(marking, mark_style="box"))  # Its words name a box.
        questions.append(
            _worded(f"{name}_{len(questions):02d}", kind, draft, options, labels, digest, shot.domain)
        )
    return Generated(questions, pictures)


def _numbered(indices: Sequence[int], dice: Dice) -> dict[int, int]:
    return {index: label for label, index in enumerate(dice.shuffled(indices))}


def _worded(
    name: str,
    kind: str,
    draft: Draft,
    options: dict[str, str],
    labels: Mapping[int, int],
    picture: Digest,
    domain: Domain,
) -> Question:
    numbers = [labels.get(index) for index in range(LABEL_COUNT)]
    answer = next((letter for letter, option in options.items() if option == draft.answer), "")
    options = {letter: option.format(*numbers) for letter, option in options.items()}
    listed = "".join(
        f"\n({k}) {band_in_words(text) if text in BANDS else text}" for k, text in options.items()
    )
    text, why = draft.text.format(*numbers) + listed, draft.explanation.format(*numbers)
    return Question(name, kind, domain, text, options, answer, picture, why)
