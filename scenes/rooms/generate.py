"""Turns a seed into a stored room."""

import math

from scenes.blobs import Blobs
from scenes.camera import Pose
from scenes.geometry import bounds
from scenes.room import START_PITCH_DEG, Room, Target, group_of
from scenes.rooms.catalogue import BUILT_IN, Catalogue
from scenes.rooms.dice import Dice
from scenes.rooms.furnish import START_MARGIN_M, furnish
from scenes.rooms.kinds import KINDS
from scenes.rooms.layout import Layout
from scenes.rooms.shell import build_stage, light
from scenes.scene import store_scene

SEED_BYTES = 32
GENERATOR_VERSION = 2  # Raise it when a seed gives another room than in the last release.


def generate_room(
    *, seed: bytes, name: str, index: int, blobs: Blobs, catalogue: Catalogue = BUILT_IN
) -> Room:
    """`seed` is the only source of randomness; `index` chooses the kind of room, in a cycle."""
    if len(seed) != SEED_BYTES:
        raise ValueError(f"A room's seed has {SEED_BYTES} bytes, not {len(seed)}.")
    dice, kind = Dice(seed), KINDS[index % len(KINDS)]
    layout = furnish(kind, dice, catalogue)
    pieces = dice.shuffled(layout.pieces)
    objects = [piece.surfaces() for piece in pieces]
    names = [piece.category.name for piece in pieces]
    targets = tuple(
        Target(f"{category}-{number}", category, group_of(category), *bounds(surfaces))
        for number, (category, surfaces) in enumerate(zip(names, objects, strict=True))
    )
    start = _start(layout, dice)
    stage, lighting = build_stage(layout, kind, dice), light(layout.space, dice)
    return Room(
        name=name,
        builder="generated",
        kind=kind.name,
        scene=store_scene(blobs, stage=stage, objects=objects, lighting=lighting),
        start=start,
        target_radius_m=max(math.dist(target.center_m, start.position) for target in targets),
        targets=targets,
    )


def _start(layout: Layout, dice: Dice) -> Pose:
    x_m, y_m, z_m = dice.choice(layout.standing_room_m(margin_m=START_MARGIN_M).tolist())
    return Pose(x_m + dice.within(0.1), y_m + dice.within(0.1), z_m, dice.within(180), START_PITCH_DEG)
