"""The lights of a scene. Colours are linear, may exceed 1, and nothing casts a shadow."""

import msgspec

from scenes.camera import Vector


class PointLight(msgspec.Struct, frozen=True):
    """`color` is the light at 1 m; it falls with the square of the distance."""

    position_m: Vector
    color: Vector


class Sun(msgspec.Struct, frozen=True):
    """`direction` is the way the light travels, of any length but 0."""

    direction: Vector
    color: Vector


class Lighting(msgspec.Struct, frozen=True):
    ambient: float = 0.3
    points: tuple[PointLight, ...] = ()
    suns: tuple[Sun, ...] = ()
