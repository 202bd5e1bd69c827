"""The second pass: the colour of each pixel, a strip at a time."""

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
    u64,
    view_at,
)
from scenes.render.cpu.records import COLOR, MESH, NEARNESS, NO_TRIANGLE, NORMAL, STRIP_PX, Record, Records
from scenes.render.cpu.sampling import sample_run
from scenes.render.cpu.triangles import along_row, padded, set_planes
from scenes.render.srgb import LINEAR_OF_BYTE

TINY, EIGHTH, PER_PI, FOUR_PI = map(f32, (1e-6, 1 / 8, 1 / np.pi, 4 * np.pi))
DIELECTRIC_REFLECTANCE = f32(0.04)

# The display curve, looked up by the square root of the light so that dark tones keep their steps.
TONES = 4095
BYTE_OF_TONE = np.rint(255 * np.linspace(0, 1, TONES + 1) ** (2 / 2.2)).astype(np.uint8)


@compiled
def shade(
    view: Record,
    surfaces: Records,
    lights: Records,
    numbers: Any,
    nearness: Any,
    rgb: Any,
    recent: Records,
    strip: Record,
) -> None:
    """Fill `rgb`. `recent`, whose length is a power of two, keeps triangles' planes from row to row."""
    for slot in range(len(recent)):
        recent[slot].number = NO_TRIANGLE
    for y in range(view.height):
        for x in range(0, view.width, STRIP_PX):
            count, first = min(STRIP_PX, view.width - x), y * view.width + x
            start = i64(0)
            while start < count:
                number, stop = numbers[first + start], start + 1
                while stop < count and numbers[first + stop] == number:
                    stop += 1
                if number == NO_TRIANGLE:
                    _describe_background(strip, start, stop)
                else:
                    triangle = _triangle(surfaces, recent, number)
                    _describe_run(
                        strip, start, stop, surfaces[triangle.surface], triangle.planes, x + start, y
                    )
                start = stop
            _look(strip, count, view, nearness, x, y)
            for light in range(len(lights)):
                _add_light(strip, count, lights[light])
            _develop(strip, count, rgb, first)


@inlined
def _triangle(surfaces: Records, recent: Records, number: int) -> Record:
    triangle = recent[number & (len(recent) - 1)]
    if triangle.number != number:
        low, high = 0, len(surfaces)
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (middle, high) if surfaces[middle].first_triangle <= number else (low, middle)
        triangle.number, triangle.surface = number, low
        set_planes(triangle, surfaces[low], number - surfaces[low].first_triangle)
    return triangle


@inlined
def _describe_background(strip: Record, start: int, stop: int) -> None:
    """Black, and with no normal for a light to strike."""
    for i in range(u64(start), u64(stop)):
        strip.normal_x[i] = strip.normal_y[i] = strip.normal_z[i] = strip.metallic[i] = ZERO
        strip.albedo_r[i] = strip.albedo_g[i] = strip.albedo_b[i] = strip.roughness[i] = ZERO
        strip.red[i] = strip.green[i] = strip.blue[i] = ZERO


@compiled
def _describe_run(strip: Record, start: int, stop: int, surface: Record, planes: Any, x: int, y: int) -> None:
    """The normal, material and emitted light of one triangle's pixels, from (x, y) rightwards."""
    pixels = range(u64(start), u64(stop))
    x_0, x_dx = along_row(planes, i64(NORMAL), x, y)
    y_0, y_dx = along_row(planes, NORMAL + 1, x, y)
    z_0, z_dx = along_row(planes, NORMAL + 2, x, y)
    red, green, blue = surface.color[0], surface.color[1], surface.color[2]
    glow_r, glow_g, glow_b = surface.emission[0], surface.emission[1], surface.emission[2]
    roughness, metallic = surface.roughness, surface.metallic
    for i in range(u64(start), u64(start + padded(stop - start))):
        step = f32(i32(i64(i) - start))
        strip.normal_x[i] = x_0 + x_dx * step
        strip.normal_y[i] = y_0 + y_dx * step
        strip.normal_z[i] = z_0 + z_dx * step
        strip.albedo_r[i], strip.albedo_g[i], strip.albedo_b[i] = red, green, blue
        strip.red[i], strip.green[i], strip.blue[i] = glow_r, glow_g, glow_b
        strip.roughness[i], strip.metallic[i] = roughness, metallic
    if surface.texture:
        sample_run(strip, stop - start, surface, planes, x, y)
        for i in pixels:
            texel = strip.texel[i - u64(start)]
            strip.albedo_r[i] = red * LINEAR_OF_BYTE[texel & 255]
            strip.albedo_g[i] = green * LINEAR_OF_BYTE[texel >> 8 & 255]
            strip.albedo_b[i] = blue * LINEAR_OF_BYTE[texel >> 16 & 255]
    if view_at(surface.mesh, MESH).colors:
        for i in pixels:
            column = x + i64(i) - start
            depth = ONE / along_row(planes, i64(NEARNESS), column, y)[0]
            strip.albedo_r[i] *= along_row(planes, i64(COLOR), column, y)[0] * depth
            strip.albedo_g[i] *= along_row(planes, COLOR + 1, column, y)[0] * depth
            strip.albedo_b[i] *= along_row(planes, COLOR + 2, column, y)[0] * depth


