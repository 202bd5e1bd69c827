"""Texture look-ups, a pixel in each lane: bilinear, in one mip level."""

from typing import Any

from scenes.render.cpu.lanes import at_least, at_most, convert, floor, pairs_at, reinterpret
from scenes.render.cpu.native import f32, i32, inlined, prefetch, view_at
from scenes.render.cpu.planes import along_run
from scenes.render.cpu.records import CLAMP, LANES, MIRROR, NEARNESS, TEXTURE, Record, U, V
from scenes.render.cpu.triangles import Triple

# Two channels of a texel are weighed at once, each in half of a word.
CHANNELS, HALVES = 0x00FF_00FF, 0x0080_0080


@inlined
def coordinates(surface: Record, batch: Record, lane: int, steps: Any) -> Triple:
    """u, v and the square of how many texels a pixel spans, `steps` along the run in one lane of a batch."""
    texture = view_at(surface.texture, TEXTURE)
    width, height, right, down = f32(texture.width), f32(texture.height), batch.right, batch.down
    of_near, of_u, of_v = NEARNESS + lane, U + lane, V + lane
    depth = 1 / along_run(batch, of_near, steps)
    u, v = along_run(batch, of_u, steps) * depth, along_run(batch, of_v, steps) * depth
    right_u, right_v = (right[of_u] - u * right[of_near]) * width, (right[of_v] - v * right[of_near]) * height
    down_u, down_v = (down[of_u] - u * down[of_near]) * width, (down[of_v] - v * down[of_near]) * height
    longer = at_least(right_u * right_u + right_v * right_v, down_u * down_u + down_v * down_v)
    return u, v, longer * depth * depth


@inlined
def locate(surface: Record, u: Any, v: Any, reach_squared: Any) -> tuple[Any, Any, Any, Any]:
    """The upper left of four texels, the step to the row below, and the way across and down in 256ths."""
    texture = view_at(surface.texture, TEXTURE)
    # From the float's exponent: the finest level at which a pixel spans under 2√2 texels.
    level = at_most(
        at_least((at_least(reinterpret(reach_squared, i32), 0) >> 24) - 64, 0), texture.last_level
    )
    columns, rows = at_least(texture.width >> level, 1), at_least(texture.height >> level, 1)
    across, down = _place(u, surface.wrap_u, columns), _place(v, surface.wrap_v, rows)
    pitch = columns + 2
    return texture.first_texel[level] + (down >> 8) * pitch + (across >> 8), pitch, across & 255, down & 255


@inlined
def fetch_texels(surface: Record, upper_left: Any, pitch: Any) -> None:
    """Prefetches the texels that `blend` will read."""
    texels, lower_left = view_at(surface.texture, TEXTURE).texels, upper_left + pitch
    for lane in range(LANES):
        prefetch(texels + 4 * upper_left[lane])
        prefetch(texels + 4 * lower_left[lane])


@inlined
def blend(surface: Record, upper_left: Any, pitch: Any, across: Any, down: Any) -> Any:
    """The bilinear blend of four texels, as RGBA from the lowest byte up."""
    texels = view_at(view_at(surface.texture, TEXTURE).texels, i32)
    upper, lower = pairs_at(texels, upper_left), pairs_at(texels, upper_left + pitch)
    above, below = _mix(upper[0], upper[1], across), _mix(lower[0], lower[1], across)
    return _mix(above, below, down)


@inlined
def _place(value: Any, wrap: int, texels: Any) -> Any:
    """A texture coordinate in 256ths of a texel, counted from the centre of the border."""
    size, inset = convert(texels, f32), 0.5
    if wrap == MIRROR:
        value = 1 - abs(value - 2 * floor(value * 0.5) - 1)
    elif wrap != CLAMP:
        value, inset = value - floor(value), 0.0
    # NaN ends up inside too: an address is made from this.
    return convert((at_most(at_least(value * size, inset), size - inset) + 0.5) * 256, i32)


@inlined
def _mix(first: Any, second: Any, share: Any) -> Any:
    """Two texels, the second with `share` 256ths of the weight."""
    return _mix_channels(first, second, share) | _mix_channels(first >> 8, second >> 8, share) << 8


@inlined
def _mix_channels(first: Any, second: Any, share: Any) -> Any:
    low, high = first & CHANNELS, second & CHANNELS
    return ((low << 8) + (high - low) * share + HALVES) >> 8 & CHANNELS
