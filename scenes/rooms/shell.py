"""The stage, which is only floors, walls, trim and ceilings, and its lights."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter

import numpy as np

from scenes.camera import Vector
from scenes.geometry.lighting import Lighting, PointLight, Sun
from scenes.geometry.shapes import Material, Surface
from scenes.rooms import finishes, shapes
from scenes.rooms.block import Block
from scenes.rooms.dice import Dice
from scenes.rooms.homes import Home
from scenes.rooms.layout import SKIRTING_DEPTH_M, RoomLayout
from scenes.rooms.model import FACE_UP, FORWARD, SIDES, Parts
from scenes.rooms.plan import DOORWAY_HEIGHT_M, PARTITION_M, walls_of

_CASING_M = 0.08


def build_stage(home: Home, layouts: Sequence[RoomLayout], dice: Dice) -> list[Surface]:
    """Each face is drawn from inside only, so a camera that strays out of the home still sees into it."""
    parts, trim = Parts(), dice.choice((finishes.WHITE, finishes.WHITE, finishes.wood(dice)))
    schemes = [(dice.choice(a.kind.floors)(dice), dice.choice(a.kind.walls)(dice)) for a in home.areas]
    for area, layout in zip(home.areas, layouts, strict=True):
        (floor, main), space = schemes[area.room], layout.space
        # Floors and ceilings reach to the middle of the walls, where they meet those of the next space.
        width_m, depth_m = (side_m + PARTITION_M for side_m in space.extents_m[:2])
        corner_m = np.array([space.base_m[0] - width_m / 2, -space.base_m[1] - depth_m / 2], np.float32)
        level = shapes.face(width_m, depth_m)
        parts.add(floor, replace(level, uvs=level.uvs + corner_m), space.base_m, FACE_UP)
        parts.add(finishes.WHITE, level, (*space.base_m[:2], space.top_m), FORWARD)
        accent = dice.choice(area.kind.walls)(dice) if len(layout.openings) < 2 and dice.chance(0.5) else main
        for wall in layout.walls:
            gaps = [opening.gap for opening in layout.openings if _is_in(wall, opening.gap)]
            _build_wall(parts, wall, gaps, accent if wall is layout.walls[0] else main, trim)
        if layout.way_in and layout.way_in.is_doorway:
            _case_doorway(parts, layout.way_in.gap, trim)
        elif layout.way_in:
            for jamb in walls_of(layout.way_in.gap)[1::2]:
                _build_wall(parts, jamb, (), main, trim)
    return parts.surfaces()


def _is_in(wall: Block, gap: Block) -> bool:
    is_parallel = round(gap.yaw_deg - wall.yaw_deg) % 180 == 0
    return is_parallel and abs(wall.to_own(np.array(gap.base_m))[1]) < PARTITION_M


def _build_wall(parts: Parts, wall: Block, gaps: Sequence[Block], finish: Material, trim: Material) -> None:
    """Panels that meet corner to corner, so that no crack shows. Every second column is a gap's."""
    length_m, _, height_m = wall.size_m
    turn, edges_m, lintels_m = (0, 0, wall.yaw_deg), [-length_m / 2], []
    for along_m, gap in sorted(((wall.to_own(np.array(g.base_m))[0], g) for g in gaps), key=itemgetter(0)):
        edges_m += [along_m + side * gap.size_m[0] / 2 for side in SIDES]
        lintels_m += [0, gap.size_m[2]]
    for (left_m, right_m), lowest_m in zip(pairwise([*edges_m, length_m / 2]), [*lintels_m, 0], strict=True):
        width_m, middle_m = right_m - left_m, (left_m + right_m) / 2
        if width_m < 1e-6 or lowest_m == height_m:
            continue
        for low_m, high_m in [(0, DOORWAY_HEIGHT_M), (DOORWAY_HEIGHT_M, height_m + 0.01)][lowest_m > 0 :]:
            face = shapes.face(width_m, high_m - low_m)
            face = replace(face, uvs=face.uvs + np.array([left_m, -high_m], np.float32))
            parts.add(finish, face, _at(wall, middle_m, (low_m + high_m) / 2), turn)
        if not lowest_m:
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