@compiled
def _look(strip: Record, count: int, view: Record, nearness: Any, x: int, y: int) -> None:
    """All that is the same for every light: unit normals, the way to the eye, and ambient light."""
    x_0, x_dx = along_row(view.rays, i64(0), x, y)
    y_0, y_dx = along_row(view.rays, i64(1), x, y)
    z_0, z_dx = along_row(view.rays, i64(2), x, y)
    ambient, first = view.ambient, y * view.width + x
    for i in range(count):
        strip.distance[i] = nearness[first + i]
    for i in range(count):
        step = f32(i32(i))
        ex, ey, ez = x_0 + x_dx * step, y_0 + y_dx * step, z_0 + z_dx * step
        length = np.sqrt(ex * ex + ey * ey + ez * ez)
        scale = -ONE / length
        ex, ey, ez = ex * scale, ey * scale, ez * scale
        nx, ny, nz = strip.normal_x[i], strip.normal_y[i], strip.normal_z[i]
        scale = ONE / np.sqrt(_at_least(nx * nx + ny * ny + nz * nz, f32(1e-30)))
        nx, ny, nz = nx * scale, ny * scale, nz * scale
        strip.normal_x[i], strip.normal_y[i], strip.normal_z[i] = nx, ny, nz
        strip.eye_x[i], strip.eye_y[i], strip.eye_z[i] = ex, ey, ez
        strip.distance[i] = length / strip.distance[i]
        strip.facing[i] = nx * ex + ny * ey + nz * ez
    for i in range(count):
        roughness = strip.roughness[i]
        k = (roughness + ONE) * (roughness + ONE) * EIGHTH
        strip.spread[i], strip.shadowing[i] = (roughness * roughness) * (roughness * roughness), k
        strip.masking[i] = FOUR_PI * (_at_least(strip.facing[i], ZERO) * (ONE - k) + k)
        strip.red[i] += ambient * strip.albedo_r[i]
        strip.green[i] += ambient * strip.albedo_g[i]
        strip.blue[i] += ambient * strip.albedo_b[i]


@compiled
def _add_light(strip: Record, count: int, light: Record) -> None:
    """Lambert's diffuse term and a GGX highlight, with Schlick's Fresnel and shadowing terms."""
    px, py, pz, is_point = light.place[0], light.place[1], light.place[2], light.is_point
    red, green, blue = light.color[0], light.color[1], light.color[2]
    for i in range(count):
        ex, ey, ez, distance = strip.eye_x[i], strip.eye_y[i], strip.eye_z[i], strip.distance[i] * is_point
        lx, ly, lz = px + ex * distance, py + ey * distance, pz + ez * distance
        per_distance = ONE / np.sqrt(_at_least(lx * lx + ly * ly + lz * lz, TINY))
        lit = (lx * strip.normal_x[i] + ly * strip.normal_y[i] + lz * strip.normal_z[i]) * per_distance
        strip.lit[i], strip.falloff[i] = _at_least(lit, ZERO), per_distance * per_distance
        strip.half_squared[i] = _at_least(TWO + TWO * (lx * ex + ly * ey + lz * ez) * per_distance, TINY)
    # Short loops, so that the processor can overlap the divisions of several turns.
    for i in range(count):
        lit, spread, k = strip.lit[i], strip.spread[i], strip.shadowing[i]
        # Both cosines with the half vector follow from its squared length, so it is never formed.
        both, half_squared = _at_least(lit + strip.facing[i], ZERO), strip.half_squared[i]
        lobe = _at_most(both * both / half_squared, ONE) * (spread - ONE) + ONE
        divisor = strip.masking[i] * (lit * (ONE - k) + k) * (lobe * lobe)
        strip.highlight[i] = spread / _at_least(divisor, TINY)
        grazing = ONE - HALF * np.sqrt(half_squared)
        strip.fresnel[i] = (grazing * grazing) * (grazing * grazing) * grazing
    for i in range(count):
        arriving, highlight, fresnel = strip.lit[i] * strip.falloff[i], strip.highlight[i], strip.fresnel[i]
        metallic, matte = strip.metallic[i], ONE - strip.metallic[i]
        tinted = arriving * (matte * PER_PI + highlight * metallic * (ONE - fresnel))
        white = arriving * highlight * (fresnel + (ONE - fresnel) * matte * DIELECTRIC_REFLECTANCE)
        strip.red[i] += red * (strip.albedo_r[i] * tinted + white)
        strip.green[i] += green * (strip.albedo_g[i] * tinted + white)
        strip.blue[i] += blue * (strip.albedo_b[i] * tinted + white)


@compiled
def _develop(strip: Record, count: int, rgb: Any, first: int) -> None:
    for i in range(count):
        strip.tone_r[i] = _tone(strip.red[i])
        strip.tone_g[i] = _tone(strip.green[i])
        strip.tone_b[i] = _tone(strip.blue[i])
    for i in range(count):
        at = 3 * (first + i)
        rgb[at] = BYTE_OF_TONE[strip.tone_r[i]]
        rgb[at + 1] = BYTE_OF_TONE[strip.tone_g[i]]
        rgb[at + 2] = BYTE_OF_TONE[strip.tone_b[i]]


@inlined
def _tone(light: Any) -> Any:
    return i32(np.sqrt(_at_most(_at_least(light, ZERO), ONE)) * f32(TONES) + HALF)


@inlined
def _at_least(value: Any, floor: Any) -> Any:
    """One instruction, unlike `max`, and NaN gives the floor."""
    return value if value > floor else floor


@inlined
def _at_most(value: Any, ceiling: Any) -> Any:
    return value if value < ceiling else ceiling
