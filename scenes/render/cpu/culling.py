"""Which clusters of triangles need drawing. Near ones go first, so that they hide those behind them."""

from typing import Any

from scenes.render.cpu.lanes import (
    ALL_LANES,
    at_least,
    at_most,
    ceil,
    convert,
    lane_numbers,
    lanes_from,
    least,
    most,
    reinterpret,
    true_lanes,
    where,
)
from scenes.render.cpu.native import compiled, f32, i32, inlined, view_at
from scenes.render.cpu.records import BOX, DEPTH_STEPS, LANES, MESH, PACKETS_PER_CLUSTER, Record, Records
from scenes.render.cpu.triangles import Triple, on_screen

NONE = -1
BOX_BYTES = BOX.itemsize
SLACK_PX, SLACK = 0.5, 1.001  # around a box and in its nearness, for rounding
STEP_BITS = 18  # of a float's 23, which leaves 32 steps to each doubling of the distance


@compiled
def queue_clusters(view: Record, surfaces: Records, waiting: Records, queues: Records) -> None:
    """Lists the clusters in view in `waiting`.

    Each band of rows has `queues` from near to far, and each queue starts a chain of entries in `waiting`.
    """
    for queue in range(len(queues)):
        queues[queue] = NONE
    count, corners = 0, lane_numbers()
    first_step = f32(view.max_nearness).view(i32) >> STEP_BITS
    for place in range(len(surfaces)):
        surface = surfaces[place]
        mesh = view_at(surface.mesh, MESH)
        for cluster in range(-(-mesh.packet_count // PACKETS_PER_CLUSTER)):
            box = view_at(mesh.boxes + cluster * BOX_BYTES, BOX)
            low, high = box.low, box.high
            x = where(corners & 1 == 0, low[0], high[0])
            y = where(corners & 2 == 0, low[1], high[1])
            z = where(corners & 4 == 0, low[2], high[2])
            x, y, w = on_screen(surface, (x, y, z))
            entry, step = waiting[count], 0
            if true_lanes(too_near(view, w)):
                if _all_beyond_one_plane(outside(view, (x, y, w))):
                    continue
                entry.left, entry.right, entry.top, entry.bottom = 0, view.width, 0, view.height
                entry.nearest = view.max_nearness
            else:
                nearness = 1 / w
                x, y = x * nearness, y * nearness
                entry.left, entry.right = (
                    least(ceiling(x - SLACK_PX, view.width)),
                    most(ceiling(x + SLACK_PX, view.width)),
                )
                entry.top, entry.bottom = (
                    least(ceiling(y - SLACK_PX, view.height)),
                    most(ceiling(y + SLACK_PX, view.height)),
                )
                if entry.left == entry.right or entry.top == entry.bottom:
                    continue
                nearest = i32(most(reinterpret(nearness * SLACK, i32)))
                entry.nearest = nearest.view(f32)
                step = min(max(first_step - (nearest >> STEP_BITS), 0), DEPTH_STEPS - 1)
            queue = entry.top // view.band_rows * DEPTH_STEPS + step
            entry.surface, entry.cluster, entry.next = place, cluster, queues[queue]
            queues[queue] = count
            count += 1


@inlined
def is_hidden(view: Record, entry: Record, nearness: Any, top: int, bottom: int) -> bool:
    """Whether every pixel that the cluster covers in this band already shows something nearer."""
    for y in range(max(entry.top, top), min(entry.bottom, bottom)):
        for x in range(entry.left, entry.right, LANES):
            farther = nearness[lanes_from((y - top) * view.pitch + x)] <= entry.nearest
            if true_lanes(farther & (lane_numbers() < entry.right - x)):
                return False
    return True


@inlined
def too_near(view: Record, w: Any) -> Any:
    return w * view.max_nearness < 1


@inlined
def outside(view: Record, point: Triple) -> Any:
    """A byte for each side of the picture and for the near plane, with a bit for each lane beyond it."""
    x, y, w = point
    sideways = true_lanes(x + w < 0) | true_lanes(x > view.width * w) << LANES
    upright = true_lanes(y + w < 0) | true_lanes(y > view.height * w) << LANES
    return sideways | upright << 2 * LANES | true_lanes(too_near(view, w)) << 4 * LANES


@inlined
def _all_beyond_one_plane(lanes: int) -> bool:
    while lanes and lanes & ALL_LANES != ALL_LANES:
        lanes >>= LANES
    return lanes != 0


@inlined
def beyond_any_plane(lanes: int) -> int:
    return (lanes | lanes >> LANES | lanes >> 2 * LANES | lanes >> 3 * LANES | lanes >> 4 * LANES) & ALL_LANES


@inlined
def ceiling(value: Any, limit: int) -> Any:
    """The first pixel centre at or past `value`, held between 0 and `limit`. NaN gives 0."""
    return convert(ceil(at_most(at_least(value, 0), limit)), i32)
