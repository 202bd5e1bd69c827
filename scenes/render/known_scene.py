"""A few flat cards, and the picture of them that follows from geometry and Lambert's law alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scenes.blobs import Blobs, Digest
from scenes.camera import Lens, Pose
from scenes.geometry.lighting import Lighting, PointLight
from scenes.geometry.shapes import Material, Mesh, Surface
from scenes.render.pictures import to_png
from scenes.render.srgb import LINEAR_OF_BYTE
from scenes.scene import store_scene

# Nothing here is square, level or centred, so that no wrong axis or sign can hide.
POSE = Pose(-0.2, -0.5, 1.3, yaw_deg=12.0, pitch_deg=-9.0)
LENS = Lens(192, 144, horizontal_fov_rad=1.2)
LAMP = PointLight((1.0, 0.6, 1.6), (2.0, 2.0, 2.0))
AMBIENT = 0.3
TEXELS_PER_PATCH = 16

RED, GREEN, BLUE, HOLE = (210, 70, 70, 255), (70, 190, 70, 255), (70, 70, 220, 255), (210, 70, 70, 0)


@dataclass(frozen=True)
class Card:
    """An upright card across the x axis.

    It is textured if it has several patches, and painted if it has one.
    """

    name: str
    x_m: float
    left_right_m: tuple[float, float]
    top_bottom_m: tuple[float, float]
    patches: list[list[tuple[int, int, int, int]]]  # rows of sRGB and alpha
    faces_camera: bool = True


CARDS = (
    Card("near card", 1.5, (-0.3, -0.7), (0.9, 0.5), [[GREEN]]),
    Card("textured card", 2.0, (1.0, 0.0), (1.6, 0.6), [[RED, GREEN], [BLUE, RED]]),
    Card("far card", 2.5, (-0.1, -1.1), (1.7, 0.2), [[BLUE]]),
    Card("card that faces away", 1.2, (0.2, -0.1), (1.3, 1.0), [[BLUE]], faces_camera=False),
)
CUT_OUT = Card("card with a hole", 1.7, (-0.25, -0.85), (1.5, 1.2), [[HOLE, RED]])


@dataclass(frozen=True)
class Expectation:
    rgb: NDArray[np.float64]
    ids: NDArray[np.int32]
    settled: NDArray[np.bool_]  # pixels far enough from every edge that all renderers must agree on them


def store_known_scene(blobs: Blobs, cards: Sequence[Card]) -> Digest:
    objects = [[_surface(card)] for card in cards]
    return store_scene(blobs, stage=[], objects=objects, lighting=Lighting(AMBIENT, points=(LAMP,)))


def expectation(cards: Sequence[Card]) -> Expectation:
    shape = (LENS.height, LENS.width)
    rays = LENS.rays(np.indices(shape, np.float64)[::-1].reshape(2, -1).T + 0.5) @ POSE.rotation.T
    rgb, ids, patches = np.zeros((len(rays), 3)), np.zeros(len(rays), np.int32), np.zeros(len(rays), int)
    for number, card in sorted(enumerate(cards, start=1), key=lambda item: -item[1].x_m):
        points = POSE.position + rays * (card.x_m - POSE.x) / rays[:, :1]
        (left, right), (top, bottom), colors = card.left_right_m, card.top_bottom_m, np.array(card.patches)
        u, v = (points[:, 1] - left) / (right - left), (points[:, 2] - top) / (bottom - top)
        rows, columns = (np.column_stack([v, u]).clip(0, 0.999) * colors.shape[:2]).astype(int).T
        texels, to_lamp = colors[rows, columns], LAMP.position_m - points
        hit = (u > 0) & (u < 1) & (v > 0) & (v < 1) & (texels[:, 3] > 0) & card.faces_camera
        falling = -to_lamp[:, :1] / np.linalg.norm(to_lamp, axis=1, keepdims=True) ** 3
        light = LINEAR_OF_BYTE[texels[:, :3]] * (AMBIENT + falling * LAMP.color / np.pi)
        rgb[hit], ids[hit] = 255 * light[hit].clip(0, 1) ** (1 / 2.2), number
        patches[hit] = (100 * number + 10 * rows + columns)[hit]
    around = np.lib.stride_tricks.sliding_window_view(np.pad(patches.reshape(shape), 2, "edge"), (5, 5))
    return Expectation(rgb.reshape(*shape, 3), ids.reshape(shape), np.ptp(around, axis=(2, 3)) == 0)


def _surface(card: Card) -> Surface:
    uvs = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
    positions = [(card.x_m, card.left_right_m[u], card.top_bottom_m[v]) for u, v in uvs]
    triangles = np.array([(0, 1, 2), (0, 2, 3)], np.uint32)
    mesh = Mesh(
        np.array(positions, np.float32),
        np.array([(-1 if card.faces_camera else 1, 0, 0)] * 4, np.float32),
        uvs.astype(np.float32),
        triangles if card.faces_camera else triangles[:, ::-1],
    )
    colors = np.array(card.patches, np.uint8)
    if colors.shape[:2] == (1, 1):
        return Surface(mesh, Material(color=tuple(LINEAR_OF_BYTE[colors[0, 0, :3]].tolist())))
    texture = to_png(colors.repeat(TEXELS_PER_PATCH, axis=0).repeat(TEXELS_PER_PATCH, axis=1))
    return Surface(mesh, Material(texture=texture, wrap=("clamp", "clamp")))
