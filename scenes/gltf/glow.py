"""Emissive textures, baked into geometry, since a stored surface has one emission all over.

The texture is reduced to a few shades, triangles are cut finer near where the shade changes, and each shade
becomes a surface.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scenes.camera import Floats
from scenes.geometry.shapes import Mesh, Surface, Wrap

SIDE_PX = 256
SHADES = 32
EXTRA_TRIANGLES = 20_000  # Cutting stops at the first fineness that has added more.
ROUNDS_PER_FINENESS = 12
# The columns of a corner.
PLACE, POSITION, NORMAL, UV, COLOR = slice(0, 2), slice(2, 5), slice(5, 8), slice(8, 10), slice(10, 13)


class Glow:
    def __init__(self, picture: Image.Image, wrap: tuple[Wrap, Wrap]) -> None:
        from scipy.ndimage import distance_transform_edt  # Slow to load, and seldom needed.

        small = picture.convert("RGB").resize((SIDE_PX, SIDE_PX), Image.Resampling.BOX).quantize(SHADES)
        self.colors = (np.reshape(small.getpalette() or [], (-1, 3)) / 255) ** 2.2
        self._wrap, self._shades = wrap, np.asarray(small)
        even = (self._shades == np.roll(self._shades, 1, 0)) & (self._shades == np.roll(self._shades, 1, 1))
        self._clearance_px = np.full(even.shape, np.inf)
        if not even.all():  # Tiled, so that a change across the texture's edge counts as near.
            tiled = np.asarray(distance_transform_edt(np.tile(even, (3, 3))))
            self._clearance_px = tiled[SIDE_PX:-SIDE_PX, SIDE_PX:-SIDE_PX].copy()

    def shades(self, places_px: Floats) -> NDArray[np.uint8]:
        return self._shades[self._texels(places_px)]

    def changes_within(self, places_px: Floats, reach_px: Floats) -> NDArray[np.bool_]:
        return self._clearance_px[self._texels(places_px)] < reach_px + 1

    def _texels(self, places_px: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return _wrapped(places_px[..., 1], self._wrap[1]), _wrapped(places_px[..., 0], self._wrap[0])


def split_by_glow(surface: Surface, uvs: Floats, glow: Glow) -> list[Surface]:
    mesh = surface.mesh
    colors = [] if mesh.colors is None else [mesh.colors]
    triangles = np.hstack([uvs * SIDE_PX, mesh.positions, mesh.normals, mesh.uvs, *colors])[mesh.triangles]
    fineness_px = _edges_to_cut(triangles, glow).max()
    while fineness_px > 1 and len(triangles) < len(mesh.triangles) + EXTRA_TRIANGLES:
        fineness_px = max(min(fineness_px, _edges_to_cut(triangles, glow).max()) * 0.7, 1)
        triangles = _cut(triangles, glow, fineness_px)
    shades = glow.shades(triangles[..., PLACE].mean(axis=1))
    present = np.unique(shades)
    return [
        Surface(
            _mesh(triangles[shades == shade]) if len(present) > 1 else mesh,
            replace(
                surface.material, emission=tuple((glow.colors[shade] * surface.material.emission).tolist())
            ),
        )
        for shade in present
    ]


def _edges_to_cut(triangles: Floats, glow: Glow) -> Floats:
    """The length of the edge from each corner to the next, or 0 if no change of shade is near it.

    This depends on the edge alone, so both of its triangles cut it alike and leave no crack.
    """
    starts = triangles[..., PLACE]
    ends = np.roll(starts, -1, axis=1)
    lengths = np.linalg.norm(ends - starts, axis=2)
    return np.where(glow.changes_within((starts + ends) / 2, lengths), lengths, 0)


def _cut(triangles: Floats, glow: Glow, fineness_px: float) -> Floats:
    finished = []
    for _ in range(ROUNDS_PER_FINENESS):
        lengths = _edges_to_cut(triangles, glow)
        coarse = lengths.max(axis=1) > fineness_px
        finished.append(triangles[~coarse])
        longest_first = (lengths[coarse].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[coarse], longest_first[..., None], axis=1).transpose(1, 0, 2)
        middle = (a + b) / 2
        triangles = np.concatenate([np.stack([a, middle, c], axis=1), np.stack([middle, b, c], axis=1)])
    return np.concatenate([*finished, triangles])


def _mesh(triangles: Floats) -> Mesh:
    corners = triangles.reshape(-1, triangles.shape[2]).astype(np.float32)
    normals = corners[:, NORMAL]
    return Mesh(
        positions=corners[:, POSITION],
        normals=normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(min=1e-30),
        uvs=corners[:, UV],
        triangles=np.arange(len(corners), dtype=np.uint32).reshape(-1, 3),
        colors=corners[:, COLOR] if corners[:, COLOR].size else None,
    )


def _wrapped(places_px: Floats, wrap: Wrap) -> NDArray[np.intp]:
    if wrap == "repeat":
        places_px = places_px % SIDE_PX
    elif wrap == "mirror":
        places_px = SIDE_PX - np.abs(places_px % (2 * SIDE_PX) - SIDE_PX)
    return places_px.clip(0, SIDE_PX - 1).astype(np.intp)
