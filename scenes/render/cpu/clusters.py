"""A mesh's triangles, regrouped so that those which lie together can be culled together."""

import numpy as np
from numpy.typing import NDArray

from scenes.geometry.shapes import Mesh
from scenes.render.cpu.records import BOX, LANES, PACKET, PACKETS_PER_CLUSTER, Records, aligned_zeros

CLUSTER_TRIANGLES = PACKETS_PER_CLUSTER * LANES
CELLS = 1024  # along each axis
# Each cell's number with two zeros after every bit, so that three of them interleave.
_SPREAD = sum((np.arange(CELLS, dtype=np.uint32) >> bit & 1) << 3 * bit for bit in range(10))


def clustered(mesh: Mesh) -> tuple[Records, Records]:
    """Returns the mesh's packets of triangles, and the box of each cluster."""
    count = len(mesh.triangles)
    order = _along_z_curve(mesh) if count > CLUSTER_TRIANGLES else np.arange(count)
    order = np.concatenate([order, order[-1:].repeat(-count % CLUSTER_TRIANGLES)])
    triangles = mesh.triangles.take(order, axis=0)
    triangles[count:] = triangles[count:, :1]  # The spare lanes hold points, which draw nothing.
    corners = mesh.positions.take(triangles, axis=0)
    packets = aligned_zeros(-(-count // LANES), PACKET)
    packets["index"] = order.reshape(-1, LANES)[: len(packets)]
    packets["first_vertex"] = triangles[:, 0].reshape(-1, LANES)[: len(packets)]
    by_lane = corners.reshape(-1, LANES, 9).transpose(0, 2, 1)
    packets["corners"].reshape(-1, 9, LANES)[:] = by_lane[: len(packets)]
    points = corners.reshape(-1, 3 * CLUSTER_TRIANGLES, 3).transpose(0, 2, 1).copy()
    return packets, np.hstack([np.fmin.reduce(points, axis=2), np.fmax.reduce(points, axis=2)]).ravel().view(
        BOX
    )


def _along_z_curve(mesh: Mesh) -> NDArray[np.int64]:
    """The triangles in the Morton order of their first corners."""
    axes = mesh.positions.T.copy()
    with np.errstate(
        all="ignore"
    ):  # Any order draws the same picture, so a flat or broken mesh may have any.
        axes -= axes.min(axis=1, keepdims=True)
        x, y, z = np.take(_SPREAD, (axes * (CELLS / axes.max())).astype(np.int32), mode="clip")
    places = (x | y << 1 | z << 2).take(mesh.triangles[:, 0]).astype(np.int64)
    order: NDArray[np.int64] = np.sort(places << 32 | np.arange(len(places))) & 0xFFFF_FFFF
    return order
