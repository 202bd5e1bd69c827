"""Which objects of a nuScenes photograph show well enough to be asked about."""

import numpy as np

from benchmark.metavqa.marks import MAX_DISTANCE_M, MIN_PIXELS, Ids, Region
from benchmark.vqa.graph import EGO, Node
from scenes.nuscenes.photos import Photo
from scenes.nuscenes.projection import Projection
from scenes.traffic.footprints import overlap

MIN_LIDAR_POINTS = 5
MIN_SHARE_IN_PICTURE, MIN_SHARE_UNHIDDEN = 0.5, 0.6
GIRTH = 0.5  # A person is about half as wide as their box, and a label on the box would cover them.
# Any other category, such as a rack of bicycles, only hides what is behind it.
KIND_OF = {
    "animal": "animal",
    "human.pedestrian.adult": "pedestrian",
    "human.pedestrian.child": "pedestrian",
    "human.pedestrian.construction_worker": "pedestrian",
    "human.pedestrian.police_officer": "pedestrian",
    "human.pedestrian.personal_mobility": "scooter",
    "human.pedestrian.stroller": "stroller",
    "human.pedestrian.wheelchair": "wheelchair",
    "movable_object.barrier": "traffic barrier",
    "movable_object.debris": "traffic object",
    "movable_object.pushable_pullable": "traffic object",
    "movable_object.trafficcone": "traffic cone",
    "vehicle.bicycle": "bike",
    "vehicle.bus.bendy": "bus",
    "vehicle.bus.rigid": "bus",
    "vehicle.car": "car",
    "vehicle.construction": "construction vehicle",
    "vehicle.emergency.ambulance": "ambulance",
    "vehicle.emergency.police": "police vehicle",
    "vehicle.motorcycle": "motorcycle",
    "vehicle.trailer": "trailer",
    "vehicle.truck": "truck",
}


def sight(photo: Photo) -> tuple[Ids, dict[int, Region], dict[int, Node]]:
    """The object at each pixel, and by id the regions and nodes of those to mark, nearest first.

    As in a drawn frame, our car is centred below the camera and faces the way that it looks.
    """
    projection = Projection(photo)
    (ids, alone_px), windows = projection.nearest_boxes(), projection.windows()
    footprints = projection.footprints()
    shown_px = np.bincount(ids[ids > 0], minlength=len(windows) + 1)[1:]
    inside, whole = (
        np.prod(each[:, 2:] - each[:, :2], axis=1) for each in (windows, projection.rectangles())
    )
    ranges_m = np.hypot(footprints[:, 0], footprints[:, 1])
    clear = (
        (ranges_m <= MAX_DISTANCE_M)
        # Walls and hedges have no boxes. What they hide has few returns, and its annotators say so.
        & (photo.boxes["lidar_points"] >= MIN_LIDAR_POINTS)
        & (photo.boxes["mostly_hidden"] == 0)
        & (inside >= MIN_SHARE_IN_PICTURE * whole)
        & (shown_px > np.maximum(MIN_PIXELS, MIN_SHARE_UNHIDDEN * alone_px))
        & ~overlap(footprints, EGO.footprint)  # Turned to face sideways, our car may reach the next lane.
    )
    regions, nodes = {}, {}
    for index in sorted(np.flatnonzero(clear).tolist(), key=ranges_m.__getitem__):
        if kind := KIND_OF.get(photo.categories[int(photo.boxes["category"][index])]):
            regions[index + 1] = Region(tuple(windows[index].tolist()), int(shown_px[index]), GIRTH)
            nodes[index + 1] = Node(kind, "", *footprints[index].tolist())
    return ids, regions, nodes
