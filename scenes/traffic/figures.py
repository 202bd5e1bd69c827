"""People, two-wheelers and road furniture, in the axes of `vehicles`. A person's colour is their clothes'."""

from collections.abc import Callable

from scenes.camera import Vector
from scenes.geometry.shapes import Material
from scenes.rooms.model import FORWARD, ORIGIN, SIDES, Parts
from scenes.traffic.kinds import Kind
from scenes.traffic.paint import HEADLAMP, PAINTS, RUBBER, STEEL, TAIL_LAMP, TRIM, facet, tint

SKIN, HAIR = tint(222, 168, 130), tint(62, 40, 26)


def _upper_body(parts: Parts, clothes: Material, hip: Vector, neck: Vector, hat: Material = HAIR) -> None:
    """The face is bare and the back of the head is not, which shows the way that a person faces."""
    x, _, z = neck
    for y in (-0.07, 0.07):
        parts.tube(clothes, [0.11, 0.125], [(hip[0], y, hip[2]), (x, y, z)])
    parts.ball(SKIN, (0.11, 0.1, 0.13), (x + 0.03, 0, z + 0.15))
    parts.ball(hat, (0.115, 0.112, 0.125), (x - 0.01, 0, z + 0.175))
    parts.box(SKIN, (0.05, 0.03, 0.04), (x + 0.14, 0, z + 0.11))
    for side in SIDES:
        parts.box(RUBBER, (0.02, 0.028, 0.028), (x + 0.125, side * 0.04, z + 0.16))


def _pedestrian(clothes: Material) -> Parts:
    parts = Parts()
    _upper_body(parts, clothes, (0, 0, 0.86), (0.01, 0, 1.45))
    for side in SIDES:
        y, stride = side * 0.1, side * 0.2
        parts.tube(
            clothes, [0.095, 0.075, 0.06], [(0, y, 0.9), (stride * 0.7 + 0.04, y, 0.5), (stride, y, 0.07)]
        )
        parts.box(RUBBER, (0.26, 0.11, 0.08), (stride + 0.04, y, 0))
        hand = (0.06 - stride, side * 0.29, 0.9)
        parts.tube(clothes, 0.055, [(0, side * 0.21, 1.41), (-stride * 0.6, side * 0.28, 1.14), hand])
        parts.ball(SKIN, 0.055, hand)
    return parts


def _rider(parts: Parts, clothes: Material, hip: Vector, neck: Vector, grip: Vector) -> None:
    _upper_body(parts, clothes, hip, neck, hat=clothes)
    parts.tube(TRIM, 0.02, [(grip[0], -grip[1], grip[2]), grip])
    for side in SIDES:
        y = side * (grip[1] - 0.05)
        parts.tube(clothes, 0.045, [(neck[0], side * 0.15, neck[2] - 0.05), (grip[0], y, grip[2])])
        knee, foot = (hip[0] + 0.36, y, hip[2] - 0.2), (hip[0] + 0.2, y, 0.32)
        parts.tube(TRIM, [0.08, 0.06, 0.05], [(hip[0], side * 0.1, hip[2]), knee, foot])


def _bike(paint: Material) -> Parts:
    parts = Parts()
    for x in (-0.53, 0.53):
        parts.ring(RUBBER, 0.315, 0.06, (x, 0, 0.345), FORWARD)
    hub, crank, saddle, stem = (-0.53, 0, 0.345), (-0.08, 0, 0.3), (-0.24, 0, 0.92), (0.36, 0, 0.95)
    for ends in [(hub, crank), (hub, saddle), (crank, saddle), (crank, stem), (saddle, stem)]:
        parts.tube(paint, 0.028, ends)
    parts.tube(paint, 0.028, [(0.53, 0, 0.345), (0.34, 0, 1.05)])
    parts.ball(HEADLAMP, 0.055, (0.44, 0, 0.95))
    parts.box(TAIL_LAMP, (0.05, 0.1, 0.08), (-0.42, 0, 0.8))
    _rider(parts, paint, (-0.24, 0, 0.98), (0.02, 0, 1.45), (0.36, 0.2, 1.06))
    return parts


def _motorcycle(paint: Material) -> Parts:
    parts = Parts()
    for x in (-0.72, 0.72):
        parts.ring(RUBBER, 0.24, 0.18, (x, 0, 0.33), FORWARD)
        parts.cylinder(STEEL, 0.17, 0.1, (x, 0.05, 0.33), FORWARD)
    parts.box(STEEL, (0.7, 0.36, 0.3), (0, 0, 0.24), soft=0.02)
    parts.ball(paint, (0.45, 0.24, 0.22), (0.22, 0, 0.72))
    parts.box(paint, (0.9, 0.36, 0.2), (-0.52, 0, 0.62), soft=0.02)
    parts.ball(paint, (0.2, 0.24, 0.25), (0.62, 0, 0.88))
    parts.ball(HEADLAMP, 0.11, (0.78, 0, 0.88))
    parts.box(TAIL_LAMP, (0.06, 0.26, 0.12), (-0.99, 0, 0.68))
    _rider(parts, paint, (-0.32, 0, 0.85), (-0.02, 0, 1.3), (0.46, 0.34, 1.05))
    return parts


def _cone(paint: Material) -> Parts:
    parts = Parts()
    parts.box(paint, (0.4, 0.4, 0.04))
    parts.lathe(paint, [(0.16, 0.04), (0.03, 0.75), (0, 0.75)])
    parts.lathe(PAINTS["white"], [(0.105, 0.38), (0.08, 0.52)])
    return parts


def _barrier(paint: Material) -> Parts:
    parts = Parts()
    for side in SIDES:
        parts.box(paint, (0.08, 0.1, 1.05), (0, side * 0.85, 0))
        parts.box(TRIM, (0.3, 0.16, 0.07), (0, side * 0.85, 0))
    for z in (0.3, 0.72):
        parts.box(paint, (0.1, 2.0, 0.28), (0, 0, z))
        for y in (-0.6, 0, 0.6):
            parts.box(PAINTS["red"] if paint == PAINTS["white"] else TRIM, (0.12, 0.14, 0.28), (0, y, z))
    return parts


def _warning_sign(paint: Material) -> Parts:
    parts = Parts()
    parts.box(TRIM, (0.5, 0.5, 0.06))
    parts.box(STEEL, (0.04, 0.06, 1.0))
    for side in SIDES:
        for finish, x, reach in ((TRIM, 0.025, 0.45), (paint, 0.035, 0.41)):
            diamond = [(0, -reach), (side * reach, 0), (0, reach), (-side * reach, 0)]
            parts.add(finish, facet([(side * x, y, 1.15 + z) for y, z in diamond]), ORIGIN)
    parts.box(RUBBER, (0.09, 0.08, 0.28), (0, 0, 1.1))
    parts.box(RUBBER, (0.09, 0.08, 0.08), (0, 0, 0.95))
    return parts


FIGURE_MODELS: dict[Kind, Callable[[Material], Parts]] = {
    "pedestrian": _pedestrian,
    "bike": _bike,
    "motorcycle": _motorcycle,
    "traffic cone": _cone,
    "traffic barrier": _barrier,
    "warning sign": _warning_sign,
}
