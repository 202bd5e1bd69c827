"""One seed, one frame: its picture, what is visible in it, its questions, and the marks that they need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from benchmark.metavqa.marks import WHITE, Mark, Region, draw_marks, find_regions, visible_ids
from benchmark.vqa.asking import ASKERS
from benchmark.vqa.asking.draft import Draft
from benchmark.vqa.asking.grounding import LABEL_COUNT
from benchmark.vqa.frame import Question
from benchmark.vqa.graph import BANDS, Node, band_in_words
from benchmark.vqa.kinds import EXTREMES, UNSCORED
from benchmark.vqa.lettering import lettered
from benchmark.vqa.staging import Moment, stage
from scenes.blobs import Blobs, Digest, digest_of
from scenes.render import Renderer
from scenes.render.cpu.renderer import CpuRenderer
from scenes.render.pictures import to_jpeg
from scenes.rooms.dice import Dice
from scenes.traffic.drawing import Camera, draw_frame
from scenes.traffic.footprints import corners
from scenes.traffic.kinds import VEHICLES
from scenes.traffic.scenario import Body

CAMERA = Camera(1920, 1080, ahead_m=0.0, up_m=1.5)
CACHE_BYTES = 24 << 20
WHOLE_SCENE = {"describe_sector", "describe_distance", UNSCORED, *(f"identify_{name}" for name in EXTREMES)}
# Visible pixels, as a share of the rectangle around its 3D box. A whole car fills 0.7, and a person 0.25.
MIN_FILL_OF_A_CAR, MIN_FILL_OF_A_FIGURE = 0.45, 0.14


@dataclass(frozen=True)
class Generated:
    questions: list[Question]  # with the free description, which is never scored
    pictures: dict[Digest, bytes]


def frame_renderer(blobs: Blobs) -> Renderer:
    """The renderer that repeats bit for bit. No road is drawn twice, so a larger cache would only fill up."""
    return CpuRenderer(blobs, memory_cap_bytes=CACHE_BYTES)


def generate_frame(seed: bytes, name: str, renderer: Renderer) -> Generated:
    dice = Dice(seed)
    moment = stage(dice)
    view = draw_frame(renderer, moment.road, moment.bodies, moment.ego, CAMERA)
    regions = find_regions(view.ids)
    object_ids = _recognisable(moment, regions)[:LABEL_COUNT]
    nodes = [Node.of(moment.bodies[object_id - 1], moment.ego) for object_id in object_ids]
    drafts = [(kind, draft) for kind, ask in ASKERS.items() for draft in ask(nodes, dice)]
    named = {i for kind, draft in drafts if kind not in {*WHOLE_SCENE, "grounding"} for i in draft.named}
    all_labels, named_labels = _numbered(range(len(nodes)), dice), _numbered(sorted(named), dice)
    pictures: dict[Digest, bytes] = {}

    def picture(marks: Sequence[Mark]) -> Digest:
        jpeg = to_jpeg(draw_marks(view.rgb, view.ids, regions, marks), size_px=CAMERA.width)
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
            digest = picture(marks)
        questions.append(_worded(f"{name}_{len(questions):02d}", kind, draft, options, labels, digest))
    return Generated(questions, pictures)


def _recognisable(moment: Moment, regions: Mapping[int, Region]) -> list[int]:
    """The objects that MetaVQA would mark, less any that is mostly hidden or out of the picture."""
    return [
        object_id
        for object_id in visible_ids(regions, moment.bodies, moment.ego)
        if _shows_enough(moment.bodies[object_id - 1], moment.ego, regions[object_id])
    ]


def _shows_enough(body: Body, ego: Body, region: Region) -> bool:
    ground = corners(Node.of(body, ego).footprint) - (CAMERA.ahead_m, 0)
    box = np.array([(x, y, z - CAMERA.up_m) for x, y in ground for z in (0, body.size_m[2])])
    whole = np.ptp(CAMERA.lens.project(box), axis=0).prod()  # NaN if it reaches behind the camera
    is_car = body.kind in VEHICLES and body.kind != "motorcycle"
    return bool(region.pixels >= whole * (MIN_FILL_OF_A_CAR if is_car else MIN_FILL_OF_A_FIGURE))


def _numbered(indices: Sequence[int], dice: Dice) -> dict[int, int]:
    return {index: label for label, index in enumerate(dice.shuffled(indices))}


def _worded(
    name: str, kind: str, draft: Draft, options: dict[str, str], labels: Mapping[int, int], picture: Digest
) -> Question:
    numbers = [labels.get(index) for index in range(LABEL_COUNT)]
    answer = next((letter for letter, option in options.items() if option == draft.answer), "")
    options = {letter: option.format(*numbers) for letter, option in options.items()}
    listed = "".join(
        f"\n({k}) {band_in_words(text) if text in BANDS else text}" for k, text in options.items()
    )
    text, why = draft.text.format(*numbers) + listed, draft.explanation.format(*numbers)
    return Question(name, kind, "sim", text, options, answer, picture, why)
