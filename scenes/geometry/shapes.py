"""Shapes in memory, as loaders and generators make them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scenes.camera import Floats, Vector

Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]

MAX_TEXTURE_PX = 16384  # a side


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles are counter-clockwise from the front."""

    positions: NDArray[np.float32]  # (n, 3)
    normals: NDArray[np.float32]  # (n, 3), unit length
    uvs: NDArray[np.float32]  # (n, 2), from the texture's top left corner
    triangles: NDArray[np.uint32]  # (m, 3)
    colors: NDArray[np.float32] | None = None  # (n, 3), linear; multiplies the material's


@dataclass(frozen=True)
class Material:
    color: Vector = (1.0, 1.0, 1.0)  # linear
    texture: bytes | None = None  # an sRGB image file, PNG or JPEG; multiplies the colour
    roughness: float = 1.0
    metallic: float = 0.0
    emission: Vector = (0.0, 0.0, 0.0)
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")  # of the texture, along u and v
    double_sided: bool = False  # backs are drawn too, lit as their fronts are


@dataclass(frozen=True, eq=False)
class Surface:
    mesh: Mesh
    material: Material
    transform: Floats = field(default_factory=lambda: np.eye(4))

    def moved(self, transform: Floats) -> Self:
        return replace(self, transform=transform @ self.transform)


def bounds(surfaces: Iterable[Surface]) -> tuple[Vector, Vector]:
    """The lowest and highest corner of the tight axis-aligned box."""
    points = np.concatenate([s.mesh.positions @ s.transform[:3, :3].T + s.transform[:3, 3] for s in surfaces])
    return tuple(points.min(axis=0).tolist()), tuple(points.max(axis=0).tolist())
