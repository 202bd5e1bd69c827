"""Cars, trucks and buses, at their stock sizes: +x is ahead, +y left, and the origin is under the centre."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from scenes.camera import Floats
from scenes.geometry.shapes import Material
from scenes.rooms.model import FORWARD, ORIGIN, SIDES, Parts
from scenes.traffic.kinds import SIZES_M, Kind
from scenes.traffic.paint import BEACON, GLASS, HEADLAMP, PAINTS, RUBBER, STEEL, TAIL_LAMP, TRIM, facet

Outline = Sequence[tuple[float, float]]
"""A convex side view as (x, z), from the bottom of the back, forwards, up and round."""


def _hull(
    parts: Parts, paint: Material, outline: Outline, width: float, *, lean: float = 0, panes: int = 0
) -> None:
    """Its sides lean in by `lean` at the top. With `panes`, it has four corners and windows all round."""
    x, z = np.array(outline).T
    half = width / 2 - lean * (z - z.min()) / np.ptp(z)
    right, left = np.column_stack([x, -half, z]), np.column_stack([x, half, z])
    around = [np.array([right[i - 1], left[i - 1], left[i], right[i]]) for i in range(len(x))]
    flanks = [right, left[[1, 0, *range(len(x) - 1, 1, -1)]]]
    for face in (*flanks, *around):
        parts.add(paint, facet(face), ORIGIN)
    if panes:
        for face, count in [(flanks[0], panes), (flanks[1], panes), (around[2], 1), (around[0], 1)]:
            _glaze(parts, face, count)


def _glaze(parts: Parts, face: Floats, panes: int) -> None:
    a, b, c, d = face + 0.012 * facet(face).normals[0]
    frame, sill = 0.07 / np.linalg.norm(b - a), 0.07 / np.linalg.norm(d - a)
    for pane in range(panes):
        u0, u1 = pane / panes + frame, (pane + 1) / panes - frame
        spots = [(u0, sill), (u1, sill), (u1, 1 - sill), (u0, 1 - sill)]
        glass = [(a + (b - a) * u) * (1 - v) + (d + (c - d) * u) * v for u, v in spots]
        parts.add(GLASS, facet(glass), ORIGIN)


def _running_gear(parts: Parts, length: float, width: float, *, wheel: float, lamps_z: float) -> None:
    """White lamps and a grille mark the front, and red lamps the back."""
    end = length / 2
    for side in SIDES:
        for x in (end - 0.55 - wheel, 0.6 + wheel - end):
            turn = (-side * FORWARD[0], 0.0, 0.0)
            parts.cylinder(RUBBER, wheel, 0.26, (x, side * (width / 2 - 0.27), wheel), turn)
            parts.cylinder(STEEL, 0.55 * wheel, 0.01, (x, side * (width / 2 - 0.01), wheel), turn)
        y = side * (width / 2 - 0.25)
        parts.box(HEADLAMP, (0.2, 0.44, 0.17), (end - 0.11, y, lamps_z))
        parts.box(TRIM, (0.17, 0.48, 0.25), (0.11 - end, y, lamps_z + 0.04))
        parts.box(TAIL_LAMP, (0.2, 0.42, 0.17), (0.11 - end, y + side * 0.035, lamps_z + 0.08))
        parts.box(TRIM, (0.2, width - 0.03, 0.16), (side * (end - 0.1), 0, 0.7 * wheel))
    parts.box(RUBBER, (0.1, width - 1.08, 0.22), (end - 0.06, 0, lamps_z - 0.05))
    parts.box(STEEL, (0.1, 0.44, 0.12), (0.06 - end, 0, lamps_z - 0.03))


def _car(
    kind: Kind,
    paint: Material,
    *,
    belt: float,
    cabin: tuple[float, float, float, float],
    wheel: float = 0.33,
    panes: int = 2,
    rack: float = 0.0,
) -> Parts:
    """`cabin` is the x of its foot at the back and front, then of its roof at the front and back."""
    (length, width, height), parts = SIZES_M[kind], Parts()
    end, floor, roof = length / 2 - 0.04, 0.7 * wheel, height - rack
    body = [(-end, floor), (end, floor), (end, belt - 0.2), (end - 0.3, belt - 0.09), (cabin[1], belt)]
    _hull(parts, paint, [*body, (-end + 0.05, belt), (-end, belt - 0.08)], width - 0.05)
    glasshouse = list(zip(cabin, (belt, belt, roof, roof), strict=True))
    _hull(parts, paint, glasshouse, width - 0.1, lean=0.17, panes=panes)
    _running_gear(parts, length, width, wheel=wheel, lamps_z=belt - 0.36)
    return parts


def _sports_car(paint: Material) -> Parts:
    parts = _car("sports car", paint, belt=0.76, cabin=(-1.6, 0.7, -0.15, -0.7), panes=1)
    parts.box(TRIM, (0.36, 1.8, 0.05), (-1.98, 0, 1.02))
    for side in SIDES:
        parts.box(TRIM, (0.14, 0.06, 0.27), (-1.98, side * 0.6, 0.76))
        parts.add(
            TRIM,
            facet([(0.7, 0, 0), (1.86, 0, -0.09), (1.86, 0.16, -0.09), (0.7, 0.16, 0)]),
            (0, side * 0.15 - 0.08, 0.77),
        )
    return parts


def _suv(paint: Material) -> Parts:
    parts = _car("SUV", paint, belt=1.14, cabin=(-2.28, 1.05, 0.6, -2.18), wheel=0.43, panes=3, rack=0.09)
    for side in SIDES:
        parts.box(TRIM, (2.3, 0.07, 0.09), (-0.85, side * 0.66, 1.76))
    parts.cylinder(RUBBER, 0.35, 0.1, (-2.3, 0, 0.86), (0, -90, 0))
    parts.cylinder(STEEL, 0.17, 0.11, (-2.3, 0, 0.86), (0, -90, 0))
    return parts


def _pickup(paint: Material) -> Parts:
    parts = _car("pickup", paint, belt=1.08, cabin=(-0.35, 1.2, 0.75, -0.28), wheel=0.42, panes=1)
    parts.box(TRIM, (1.9, 1.8, 0.02), (-1.35, 0, 1.08))
    parts.box(paint, (0.08, 1.98, 0.16), (-2.33, 0, 1.08))
    for side in SIDES:
        parts.box(paint, (2.0, 0.1, 0.16), (-1.35, side * 0.94, 1.08))
        parts.bend(TRIM, 0.045, (-1.2, side * 0.8, 1.1), (-0.6, side * 0.75, 1.8), (-0.45, side * 0.75, 1.75))
    return parts


def _police_car(paint: Material) -> Parts:
    parts = _car("police car", paint, belt=0.92, cabin=(-1.55, 1.1, 0.4, -0.95), rack=0.16)
    doors = PAINTS["blue" if paint == PAINTS["white"] else "white"]
    parts.box(doors, (1.9, 1.87, 0.26), (0, 0, 0.52))
    _beacons(parts, -0.2, 1.42)
    return parts


def _beacons(parts: Parts, x: float, z: float) -> None:
    parts.box(TAIL_LAMP, (0.3, 0.6, 0.16), (x, 0.31, z))
    parts.box(BEACON, (0.3, 0.6, 0.16), (x, -0.31, z))


def _van(kind: Kind, paint: Material, *, bonnet: float, cab_roof: float, box_roof: float) -> Parts:
    (length, width, _), parts = SIZES_M[kind], Parts()
    end = length / 2 - 0.04
    wall = end - 1.6 - bonnet
    front = [(wall, 0.35), (end, 0.35), (end, 1.1), (end - bonnet, 1.3), (wall, 1.3)]
    _hull(parts, paint, front, width - 0.1)
    cab = [(wall + 0.1, 1.3), (end - bonnet, 1.3), (end - bonnet - 0.35, cab_roof), (wall + 0.1, cab_roof)]
    _hull(parts, paint, cab, width - 0.1, lean=0.08, panes=1)
    parts.box(paint, (end + wall, width - 0.03, box_roof - 0.7), ((wall - end) / 2, 0, 0.7))
    parts.box(TRIM, (end + wall, width - 0.4, 0.4), ((wall - end) / 2, 0, 0.35))
    parts.box(TRIM, (0.02, 0.04, box_roof - 1.0), (-end, 0, 0.9))
    _running_gear(parts, length, width, wheel=0.45, lamps_z=0.72)
    return parts


def _ambulance(paint: Material) -> Parts:
    parts = _van("ambulance", paint, bonnet=0.7, cab_roof=2.0, box_roof=2.44)
    red = PAINTS["red"]
    parts.box(red, (5.0, 2.14, 0.14), (-0.27, 0, 1.06))
    for long, tall in ((0.9, 0.28), (0.28, 0.9)):
        parts.box(red, (long, 2.15, tall), (-1.1, 0, 1.8 - tall / 2))
        parts.box(red, (0.06, long, tall), (-2.76, 0, 1.8 - tall / 2))
    _beacons(parts, 0.3, 2.44)
    return parts


def _bus(paint: Material) -> Parts:
    (length, width, _), parts = SIZES_M["bus"], Parts()
    end = length / 2 - 0.04
    parts.box(paint, (2 * end, width - 0.05, 1.1), (0, 0, 0.35))
    _hull(parts, paint, [(-end, 1.45), (end, 1.45), (end - 0.15, 2.55), (-end, 2.55)], width - 0.05, panes=7)
    parts.box(paint, (2 * end - 0.15, width - 0.05, 0.4), (-0.075, 0, 2.55))
    parts.box(STEEL, (2.6, 1.5, 0.15), (-1, 0, 2.95))
    parts.box(RUBBER, (0.04, 1.7, 0.26), (end - 0.15, 0, 2.62))
    parts.box(HEADLAMP, (0.06, 1.2, 0.1), (end - 0.15, 0, 2.7))
    _running_gear(parts, length, width, wheel=0.5, lamps_z=0.75)
    return parts


VEHICLE_MODELS: dict[Kind, Callable[[Material], Parts]] = {
    "hatchback": partial(_car, "hatchback", belt=1.0, cabin=(-2.05, 1.3, 0.35, -1.5), wheel=0.31),
    "sedan": partial(_car, "sedan", belt=0.88, cabin=(-1.5, 1.05, 0.35, -0.85)),
    "sports car": _sports_car,
    "SUV": _suv,
    "pickup": _pickup,
    "police car": _police_car,
    "truck": partial(_van, "truck", bonnet=0.05, cab_roof=2.2, box_roof=2.8),
    "ambulance": _ambulance,
    "bus": _bus,
}
