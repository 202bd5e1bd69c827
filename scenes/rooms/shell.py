"""The stage, which is only floors, walls, trim and ceilings, and its lights."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from scenes.camera import Vector
from scenes.geometry.lighting import Lighting, PointLight, Sun
from scenes.geometry.shapes import Material, Surface
from scenes.rooms import finishes, shapes
from scenes.rooms.block import Block
from scenes.rooms.dice import Dice
from scenes.rooms.kinds import RoomKind
from scenes.rooms.layout import SKIRTING_DEPTH_M, RoomLayout
from scenes.rooms.model import FACE_UP, FORWARD, SIDES, Parts
from scenes.rooms.plan import DOORWAY_HEIGHT_M, PARTITION_M

_CASING_M = 0.08


def build_stage(layouts: Sequence[RoomLayout], kinds: Sequence[RoomKind], dice: Dice) -> list[Surface]:
    """Each face is drawn from inside only, so a camera that strays out of the home still sees into it."""
    parts, trim = Parts(), dice.choice((finishes.WHITE, finishes.WHITE, finishes.wood(dice)))
    for layout, kind in zip(layouts, kinds, strict=True):
        space = layout.space
        # Floors and ceilings reach to the middle of the walls, where they meet those of the next room.
        level = shapes.face(space.size_m[0] + PARTITION_M, space.size_m[1] + PARTITION_M)
        parts.add(dice.choice(kind.floors)(dice), level, space.base_m, (*FACE_UP[:2], space.yaw_deg))
        parts.add(finishes.WHITE, level, (*space.base_m[:2], space.top_m), (*FORWARD[:2], space.yaw_deg))
        main, accent = (dice.choice(kind.walls)(dice) for _ in range(2))
        finished = dice.shuffled([main, main, main, accent if dice.chance(0.5) else main])
        for wall, finish in zip(layout.walls, finished, strict=True):
            _build_wall(parts, wall, layout.doorways, finish, trim)
    for gap in layouts[0].doorways:
        _case_doorway(parts, gap, trim)
    return parts.surfaces()


def _build_wall(
    parts: Parts, wall: Block, doorways: Sequence[Block], finish: Material, trim: Material
) -> None:
    """Panels that meet corner to corner, so that no crack shows. Every second column is a doorway."""
    length_m, _, height_m = wall.size_m
    turn, edges_m = (0, 0, wall.yaw_deg), [-length_m / 2, length_m / 2]
    for gap in doorways:
        along_m, behind_m, _ = wall.to_own(np.array(gap.base_m)).tolist()
        if abs(behind_m) < PARTITION_M:
            edges_m += [along_m + side * gap.size_m[0] / 2 for side in SIDES]
    for column, (left_m, right_m) in enumerate(pairwise(sorted(edges_m))):
        width_m, middle_m, is_doorway = right_m - left_m, (left_m + right_m) / 2, column % 2 == 1
        for low_m, high_m in [(0, DOORWAY_HEIGHT_M), (DOORWAY_HEIGHT_M, height_m + 0.01)][is_doorway:]:
            face = shapes.face(width_m, high_m - low_m)
            face = replace(face, uvs=face.uvs + np.array([left_m, -high_m], np.float32))
            parts.add(finish, face, _at(wall, middle_m, (low_m + high_m) / 2), turn)
        if not is_doorway:
            parts.box(trim, (width_m, 2 * SKIRTING_DEPTH_M, 0.09), _at(wall, middle_m, 0), turn)


def _case_doorway(parts: Parts, gap: Block, trim: Material) -> None:
    """The casing wraps the edges of both walls, and a sill covers the join in the floor."""
    width_m, depth_m, turn = gap.size_m[0], PARTITION_M + 0.03, (0, 0, gap.yaw_deg)
    clear_m = DOORWAY_HEIGHT_M - 0.01
    for side in SIDES:
        post_m = _at(gap, side * (width_m / 2 + _CASING_M / 2 - 0.01), 0)
        parts.box(trim, (_CASING_M, depth_m, clear_m), post_m, turn)
    parts.box(trim, (width_m + 2 * _CASING_M - 0.02, depth_m, _CASING_M), _at(gap, 0, clear_m), turn)
    parts.box(finishes.shaded(trim, 0.6), (width_m, PARTITION_M, 0.008), gap.base_m, turn)


def _at(wall: Block, along_m: float, height_m: float) -> Vector:
    return wall.neighbour((along_m, 0, height_m), wall.size_m).base_m


def light(spaces: Sequence[Block], dice: Dice) -> Lighting:
    """With no shadows, suns shine through the walls and give every direction its own brightness."""
    warmth, strength = dice.uniform(0, 0.12), dice.uniform(0.88, 1.12)

    def color(brightness: float) -> Vector:
        return (
            strength * brightness,
            strength * brightness * (1 - warmth),
            strength * brightness * (1 - 2 * warmth),
        )

    def lamp(space: Block) -> PointLight:
        x_m, y_m, _ = space.base_m
        return PointLight((x_m + dice.within(0.4), y_m + dice.within(0.4), space.top_m - 0.9), color(1.1))

    east, north = dice.choice(SIDES), dice.choice(SIDES)
    return Lighting(
        points=tuple(map(lamp, spaces)),
        suns=(
            Sun((0.62 * east, 0.3 * north, -0.72), color(1.9)),
            Sun((-0.42 * east, -0.85 * north, 0.32), color(1.35)),
        ),
    )
