"""Turns a seed into a stored home."""

import math

import numpy as np

from scenes.blobs import Blobs
from scenes.geometry.shapes import bounds
from scenes.room import Room, Target, group_of
from scenes.rooms.catalogue import BUILT_IN, Catalogue
from scenes.rooms.dice import Dice
from scenes.rooms.furnish import furnish
from scenes.rooms.homes import home_at
from scenes.rooms.levels import STANDARD, Level
from scenes.rooms.shell import build_stage, light
from scenes.rooms.starting import choose_start
from scenes.scene import store_scene

SEED_BYTES = 32


def generate_room(
    *,
    seed: bytes,
    name: str,
    index: int,
    blobs: Blobs,
    level: Level = STANDARD,
    catalogue: Catalogue = BUILT_IN,
) -> Room:
    """`seed` is the only source of randomness; `index` chooses the kind of home, in a cycle."""
    if len(seed) != SEED_BYTES:
        raise ValueError(f"A room's seed has {SEED_BYTES} bytes, not {len(seed)}.")
    dice = Dice(seed)
    home = home_at(index, level, dice)
    furnishing = furnish(home, level, dice, catalogue)
    pieces, layouts = dice.shuffled(furnishing.targets), furnishing.layouts
    objects = [piece.surfaces() for piece in pieces]
    names = [piece.category.name for piece in pieces]
    targets = tuple(
        Target(f"{category}-{number}", category, group_of(category), *bounds(surfaces))
        for number, (category, surfaces) in enumerate(zip(names, objects, strict=True))
    )
    start = choose_start(layouts, np.array([target.center_m for target in targets]), dice)
    scene = store_scene(
        blobs,
        stage=build_stage(home, layouts, dice),
        objects=objects,
        clutter=[piece.surfaces() for piece in furnishing.clutter],
        lighting=light([layouts[first].space for first in sorted({area.room for area in home.areas})], dice),
    )
    return Room(
        name=name,
        builder="generated",
        kind=home.kind,
        scene=scene,
        start=start,
        target_radius_m=max(math.dist(target.center_m, start.position) for target in targets),
        targets=targets,
    )
