"""One seed, one frame: its picture, what is visible in it, and its questions."""

from collections.abc import Mapping

import numpy as np

from benchmark.metavqa.marking import DEFAULT_MARKING, Marking
from benchmark.metavqa.marks import Region, find_regions, visible_ids
from benchmark.vqa.graph import Node
from benchmark.vqa.shots import Generated as Generated
from benchmark.vqa.shots import Shot, ask_about
from benchmark.vqa.staging import Moment, stage
from scenes.blobs import Blobs
from scenes.render import Renderer
from scenes.render.cpu.renderer import CpuRenderer
from scenes.rooms.dice import Dice
from scenes.traffic.drawing import Camera, draw_frame
from scenes.traffic.footprints import corners
from scenes.traffic.kinds import VEHICLES
from scenes.traffic.scenario import Body

CAMERA = Camera(1920, 1080, ahead_m=0.0, up_m=1.5)
CACHE_BYTES = 24 << 20
# Visible pixels, as a share of the rectangle around its 3D box. A whole car fills 0.7, and a person 0.25.
MIN_FILL_OF_A_CAR, MIN_FILL_OF_A_FIGURE = 0.45, 0.14


def frame_renderer(blobs: Blobs) -> Renderer:
    """The renderer that repeats bit for bit. No road is drawn twice, so a larger cache would only fill up."""
    return CpuRenderer(blobs, memory_cap_bytes=CACHE_BYTES)


def generate_frame(
    seed: bytes, name: str, renderer: Renderer, marking: Marking = DEFAULT_MARKING, *, place: int = 0
) -> Generated:
    dice = Dice(seed)
    return ask_about(shoot(dice, place, renderer), name, dice, marking)


def shoot(dice: Dice, place: int, renderer: Renderer) -> Shot:
    moment = stage(dice, place)
    view = draw_frame(renderer, moment.road, moment.bodies, moment.ego, CAMERA)
    regions = find_regions(view.ids)
    nodes = {each: Node.of(moment.bodies[each - 1], moment.ego) for each in _recognisable(moment, regions)}
    return Shot(view.rgb, view.ids, regions, nodes, "sim")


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
