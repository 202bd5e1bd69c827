"""Rooms full of finely modelled, textured furniture, as scans and design libraries give it."""

import math
from dataclasses import replace

import cv2
import numpy as np

from scenes.camera import Pose
from scenes.geometry.lighting import Lighting, PointLight
from scenes.geometry.shapes import Material, Mesh, Surface
from scenes.geometry.transforms import axis_turn, translation
from scenes.render.pictures import to_jpeg
from scenes.rooms import shapes
from scenes.scene import store_scene

SIDE_M, HEIGHT_M, PER_SIDE, MODELS, HUGE_MESHES = 8.0, 2.8, 8, 8, 4
LIGHTS = tuple(PointLight((x, y, 2.5), (3, 2.6, 2)) for x, y in [(0, 0), (-2, -2), (-2, 2), (2, -2), (2, 2)])
# From the corners towards the middle, where the most is in view.
POSES = [
    Pose(3.7 * x, 3.7 * y, 1.45, math.degrees(math.atan2(-y, -x)), -14) for x in (-1, 1) for y in (-1, 1)
]


def store_dense_room(blobs, dice, *, triangles, instanced):
    """64 pieces on an open floor: instances of 8 models or, merged across the room, 4 huge meshes."""
    places = np.linspace(-2.9, 2.9, PER_SIDE)
    spots = [(x + dice.uniform(-0.1, 0.1), y + dice.uniform(-0.1, 0.1), 0) for x in places for y in places]
    models = [Surface(_upholstery(dice, triangles // len(spots)), _fabric(dice)) for _ in range(MODELS)]
    pieces = [
        models[dice.integers(MODELS)].moved(translation(spot) @ axis_turn("z", dice.uniform(0, 2 * np.pi)))
        for spot in dice.permutation(spots)
    ]
    if not instanced:
        meshes = [shapes.transformed(p.mesh, p.transform[:3, :3], p.transform[:3, 3]) for p in pieces]
        pieces = [Surface(shapes.merged(meshes[n::HUGE_MESHES]), _fabric(dice)) for n in range(HUGE_MESHES)]
    box = shapes.box((SIDE_M, SIDE_M, HEIGHT_M))
    shell = Surface(replace(box, normals=-box.normals, triangles=box.triangles[:, ::-1]), _fabric(dice))
    return store_scene(blobs, stage=[shell], objects=[[p] for p in pieces], lighting=Lighting(0.3, LIGHTS))


def _upholstery(dice, triangles):
    """A tufted seat, pouffe or urn: one closed, smooth surface of at least that many triangles."""
    steps = int(np.ceil(np.sqrt(triangles / 2))) + 1
    up, around = np.meshgrid(np.linspace(0, np.pi, steps), np.linspace(0, 2 * np.pi, steps), indexing="ij")
    waist = 1 + 0.25 * np.sin(dice.integers(2, 6) * up + dice.uniform(0, 6))
    tufts = 1 + 0.06 * np.sin(dice.integers(5, 10) * around) * np.sin(9 * up)
    radius_m = dice.uniform(0.2, 0.28) * np.abs(np.sin(up)) ** 0.4 * waist * tufts
    height_m = dice.uniform(0.45, 1.0) * (1 - np.cos(up)) / 2
    sheet = shapes.sheet(np.dstack([radius_m * np.cos(around), radius_m * np.sin(around), height_m]))
    outside = (sheet.positions, sheet.normals, sheet.uvs, sheet.triangles)
    return Mesh(*(values[: len(values) // 2] for values in outside))


def _fabric(dice):
    pattern = cv2.resize(dice.uniform(0.6, 1, (24, 24)), (1024, 1024), interpolation=cv2.INTER_CUBIC)
    weave = pattern * dice.uniform(0.85, 1, pattern.shape)
    texels = (weave[..., None] * dice.uniform(90, 240, 3)).clip(0, 255).astype(np.uint8)
    return Material(texture=to_jpeg(texels, size_px=1024), roughness=dice.uniform(0.4, 0.9))
