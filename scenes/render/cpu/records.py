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
LANES = 8  # numbers that are worked on at once
WIDE = 2 * LANES  # in lighting, where every pixel takes the same steps
LINE_BYTES = 64  # of a processor's cache


def _record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


# A mesh's triangles are stored again for the first pass, neighbours together. A packet has one in each lane,
# and a cluster is a run of packets that are culled as one.
PACKET = _record(
    corners=("f4", 3 * 3 * LANES),  # by corner, axis and lane
    index=("i4", LANES),
    first_vertex=("i4", LANES),
)
PACKETS_PER_CLUSTER = 4
BOX = _record(low=("f4", 3), high=("f4", 3))

VERTEX_FLOATS = 8  # its position and u, then its normal and v: half a cache line

MESH = _record(
    vertices=ADDRESS,
    triangles=ADDRESS,
    colors=ADDRESS,  # 0 for none
    packets=ADDRESS,
    boxes=ADDRESS,  # of the clusters
    packet_count="i8",
)

TEXTURE = _record(
    texels=ADDRESS,  # RGBA bytes, level after level, each in a border copied from its far sides
    first_texel=("i4", MAX_MIP_LEVELS),
    width="i4",
    height="i4",
    last_level="i4",
    has_holes="?",
)

SURFACE = _record(
    mesh=ADDRESS,
    texture=ADDRESS,  # 0 for none
    first_triangle="i8",  # triangles are numbered through the whole scene
    end_triangle="i8",
    object_id="i4",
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
    band_rows="i8",
    pitch="i8",  # from row to row of a band: whole lanes, with some to spare
)

# A cluster that may show: the pixels that its box covers, and the next cluster that is about as far away.
WAITING = _record(
    **dict.fromkeys(["surface", "cluster", "left", "right", "top", "bottom", "next"], "i4"), nearest="f4"
)
DEPTH_STEPS = 512

# Eight triangles of one surface. Each attribute times nearness is linear on the screen, and has a plane.
# An attribute is named by the place of its first lane.
NEARNESS, NORMAL, U, V, COLOR, ALL_ATTRIBUTES = (row * LANES for row in (0, 1, 4, 5, 6, 9))
BATCH = _record(
    **dict.fromkeys(["a", "b", "c"], ("f8", ALL_ATTRIBUTES)),
    **dict.fromkeys(["right", "down"], ("f4", ALL_ATTRIBUTES)),  # a and b again
    value=("f4", ALL_ATTRIBUTES),  # where each triangle's run of pixels starts
    numbers=("i4", LANES),
    **dict.fromkeys(["at_first", "at_second", "at_third"], ("f4", ALL_ATTRIBUTES)),  # the corners' own values
    padding=("i4", LANES),  # to whole cache lines
)
BATCHES = 32  # that are remembered from row to row

# A strip is a piece of one row of pixels: an array per quantity, padded for lanes that run past its end.
STRIP_PX = 512
_FLOATS, _WORDS = ("f4", STRIP_PX + WIDE), ("i4", STRIP_PX + WIDE)
STRIP = _record(
    **dict.fromkeys(["normal_x", "normal_y", "normal_z", "albedo_r", "albedo_g", "albedo_b"], _FLOATS),
    **dict.fromkeys(["u", "v", "reach_squared", "tint_r", "tint_g", "tint_b"], _FLOATS),
    **dict.fromkeys(["roughness", "metallic", "red", "green", "blue"], _FLOATS),
    **dict.fromkeys(
        ["eye_x", "eye_y", "eye_z", "distance", "facing", "spread", "shadowing", "masking"], _FLOATS
    ),
    **dict.fromkeys(["normal_length", "lit", "arriving", "half_squared", "highlight", "fresnel"], _FLOATS),
    **dict.fromkeys(["texel", "across", "down", "pitch", "tone_r", "tone_g", "tone_b"], _WORDS),
    **dict.fromkeys(["run_starts", "run_numbers"], _WORDS),
)

BAND_PX = 1 << 15  # A frame is drawn in bands of whole rows, small enough to stay in a core's cache.


def aligned_zeros(count: int, dtype: Any) -> Records:
    """An array that starts on a cache line, so that no vector straddles two lines."""
    size = count * np.dtype(dtype).itemsize
    memory = np.zeros(size + LINE_BYTES, np.uint8)
    aligned: Records = memory[-memory.ctypes.data % LINE_BYTES :][:size].view(dtype)
    return aligned
