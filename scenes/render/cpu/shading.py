"""The second pass: the colour of each pixel, a strip at a time."""

from typing import Any

import numpy as np

from scenes.render.cpu.lanes import at_least, at_most, convert, sqrt, wide_from, wide_numbers
from scenes.render.cpu.native import compiled, f32, i32, i64, inlined, u32
from scenes.render.cpu.records import WIDE, Record, Records
from scenes.render.cpu.triangles import dot

TINY, PER_PI, FOUR_PI = 1e-6, 1 / np.pi, 4 * np.pi
DIELECTRIC_REFLECTANCE = 0.04
LIT_AT_ONCE_PX = 128  # so that all that the lights read stays in the nearest cache

# The display curve, looked up by the square root of the light so that dark tones keep their steps.
TONES = 4095
BYTE_OF_TONE = np.rint(255 * np.linspace(0, 1, TONES + 1) ** (2 / 2.2)).astype(np.uint8)


@compiled
def shade(
    strip: Record, count: int, view: Record, lights: Records, nearness: Any, first: int, x: int, y: int
) -> None:
    """Light `count` pixels from (x, y) rightwards. `first` is that pixel's place in `nearness`."""
    for start in range(0, count, LIT_AT_ONCE_PX):
        pixels = range(start, min(start + LIT_AT_ONCE_PX, count), WIDE)
        _look(strip, pixels, view, nearness, first, x, y)
        for light in range(len(lights)):
            _add_light(strip, pixels, lights[light])


@inlined
def _look(strip: Record, pixels: range, view: Record, nearness: Any, first: int, x: int, y: int) -> None:
    """All that is the same for every light: unit normals, the way to the eye, and ambient light."""
    x_0, x_dx = _ray(view, i64(0), x, y)
    y_0, y_dx = _ray(view, i64(1), x, y)
    z_0, z_dx = _ray(view, i64(2), x, y)
    ambient = view.ambient
    for i in pixels:
        at, steps = wide_from(i), convert(wide_numbers() + i, f32)
        ray = x_0 + x_dx * steps, y_0 + y_dx * steps, z_0 + z_dx * steps
        normal = strip.normal_x[at], strip.normal_y[at], strip.normal_z[at]
        strip.eye_x[at], strip.eye_y[at], strip.eye_z[at] = ray
        strip.distance[at], strip.normal_length[at] = (
            sqrt(dot(ray, ray)),
            sqrt(at_least(dot(normal, normal), 1e-30)),
        )
        strip.red[at] += ambient * strip.albedo_r[at]
        strip.green[at] += ambient * strip.albedo_g[at]
        strip.blue[at] += ambient * strip.albedo_b[at]
    for i in pixels:
        at = wide_from(i)
        length, roughness = strip.distance[at], strip.roughness[at]
        to_eye, to_unit = -1 / length, 1 / strip.normal_length[at]
        eye = strip.eye_x[at] * to_eye, strip.eye_y[at] * to_eye, strip.eye_z[at] * to_eye
        normal = strip.normal_x[at] * to_unit, strip.normal_y[at] * to_unit, strip.normal_z[at] * to_unit
        strip.normal_x[at], strip.normal_y[at], strip.normal_z[at] = normal
        strip.eye_x[at], strip.eye_y[at], strip.eye_z[at] = eye
        strip.distance[at] = length / nearness[wide_from(first + i)]
        facing, k = dot(normal, eye), (roughness + 1) * (roughness + 1) * 0.125
        strip.spread[at], strip.shadowing[at] = (roughness * roughness) * (roughness * roughness), k
        strip.facing[at], strip.masking[at] = facing, FOUR_PI * (at_least(facing, 0) * (1 - k) + k)


@inlined
def _ray(view: Record, axis: int, x: int, y: int) -> tuple[Any, Any]:
    """One component of the view ray at a pixel, and its step to the next pixel."""
    return f32(view.rays[axis, 0] * x + view.rays[axis, 1] * y + view.rays[axis, 2]), f32(view.rays[axis, 0])


@inlined
def _add_light(strip: Record, pixels: range, light: Record) -> None:
    """Lambert's diffuse term and a GGX highlight, with Schlick's Fresnel and shadowing terms."""
    px, py, pz, is_point = light.place[0], light.place[1], light.place[2], light.is_point
    red, green, blue = light.color[0], light.color[1], light.color[2]
    for i in pixels:
        at = wide_from(i)
        eye, distance = (strip.eye_x[at], strip.eye_y[at], strip.eye_z[at]), strip.distance[at] * is_point
        way = px + eye[0] * distance, py + eye[1] * distance, pz + eye[2] * distance
        per_distance = 1 / sqrt(at_least(dot(way, way), TINY))
        lit = at_least(
            dot(way, (strip.normal_x[at], strip.normal_y[at], strip.normal_z[at])) * per_distance, 0
        )
        strip.lit[at], strip.arriving[at] = lit, lit * (per_distance * per_distance)
        strip.half_squared[at] = at_least(2 + 2 * dot(way, eye) * per_distance, TINY)
    # Short loops, so that the processor can overlap the divisions of several turns.
    for i in pixels:
        at = wide_from(i)
        lit, spread, k = strip.lit[at], strip.spread[at], strip.shadowing[at]
        # Both cosines with the half vector follow from its squared length, so it is never formed.
        both, half_squared = at_least(lit + strip.facing[at], 0), strip.half_squared[at]
        lobe = at_most(both * both / half_squared, 1) * (spread - 1) + 1
        divisor = strip.masking[at] * (lit * (1 - k) + k) * (lobe * lobe)
        strip.highlight[at] = spread / at_least(divisor, TINY)
        grazing = 1 - 0.5 * sqrt(half_squared)
        strip.fresnel[at] = (grazing * grazing) * (grazing * grazing) * grazing
    for i in pixels:
        at = wide_from(i)
        arriving, highlight, fresnel = strip.arriving[at], strip.highlight[at], strip.fresnel[at]
        metallic, matte = strip.metallic[at], 1 - strip.metallic[at]
        tinted = arriving * (matte * PER_PI + highlight * metallic * (1 - fresnel))
        white = arriving * highlight * (fresnel + (1 - fresnel) * matte * DIELECTRIC_REFLECTANCE)
        strip.red[at] += red * (strip.albedo_r[at] * tinted + white)
        strip.green[at] += green * (strip.albedo_g[at] * tinted + white)
        strip.blue[at] += blue * (strip.albedo_b[at] * tinted + white)


@compiled
def develop(strip: Record, count: int, rgb: Any) -> None:
    for i in range(0, count, WIDE):
        at = wide_from(i)
        strip.tone_r[at], strip.tone_g[at] = _tone(strip.red[at]), _tone(strip.green[at])
        strip.tone_b[at] = _tone(strip.blue[at])
    for i in range(count):
        rgb[3 * i] = BYTE_OF_TONE[u32(strip.tone_r[i])]
        rgb[3 * i + 1] = BYTE_OF_TONE[u32(strip.tone_g[i])]
        rgb[3 * i + 2] = BYTE_OF_TONE[u32(strip.tone_b[i])]


@inlined
def _tone(light: Any) -> Any:
    return convert(sqrt(at_most(at_least(light, 0), 1)) * TONES + 0.5, i32)
