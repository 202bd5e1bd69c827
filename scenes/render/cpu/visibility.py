"""The first pass: which triangle each pixel shows, and how near it is."""

from typing import Any, TypeAlias

import numpy as np

from scenes.render.cpu.culling import NONE, beyond_any_plane, ceiling, is_hidden, outside, too_near
from scenes.render.cpu.lanes import (
    at_least,
    at_most,
    convert,
    first_lane,
    lane_numbers,
    lanes_from,
    reinterpret,
    true_lanes,
    where,
)
from scenes.render.cpu.native import compiled, f32, f64, i32, i64, inlined, prefetch, view_at
from scenes.render.cpu.planes import batch_at, fetch_corners
from scenes.render.cpu.records import (
    DEPTH_STEPS,
    LANES,
    LINE_BYTES,
    MESH,
    NO_TRIANGLE,
    PACKET,
    PACKETS_PER_CLUSTER,
    STRIP_PX,
    TEXTURE,
    Record,
    Records,
)
from scenes.render.cpu.sampling import blend, coordinates, locate
from scenes.render.cpu.triangles import Triple, dot, edge, on_screen, widened, wound

Band: TypeAlias = tuple[Any, Any]  # each pixel's triangle, and its nearness
PACKET_BYTES = PACKET.itemsize


@compiled
def rasterise(
    view: Record,
    surfaces: Records,
    waiting: Records,
    queues: Records,
    batches: Records,
    band: Band,
    top: int,
    bottom: int,
) -> None:
    """Fill the band of these rows. Of triangles equally near, the lowest number wins, in any order."""
    (numbers, nearness), farthest = band, view.min_nearness
    for pixel in range(0, (bottom - top) * view.pitch, LANES):
        numbers[lanes_from(pixel)], nearness[lanes_from(pixel)] = NO_TRIANGLE, farthest
    first_queue, fetched = top // view.band_rows * DEPTH_STEPS, NONE
    for queue in range(first_queue, first_queue + DEPTH_STEPS):
        while queues[queue] != NONE:
            place = queues[queue]
            entry = waiting[place]
            queues[queue] = entry.next
            if entry.bottom > bottom:
                entry.next, queues[queue + DEPTH_STEPS] = queues[queue + DEPTH_STEPS], place
            if is_hidden(view, entry, nearness, top, bottom):
                continue
            # Each cluster is drawn one iteration after it is prefetched, so that it has come from memory.
            for line in _packets(surfaces[entry.surface], entry.cluster, i64(LINE_BYTES)):
                prefetch(line)
            if fetched != NONE:
                _draw_cluster(view, surfaces, waiting[fetched], batches, band, top, bottom)
            fetched = place
    if fetched != NONE:
        _draw_cluster(view, surfaces, waiting[fetched], batches, band, top, bottom)


@inlined
def _packets(surface: Record, cluster: int, step: int) -> range:
    """The addresses that a cluster's packets take up, `step` bytes apart."""
    mesh, first = view_at(surface.mesh, MESH), cluster * PACKETS_PER_CLUSTER
    end = min(first + PACKETS_PER_CLUSTER, mesh.packet_count)
    return range(mesh.packets + first * PACKET_BYTES, mesh.packets + end * PACKET_BYTES, step)


@compiled
def _draw_cluster(
    view: Record, surfaces: Records, entry: Record, batches: Records, band: Band, top: int, bottom: int
) -> None:
    surface = surfaces[entry.surface]
    for address in _packets(surface, entry.cluster, i64(PACKET_BYTES)):
        _draw_packet(view, surface, view_at(address, PACKET), batches, band, top, bottom)


