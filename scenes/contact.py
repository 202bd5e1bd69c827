"""Questions about bare triangles, (n, 3, 3) in world metres."""

import numpy as np

from scenes.blobs import Blobs
from scenes.camera import Floats
from scenes.room import Room
from scenes.scene import load_scene, load_shape

_PAIRS_AT_ONCE = 40_000


def world_triangles(blobs: Blobs, room: Room) -> list[Floats]:
    """An array for the stage, one for each target, and then one for each piece of clutter."""
    scene = load_scene(blobs, room.scene)
    shapes = {digest: load_shape(blobs, digest) for digest in {part.shape for part in scene.parts}}
    found: dict[object, list[Floats]] = {number: [] for number in range(len(room.targets) + 1)}
    for part in scene.parts:
        mesh, transform = shapes[part.shape][part.mesh], np.reshape(part.transform, (3, 4))
        is_clutter = part.object_id == 0 and part.shape != scene.parts[0].shape
        own = found.setdefault((part.shape, part.transform) if is_clutter else part.object_id, [])
        own.append((mesh.positions @ transform[:, :3].T + transform[:, 3])[mesh.triangles])
    return [np.concatenate([np.empty((0, 3, 3)), *parts]) for parts in found.values()]


def intersect(first: Floats, second: Floats) -> bool:
    """Whether a triangle of one passes through a triangle of the other."""
    second = _reaching(second, first)
    first = _reaching(first, second)
    if len(first) < len(second):
        first, second = second, first
    if len(first) * len(second) > _PAIRS_AT_ONCE:
        # Each half reaches little of the other mesh, so most pairs are never formed.
        middles = first.mean(axis=1)
        order = middles[:, np.ptp(middles, axis=0).argmax()].argsort()
        return any(intersect(first[half], second) for half in np.array_split(order, 2))
    (lows, highs), (other_lows, other_highs) = _boxes(first), _boxes(second)
    ones, others = np.nonzero(((lows[:, None] <= other_highs) & (highs[:, None] >= other_lows)).all(axis=2))
    return len(ones) > 0 and (_pierce(first[ones], second[others]) or _pierce(second[others], first[ones]))


def _boxes(triangles: Floats) -> tuple[Floats, Floats]:
    a, b, c = triangles.transpose(1, 0, 2)
    return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)


def _reaching(triangles: Floats, other: Floats) -> Floats:
    (lows, highs), (other_lows, other_highs) = _boxes(triangles), _boxes(other)
    low, high = other_lows.min(axis=0, initial=np.inf), other_highs.max(axis=0, initial=-np.inf)
    near: Floats = triangles[((highs >= low) & (lows <= high)).all(axis=1)]
    return near


def _pierce(first: Floats, second: Floats) -> bool:
    """Whether an edge of any `first[i]` passes through `second[i]`."""
    edges, offsets = np.roll(first, 1, axis=1) - first, first - second[:, :1]
    side, other_side = second[:, 1:2] - second[:, :1], second[:, 2:] - second[:, :1]
    normals, moments = np.cross(side, other_side), np.cross(offsets, edges)
    slant = -(edges * normals).sum(axis=2)
    slant = np.where(np.abs(slant) > 1e-14, slant, np.nan)
    along = (offsets * normals).sum(axis=2) / slant
    u, v = (moments * other_side).sum(axis=2) / slant, -(moments * side).sum(axis=2) / slant
    return bool(((along >= 0) & (along <= 1) & (u >= 0) & (v >= 0) & (u + v <= 1)).any())
