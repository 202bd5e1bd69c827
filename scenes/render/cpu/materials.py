"""What each pixel of a strip shows, before any light falls on it: its normal, colour and finish.

Work goes from left to right, so lanes that run past the end of a triangle or a surface are soon overwritten.
"""

from typing import Any

from scenes.render.cpu.lanes import convert, first_lane, lane_numbers, lanes_from, true_lanes, where
from scenes.render.cpu.native import compiled, f32, f64, i64, inlined, view_at
from scenes.render.cpu.planes import along_row, along_run, batch_at
from scenes.render.cpu.records import COLOR, LANES, MESH, NEARNESS, NO_TRIANGLE, NORMAL, Record, Records
from scenes.render.cpu.sampling import blend, coordinates, fetch_texels, locate
from scenes.render.cpu.triangles import surface_of
from scenes.render.srgb import LINEAR_OF_BYTE


@compiled
def find_runs(strip: Record, count: int, numbers: Any, first: int) -> int:
    """List the stretches of `count` pixels, from `numbers[first]` on, that each show one triangle."""
    runs, strip.run_starts[0], strip.run_numbers[0] = 1, 0, numbers[first]
    for i in range(1, count, LANES):
        same = numbers[lanes_from(first + i)] == numbers[lanes_from(first + i - 1)]
        changes = true_lanes(~same & (lane_numbers() < count - i))
        while changes:
            start = i + first_lane(changes)
            strip.run_starts[runs], strip.run_numbers[runs] = start, numbers[first + start]
            runs, changes = runs + 1, changes & changes - 1
    strip.run_starts[runs], strip.run_numbers[runs] = count, NO_TRIANGLE
    return runs


@compiled
def identify(strip: Record, runs: int, surfaces: Records, ids: Any) -> None:
    for run in range(runs):
        number = strip.run_numbers[run]
        object_id = 0 if number == NO_TRIANGLE else surfaces[surface_of(surfaces, number)].object_id
        for i in range(strip.run_starts[run], strip.run_starts[run + 1]):
            ids[i] = object_id


@compiled
def describe(strip: Record, runs: int, surfaces: Records, batches: Records, x: int, y: int) -> None:
    """Fills in the normal, colour and finish of each pixel of the strip that starts at (x, y)."""
    run = i64(0)
    while run < runs:
        start, number = i64(strip.run_starts[run]), strip.run_numbers[run]
        if number == NO_TRIANGLE:
            run += 1
            for i in range(start, strip.run_starts[run], LANES):
                _describe_background(strip, lanes_from(i))
            continue
        surface = surfaces[surface_of(surfaces, number)]
        tinted = view_at(surface.mesh, MESH).colors != 0
        while surface.first_triangle <= number < surface.end_triangle:
            numbers, columns = strip.run_numbers[lanes_from(run)], strip.run_starts[lanes_from(run)] + x
            count = first_lane(
                ~true_lanes((numbers >= surface.first_triangle) & (numbers < surface.end_triangle))
            )
            numbers = where(lane_numbers() < count, numbers, number)
            batch = batch_at(batches, surface, numbers, columns, lane_numbers() * 0 + y)
            for lane in range(count):
                i, stop = i64(strip.run_starts[run + lane]), strip.run_starts[run + lane + 1]
                steps = convert(lane_numbers(), f32)
                while True:
                    at = lanes_from(i)
                    strip.normal_x[at] = along_run(batch, NORMAL + lane, steps)
                    strip.normal_y[at] = along_run(batch, NORMAL + LANES + lane, steps)
                    strip.normal_z[at] = along_run(batch, NORMAL + 2 * LANES + lane, steps)
                    if surface.texture:
                        u, v, reach_squared = coordinates(surface, batch, lane, steps)
                        strip.u[at], strip.v[at], strip.reach_squared[at] = u, v, reach_squared
                    if tinted:
                        _tint(strip, at, batch, lane, x + i, y)
                    i, steps = i + LANES, steps + LANES
                    if i >= stop:
                        break
            run += count
            number = strip.run_numbers[run]
        _paint(strip, start, i64(strip.run_starts[run]), surface, tinted)


@inlined
def _describe_background(strip: Record, at: Any) -> None:
    """Black, and with no normal for a light to strike."""
    strip.normal_x[at] = strip.normal_y[at] = strip.normal_z[at] = strip.metallic[at] = 0
    strip.albedo_r[at] = strip.albedo_g[at] = strip.albedo_b[at] = strip.roughness[at] = 0
    strip.red[at] = strip.green[at] = strip.blue[at] = 0


@inlined
def _tint(strip: Record, at: Any, batch: Record, lane: int, x: int, y: int) -> None:
    """Interpolates the colours of the triangle's vertices."""
    columns = convert(lane_numbers() + x, f64)
    depth = 1 / along_row(batch, NEARNESS + lane, columns, y)
    strip.tint_r[at] = along_row(batch, COLOR + lane, columns, y) * depth
    strip.tint_g[at] = along_row(batch, COLOR + LANES + lane, columns, y) * depth
    strip.tint_b[at] = along_row(batch, COLOR + 2 * LANES + lane, columns, y) * depth


@compiled
def _paint(strip: Record, start: int, stop: int, surface: Record, tinted: bool) -> None:
    """Applies the surface's texture and material, which all its triangles share."""
    red, green, blue = surface.color[0], surface.color[1], surface.color[2]
    glow_r, glow_g, glow_b = surface.emission[0], surface.emission[1], surface.emission[2]
    roughness, metallic = surface.roughness, surface.metallic
    for i in range(start, stop, LANES):
        at = lanes_from(i)
        strip.albedo_r[at], strip.albedo_g[at], strip.albedo_b[at] = red, green, blue
        strip.red[at], strip.green[at], strip.blue[at] = glow_r, glow_g, glow_b
        strip.roughness[at], strip.metallic[at] = roughness, metallic
    if surface.texture:
        # Short loops, so that the processor can wait for the texels of several turns at once.
        for i in range(start, stop, LANES):
            at = lanes_from(i)
            found = locate(surface, strip.u[at], strip.v[at], strip.reach_squared[at])
            strip.texel[at], strip.pitch[at], strip.across[at], strip.down[at] = found
            fetch_texels(surface, found[0], found[1])
        for i in range(start, stop, LANES):
            at = lanes_from(i)
            strip.texel[at] = blend(
                surface, strip.texel[at], strip.pitch[at], strip.across[at], strip.down[at]
            )
        for i in range(start, stop, LANES):
            at = lanes_from(i)
            texels = strip.texel[at]
            strip.albedo_r[at] = red * LINEAR_OF_BYTE[texels & 255]
            strip.albedo_g[at] = green * LINEAR_OF_BYTE[texels >> 8 & 255]
            strip.albedo_b[at] = blue * LINEAR_OF_BYTE[texels >> 16 & 255]
    if tinted:
        for i in range(start, stop, LANES):
            at = lanes_from(i)
            strip.albedo_r[at] *= strip.tint_r[at]
            strip.albedo_g[at] *= strip.tint_g[at]
            strip.albedo_b[at] *= strip.tint_b[at]
