"""Trilinear texture look-ups for a run of pixels."""

from typing import Any

import numpy as np

from scenes.render.cpu.native import compiled, inlined, view_at
from scenes.render.cpu.records import CLAMP, MIRROR, NEARNESS, REPEAT, TEXTURE, Record, U, V
from scenes.render.cpu.triangles import along_row

ZERO, HALF, ONE, TWO = np.float32([0, 0.5, 1, 2])
# A texel is spread over the four 16-bit lanes of one integer, so that one multiplication weighs it whole.
LANES = 0x00FF_00FF_00FF_00FF
HALF_LANES = 0x0080_0080_0080_0080


@compiled
def sample_run(strip: Record, start: int, count: int, surface: Record, planes: Any, x: int, y: int) -> None:
    """Fill `strip.texel` from `start` on, for the `count` pixels from (x, y) rightwards."""
    texture = view_at(surface.texture, TEXTURE)
    _locate(strip, count, surface, planes, x, y)
    repeat_u, repeat_v = surface.wrap_u == REPEAT, surface.wrap_v == REPEAT
    for i in range(count):
        level, share = strip.level[i] >> 8, strip.level[i] & 255
        texel = _bilinear(texture, level, strip.u[i], strip.v[i], repeat_u, repeat_v)
        if share:
            texel = _mix(
                texel, _bilinear(texture, level + 1, strip.u[i], strip.v[i], repeat_u, repeat_v), share
            )
        strip.texel[np.uint64(start + i)] = texel | texel >> 24


@inlined
def _locate(strip: Record, count: int, surface: Record, planes: Any, x: int, y: int) -> None:
    """Each pixel's place in the texture, from 0 to 1, and its mip level in 256ths."""
    texture = view_at(surface.texture, TEXTURE)
    width, height = np.float32(texture.width[0]), np.float32(texture.height[0])
    coarsest, wrap_u, wrap_v = np.int32(texture.last_level << 8), surface.wrap_u, surface.wrap_v
    near_0, near_dx = along_row(planes, np.int64(NEARNESS), x, y)
    u_0, u_dx = along_row(planes, np.int64(U), x, y)
    v_0, v_dx = along_row(planes, np.int64(V), x, y)
    near_dy, u_dy, v_dy = np.float32(planes[NEARNESS, 1]), np.float32(planes[U, 1]), np.float32(planes[V, 1])
    for i in range(count):
        step = np.float32(np.int32(i))
        depth = ONE / (near_0 + near_dx * step)
        u, v = (u_0 + u_dx * step) * depth, (v_0 + v_dx * step) * depth
        across_u, across_v = (u_dx - u * near_dx) * width, (v_dx - v * near_dx) * height
        down_u, down_v = (u_dy - u * near_dy) * width, (v_dy - v * near_dy) * height
        reach = max(across_u * across_u + across_v * across_v, down_u * down_u + down_v * down_v)
        # A float's bits are its logarithm to within 0.09, and the level is half the logarithm of this area.
        level = np.int32((np.float32(reach * depth * depth).view(np.int32) >> 16) - (127 << 7))
        strip.level[i] = min(max(level, np.int32(0)), coarsest)
        strip.u[i], strip.v[i] = _wrap(u, wrap_u), _wrap(v, wrap_v)


@inlined
def _wrap(value: Any, mode: int) -> Any:
    if mode == MIRROR:
        value = ONE - abs(value - TWO * np.floor(value * HALF) - ONE)
    elif mode != CLAMP:
        value -= np.floor(value)
    # Written so that NaN becomes 0: an address is made from this.
    value = value if value > ZERO else ZERO
    return value if value < ONE else ONE


@inlined
def _bilinear(texture: Record, level: int, u: Any, v: Any, repeat_u: bool, repeat_v: bool) -> Any:
    at = np.uint64(level)
    texels, width = view_at(texture.texels[at], np.uint32), texture.width[at]
    left, right, across = _neighbours(u, width, repeat_u)
    top, bottom, down = _neighbours(v, texture.height[at], repeat_v)
    upper = _mix(_spread(texels[top * width + left]), _spread(texels[top * width + right]), across)
    lower = _mix(_spread(texels[bottom * width + left]), _spread(texels[bottom * width + right]), across)
    return _mix(upper, lower, down)


@inlined
def _neighbours(place: Any, size: int, repeat: bool) -> tuple[int, int, int]:
    """The two nearest texels along one axis, and the second one's share in 256ths."""
    fine = min(np.int64(place * np.float32(size << 8)), size << 8) - 128
    first, second = fine >> 8, (fine >> 8) + 1
    if first < 0:
        first = size - 1 if repeat else 0
    if second == size:
        second = 0 if repeat else size - 1
    return first, second, fine & 255


@inlined
def _spread(texel: Any) -> Any:
    return (np.int64(texel) | np.int64(texel) << 24) & LANES


@inlined
def _mix(first: Any, second: Any, share: int) -> Any:
    return ((first << 8) + (second - first) * share + HALF_LANES) >> 8 & LANES
