"""The structures that Python fills in and the compiled passes read.

Screen space is homogeneous: a point (x, y, w) lies w metres ahead, on the centre of pixel (x / w, y / w).
A plane (a, b, c) is the value a·x + b·y + c at pixel (x, y). Nearness is 1 / w.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Record: TypeAlias = Any
Records: TypeAlias = NDArray[Any]

ADDRESS = np.intp
MAX_MIP_LEVELS = 32
REPEAT, CLAMP, MIRROR = range(3)
NO_TRIANGLE = -1


def _record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


MESH = _record(
    positions=ADDRESS,
    normals=ADDRESS,
    uvs=ADDRESS,
    triangles=ADDRESS,
    colors=ADDRESS,  # 0 for none
    vertex_count="i8",
    triangle_count="i8",
)

TEXTURE = _record(
    texels=(ADDRESS, MAX_MIP_LEVELS),  # of each level: RGBA bytes, in a border copied from the far sides
    pitch=("i8", MAX_MIP_LEVELS),  # texels from row to row
    width="i4",
    height="i4",
    last_level="i4",
    has_holes="?",
)

SURFACE = _record(
    mesh=ADDRESS,
    texture=ADDRESS,  # 0 for none
    first_triangle="i8",  # triangles are numbered through the whole scene
    to_screen=("f4", (3, 4)),
    normals_to_world=("f4", (3, 3)),
    color=("f4", 3),
    emission=("f4", 3),
    roughness="f4",
    metallic="f4",
    wrap_u="i1",
    wrap_v="i1",
    mirrored="?",
    double_sided="?",
)

LIGHT = _record(
    place=("f4", 3),  # from the camera, in world axes; for a sun, the unit vector towards it
    is_point="f4",  # 1 or 0
    color=("f4", 3),
)

VIEW = _record(
    width="i8",
    height="i8",
    rays=("f8", (3, 3)),  # planes of the world's x, y and z, for a ray that ends 1 m ahead
    max_nearness="f4",
    min_nearness="f4",
    ambient="f4",
)

VERTEX = _record(x="f4", y="f4", w="f4", column="i4", row="i4", outside="i4")

# Rows of a triangle's planes. Each is an attribute times nearness, which is linear on the screen.
NEARNESS, U, V, NORMAL, COLOR = 0, 1, 2, 3, 6
TRIANGLE = _record(number="i8", surface="i8", planes=("f8", (9, 3)))

# A piece of one row of pixels, an array per quantity. With all of them at fixed offsets in one record,
# LLVM can see that they do not overlap, and turns the loops over them into vector instructions.
STRIP_PX = 512
VECTOR_PX = 8
_FLOATS, _WORDS = (("f4", STRIP_PX + 2 * VECTOR_PX), ("u4", STRIP_PX + 2 * VECTOR_PX))
STRIP = _record(
    **dict.fromkeys(["normal_x", "normal_y", "normal_z", "albedo_r", "albedo_g", "albedo_b"], _FLOATS),
    **dict.fromkeys(["roughness", "metallic", "red", "green", "blue"], _FLOATS),
    **dict.fromkeys(
        ["eye_x", "eye_y", "eye_z", "distance", "facing", "spread", "shadowing", "masking"], _FLOATS
    ),
    **dict.fromkeys(["lit", "falloff", "half_squared", "highlight", "fresnel"], _FLOATS),
    **dict.fromkeys(["level", "across", "down", "texel", "tone_r", "tone_g", "tone_b"], _WORDS),
    **dict.fromkeys(["upper_left", "upper_right", "lower_left", "lower_right"], _WORDS),
)
