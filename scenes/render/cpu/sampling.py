"""Texture look-ups for a run of pixels: bilinear, in one mip level."""

from typing import Any

import numpy as np

from scenes.render.cpu.native import compiled, inlined, view_at
from scenes.render.cpu.records import CLAMP, MIRROR, NEARNESS, TEXTURE, Record, U, V
from scenes.render.cpu.triangles import along_row

ZERO, HALF, ONE, TWO = np.float32([0, 0.5, 1, 2])
# A texel is spread over the four 16-bit lanes of one integer, so that one multiplication weighs it whole.
LANES = 0x00FF_00FF_00FF_00FF
HALF_LANES = 0x0080_0080_0080_0080


@compiled
def sample_run(strip: Record, count: int, surface: Record, planes: Any, x: int, y: int) -> None:
    """Fill the start of `strip.texel`, for the `count` pixels from (x, y) rightwards."""
    texture = view_at(surface.texture, TEXTURE)
    _locate(strip, count, surface, planes, x, y)
    for i in range(count):
        level = strip.level[i]
        texels, pitch = view_at(texture.texels[level], np.uint32), texture.pitch[level]
        across, down = np.int64(strip.across[i]), np.int64(strip.down[i])
        at = (down >> 8) * pitch + (across >> 8)
        upper = _mix(_spread(texels[at]), _spread(texels[at + 1]), across & 255)
        lower = _mix(_spread(texels[at + pitch]), _spread(texels[at + pitch + 1]), across & 255)
        texel = _mix(upper, lower, down & 255)
        strip.texel[i] = texel | texel >> 24


@inlined
def _locate(strip: Record, count: int, surface: Record, planes: Any, x: int, y: int) -> None:
    """Each pixel's mip level, and its place there in 256ths of a texel, counted from the border's centre."""
    texture = view_at(surface.texture, TEXTURE)
    columns, rows, coarsest = texture.width, texture.height, texture.last_level
    width, height, wrap_u, wrap_v = np.float32(columns), np.float32(rows), surface.wrap_u, surface.wrap_v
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
        across, down = across_u * across_u + across_v * across_v, down_u * down_u + down_v * down_v
        reach_squared = np.float32((across if across > down else down) * depth * depth)
        # From the float's exponent: the finest level at which a pixel spans under 2√2 texels.
        level = min(max(np.int32((reach_squared.view(np.int32) >> 24) - 64), np.int32(0)), coarsest)
        strip.level[i] = level
        strip.across[i] = _place(u, wrap_u, np.int32(np.uint32(columns) >> np.uint32(level)))
        strip.down[i] = _place(v, wrap_v, np.int32(np.uint32(rows) >> np.uint32(level)))


@inlined
def _place(value: Any, wrap: int, texels: Any) -> Any:
    size, inset = np.float32(max(texels, np.int32(1))), HALF
    if wrap == MIRROR:
        value = ONE - abs(value - TWO * np.floor(value * HALF) - ONE)
    elif wrap != CLAMP:
        value, inset = value - np.floor(value), ZERO
    # Written so that NaN ends up inside too: an address is made from this.
    value = value * size if value * size > inset else inset
    value = value if value < size - inset else size - inset
    return np.int32((value + HALF) * np.float32(256))


@inlined
def _spread(texel: Any) -> Any:
    return (np.int64(texel) | np.int64(texel) << 24) & LANES


@inlined
def _mix(first: Any, second: Any, share: int) -> Any:
    return ((first << 8) + (second - first) * share + HALF_LANES) >> 8 & LANES