@inlined
def _draw_packet(
    view: Record, surface: Record, packet: Record, batches: Records, band: Band, top: int, bottom: int
) -> None:
    """Draws a packet's triangles row by row, side by side, one in each lane."""
    second, third = wound(surface, i64(1), i64(2))
    p, q, r = (
        _corner(surface, packet, i64(0)),
        _corner(surface, packet, second),
        _corner(surface, packet, third),
    )
    a, b, c = widened(p), widened(q), widened(r)
    if surface.double_sided:
        back = dot(a, edge(b, c)) < 0
        b, c = _chosen(back, c, b), _chosen(back, b, c)
    bc = edge(b, c)
    size = dot(a, bc)
    drawn = true_lanes(size > 0)
    if not drawn:
        return
    row_a, row_b, row_c = a[1] / a[2], b[1] / b[2], c[1] / c[2]
    rows = at_least(ceiling(at_most(at_most(row_a, row_b), row_c), bottom), top)
    ends = ceiling(at_least(at_least(row_a, row_b), row_c), bottom)
    unbounded = too_near(view, p[2]) | too_near(view, q[2]) | too_near(view, r[2])
    if true_lanes(unbounded):
        drawn &= ~beyond_any_plane(outside(view, p) & outside(view, q) & outside(view, r))
        rows, ends = where(~unbounded, rows, top), where(~unbounded, ends, bottom)
    drawn &= true_lanes(rows < ends)
    if not drawn:
        return
    fetch_corners(surface, packet)
    ca, ab, scale = edge(c, a), edge(a, b), 1 / size
    per_x, per_y = (bc[0] + ca[0] + ab[0]) * scale, (bc[1] + ca[1] + ab[1]) * scale
    at_origin = (bc[2] + ca[2] + ab[2]) * scale
    borders = _border(bc), _border(ca), _border(ab)
    any_level = true_lanes((bc[0] == 0) | (ca[0] == 0) | (ab[0] == 0)) & drawn
    has_holes = surface.texture != 0 and view_at(surface.texture, TEXTURE).has_holes
    numbers, slopes = packet.index[lanes_from(0)] + surface.first_triangle, convert(per_x, f32)
    width, pitch, limit, batch = view.width, view.pitch, view.max_nearness, batches[0]
    while drawn:
        ys = convert(rows, f64)
        lefts, rights = _span(borders, ys, width)
        if any_level:
            rights = where(_within_level(bc, ys) & _within_level(ca, ys) & _within_level(ab, ys), rights, 0)
        filled = true_lanes(lefts < rights) & drawn
        while filled:
            firsts, counts = (rows - top) * pitch + lefts, at_most(rights - lefts, STRIP_PX)
            starts = convert(per_x * convert(lefts, f64) + per_y * ys + at_origin, f32)
            if has_holes:
                batch = batch_at(batches, surface, numbers, lefts, rows)
            while filled:
                lane = first_lane(filled)
                filled &= filled - 1
                first, count, number = i64(firsts[lane]), counts[lane], numbers[lane]
                start, slope = starts[lane], slopes[lane]
                # Always the same eight pixels together: a read that straddles two recent writes stalls.
                pixel = first & -LANES
                steps = convert(lane_numbers() + (pixel - first), f32)
                while pixel < first + count:
                    near = start + slope * steps
                    near = where((near <= limit) & (steps >= 0) & (steps < count), near, -1)
                    if has_holes:
                        near = where(_alpha(surface, batch, lane, steps) > 0, near, -1)
                    _keep_nearer(band, lanes_from(pixel), near, number)
                    pixel, steps = pixel + LANES, steps + LANES
            lefts += STRIP_PX
            filled = true_lanes(lefts < rights) & drawn
        rows += 1
        drawn &= true_lanes(rows < ends)


@inlined
def _keep_nearer(band: Band, at: Any, near: Any, number: int) -> None:
    numbers, nearness = band
    # Positive floats sort as their bits do. As floats, they would get a masked store, which is slow on AMD.
    near, before, other = reinterpret(near, i32), reinterpret(nearness[at], i32), numbers[at]
    nearness[at] = reinterpret(at_least(near, before), f32)
    numbers[at] = where((near < before) | (near == before) & (other < number), other, number)


@compiled
def _alpha(surface: Record, batch: Record, lane: int, steps: Any) -> Any:
    u, v, reach_squared = coordinates(surface, batch, lane, steps)
    return blend(surface, *locate(surface, u, v, reach_squared)) >> 24


@inlined
def _corner(surface: Record, packet: Record, corner: int) -> Triple:
    values, first = packet.corners, 3 * LANES * corner
    point = (
        values[lanes_from(first)],
        values[lanes_from(first + LANES)],
        values[lanes_from(first + 2 * LANES)],
    )
    return on_screen(surface, point)


@inlined
def _chosen(first_wins: Any, first: Triple, second: Triple) -> Triple:
    return (
        where(first_wins, first[0], second[0]),
        where(first_wins, first[1], second[1]),
        where(first_wins, first[2], second[2]),
    )


@inlined
def _border(plane: Triple) -> Triple:
    """An edge crosses row y at slope·y + offset. It has an offset as a left edge, and one as a right edge."""
    a, b, c = plane
    scale = -1 / a
    return b * scale, where(a > 0, c * scale, -np.inf), where(a < 0, c * scale, np.inf)


@inlined
def _span(borders: tuple[Triple, Triple, Triple], ys: Any, width: int) -> tuple[Any, Any]:
    """A row's pixels between the edges that slant. One on an edge belongs to the triangle right of it."""
    one, two, three = borders
    first, second, third = one[0] * ys, two[0] * ys, three[0] * ys
    left = at_least(first + one[1], at_least(second + two[1], at_least(third + three[1], 0)))
    right = at_most(first + one[2], at_most(second + two[2], at_most(third + three[2], width)))
    return ceiling(left, width), ceiling(right, width)


@inlined
def _within_level(plane: Triple, ys: Any) -> Any:
    """The lanes that no level edge shuts out. A row on one belongs to the triangle below it."""
    a, b, c = plane
    value = b * ys + c
    return ~(a == 0) | (value > 0) | (value == 0) & (b > 0)
