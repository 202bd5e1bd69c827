"""Texture look-ups for a run of pixels: bilinear, in one mip level."""

from typing import Any

import numpy as np

from scenes.render.cpu.native import (
    HALF,
    ONE,
    TWO,
    ZERO,
    compiled,
    f32,
    i32,
    i64,
    inlined,
    u32,
    view_at,
)
from scenes.render.cpu.records import CLAMP, MIRROR, NEARNESS, TEXTURE, Record, U, V
from scenes.render.cpu.triangles import along_row, padded

# Two channels of a texel are weighed at once, each in half of a word.
LANES, HALF_LANES = 0x00FF_00FF, 0x0080_0080


@compiled
def sample_run(strip: Record, count: int, surface: Record, planes: Any, x: int, y: int) -> None:
    """Fill the start of `strip.texel`, for the `count` pixels from (x, y) rightwards."""
    texture = view_at(surface.texture, TEXTURE)
    _locate(strip, padded(count), surface, planes, x, y)
    for i in range(count):
        level = strip.level[i]
        texels, pitch = view_at(texture.texels[level], u32), texture.pitch[level]
        at = (strip.down[i] >> 8) * pitch + (strip.across[i] >> 8)
        strip.upper_left[i], strip.upper_right[i] = texels[at], texels[at + 1]
        strip.lower_left[i], strip.lower_right[i] = texels[at + pitch], texels[at + pitch + 1]
    for i in range(padded(count)):
        upper = _mix(strip.upper_left[i], strip.upper_right[i], strip.across[i] & 255)
        lower = _mix(strip.lower_left[i], strip.lower_right[i], strip.across[i] & 255)
        strip.texel[i] = _mix(upper, lower, strip.down[i] & 255)


@inlined
def _locate(strip: Record, count: int, surface: Record, planes: Any, x: int, y: int) -> None:
    """Each pixel's mip level, and its place there in 256ths of a texel, counted from the border's centre."""
    texture = view_at(surface.texture, TEXTURE)
    columns, rows, coarsest = texture.width, texture.height, texture.last_level
    width, height, wrap_u, wrap_v = f32(columns), f32(rows), surface.wrap_u, surface.wrap_v
    near_0, near_dx = along_row(planes, i64(NEARNESS), x, y)
    u_0, u_dx = along_row(planes, i64(U), x, y)
    v_0, v_dx = along_row(planes, i64(V), x, y)
    near_dy, u_dy, v_dy = f32(planes[NEARNESS, 1]), f32(planes[U, 1]), f32(planes[V, 1])
    for i in range(count):
        step = f32(i32(i))
        depth = ONE / (near_0 + near_dx * step)
        u, v = (u_0 + u_dx * step) * depth, (v_0 + v_dx * step) * depth
        across_u, across_v = (u_dx - u * near_dx) * width, (v_dx - v * near_dx) * height
        down_u, down_v = (u_dy - u * near_dy) * width, (v_dy - v * near_dy) * height
        across, down = across_u * across_u + across_v * across_v, down_u * down_u + down_v * down_v
        reach_squared = f32((across if across > down else down) * depth * depth)
        # From the float's exponent: the finest level at which a pixel spans under 2√2 texels.
        level = min(max(i32((reach_squared.view(i32) >> 24) - 64), i32(0)), coarsest)
        strip.level[i] = level
        strip.across[i] = _place(u, wrap_u, i32(u32(columns) >> u32(level)))
        strip.down[i] = _place(v, wrap_v, i32(u32(rows) >> u32(level)))


@inlined
def _place(value: Any, wrap: int, texels: Any) -> Any:
    size, inset = f32(max(texels, i32(1))), HALF
    if wrap == MIRROR:
        value = ONE - abs(value - TWO * np.floor(value * HALF) - ONE)
    elif wrap != CLAMP:
        value, inset = value - np.floor(value), ZERO
    # Written so that NaN ends up inside too: an address is made from this.
    value = value * size if value * size > inset else inset
    value = value if value < size - inset else size - inset
    return i32((value + HALF) * f32(256))


@inlined
def _mix(first: Any, second: Any, share: int) -> Any:
    """Two texels, the second with `share` 256ths of the weight."""
    even, odd = _mix_lanes(first, second, share), _mix_lanes(first >> 8, second >> 8, share)
    return u32(even | odd << 8)


@inlined
def _mix_lanes(first: Any, second: Any, share: int) -> Any:
    # Numba widens all arithmetic to 64 bits; the casts let LLVM narrow it again, for twice the pixels a step.
    low, high = u32(first & LANES), u32(second & LANES)
    return u32(u32((low << 8) + u32(high - low) * u32(share) + HALF_LANES) >> 8 & LANES)
