"""From one picture, drawn or photographed, to its questions and the marks that they need."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from benchmark.metavqa.marking import Marking
from benchmark.metavqa.marks import WHITE, Ids, Mark, Region, draw_marks
from benchmark.vqa.asking.grounding import LABEL_COUNT
from benchmark.vqa.frame import Domain, Question
from benchmark.vqa.graph import Node
from benchmark.vqa.kinds import GROUNDING
from benchmark.vqa.posing import Labels, pose_questions
from scenes.blobs import Digest, digest_of
from scenes.render.pictures import to_jpeg
from scenes.rooms.dice import Dice

MAX_WIDTH_PX = 1920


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
    pictures: dict[Digest, bytes] = {}

    def draw(kind: str, labels: Labels) -> Digest:
        marks, style = [Mark(object_ids[i], label) for i, label in labels.items()], marking
        if kind == GROUNDING:
            marks = [Mark(mark.object_id, mark.label, mark is marks[0], WHITE) for mark in marks]
            style = replace(marking, mark_style="box")  # Its words name a box.
        elif kind == "identify_color" and marking.mark_style == "mask":
            style = replace(marking, mark_style="contour")  # A mask would tint the answer.
        jpeg = to_jpeg(draw_marks(shot.rgb, shot.ids, shot.regions, marks, style), size_px=MAX_WIDTH_PX)
        pictures[digest := digest_of(jpeg)] = jpeg
        return digest

    nodes = [shot.nodes[object_id] for object_id in object_ids]
    return Generated(pose_questions(nodes, name, shot.domain, dice, draw), pictures)
