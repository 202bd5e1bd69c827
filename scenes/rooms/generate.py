"""Turns a seed into a stored room."""

import math
from collections.abc import Sequence

from scenes.blobs import Blobs
from scenes.camera import Pose
from scenes.geometry.shapes import bounds
from scenes.room import START_PITCH_DEG, Room, Target, group_of
from scenes.rooms.catalogue import BUILT_IN, Catalogue
from scenes.rooms.dice import Dice
from scenes.rooms.furnish import START_MARGIN_M, furnish
from scenes.rooms.kinds import home_at
from scenes.rooms.layout import RoomLayout
from scenes.rooms.shell import build_stage, light
from scenes.rooms.walking import STEP_M
from scenes.scene import store_scene

SEED_BYTES = 32


def generate_room(
    *, seed: bytes, name: str, index: int, blobs: Blobs, catalogue: Catalogue = BUILT_IN
) -> Room:
    """`seed` is the only source of randomness; `index` chooses the kind of room, in a cycle."""
    if len(seed) != SEED_BYTES:
        raise ValueError(f"A room's seed has {SEED_BYTES} bytes, not {len(seed)}.")
    dice = Dice(seed)
    kinds = home_at(index, dice)
    layouts = furnish(kinds, dice, catalogue)
    pieces = dice.shuffled(piece for layout in layouts for piece in layout.pieces)
    objects = [piece.surfaces() for piece in pieces]
    names = [piece.category.name for piece in pieces]
    targets = tuple(
        Target(f"{category}-{number}", category, group_of(category), *bounds(surfaces))
        for number, (category, surfaces) in enumerate(zip(names, objects, strict=True))
    )
    start = _start(layouts, dice)
    stage, lighting = build_stage(layouts, kinds, dice), light([layout.space for layout in layouts], dice)
    return Room(
        name=name,
        builder="generated",
        kind=kinds[0].name if len(kinds) == 1 else "apartment",
        scene=store_scene(blobs, stage=stage, objects=objects, lighting=lighting),
        start=start,
        target_radius_m=max(math.dist(target.center_m, start.position) for target in targets),
        targets=targets,
    )


def _start(layouts: Sequence[RoomLayout], dice: Dice) -> Pose:
    """A start anywhere in the home that a person could stand clear of things, facing any way."""
    places_m = [place for layout in layouts for place in layout.standing_room_m(START_MARGIN_M).tolist()]
    x_m, y_m, z_m = dice.choice(places_m)
    x_m, y_m = x_m + dice.within(STEP_M / 2), y_m + dice.within(STEP_M / 2)
    return Pose(x_m, y_m, z_m, dice.within(180), START_PITCH_DEG)
