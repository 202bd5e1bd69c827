"""Questions about bare triangles, (n, 3, 3), that share no code with the layout."""

import numpy as np

from scenes.scene import load_scene, load_shape


def world_triangles(blobs, room):
    """One array for each object id: the stage, then the targets."""
    scene = load_scene(blobs, room.scene)
    shapes = {digest: load_shape(blobs, digest) for digest in {part.shape for part in scene.parts}}
    objects = [[] for _ in range(len(room.targets) + 1)]
    for part in scene.parts:
        mesh, transform = shapes[part.shape][part.mesh], np.reshape(part.transform, (3, 4))
        objects[part.object_id].append(
            (mesh.positions @ transform[:, :3].T + transform[:, 3])[mesh.triangles]
        )
    return [np.concatenate(parts) for parts in objects]


def _reaching(triangles, other):
    low, high = other.min(axis=(0, 1)), other.max(axis=(0, 1))
    return triangles[((triangles.max(axis=1) >= low) & (triangles.min(axis=1) <= high)).all(axis=1)]


def _an_edge_pierces(first, second):
    starts = first.reshape(-1, 1, 3)
    edges = np.roll(first, 1, axis=1).reshape(-1, 1, 3) - starts
    side, other_side = second[:, 1] - second[:, 0], second[:, 2] - second[:, 0]
    offsets = starts - second[:, 0]
    normals, moments = np.cross(side, other_side), np.cross(offsets, edges)
    slant = -(edges * normals).sum(axis=2)
    slant = np.where(np.abs(slant) > 1e-14, slant, np.nan)
    along = (offsets * normals).sum(axis=2) / slant
    u, v = (moments * other_side).sum(axis=2) / slant, -(moments * side).sum(axis=2) / slant
    return bool(((along >= 0) & (along <= 1) & (u >= 0) & (v >= 0) & (u + v <= 1)).any())


def intersect(first, second):
    if not len(second := _reaching(second, first)) or not len(first := _reaching(first, second)):
        return False
    return _an_edge_pierces(first, second) or _an_edge_pierces(second, first)
