"""Made-up nuScenes folders. The car stands askew in the world, so a confusion of frames shows."""

import hashlib
import io
import json
import math
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from scenes.nuscenes.tables import SHAPES

TEST_SCENES, TRAINING_SCENES = ("road-1", "road-2"), ("road-3", "road-4")
WIDTH, HEIGHT, FOCAL_PX = 800, 450, 640.0
CAR_XY_M, CAR_YAW_DEG = (400.0, 1200.0), 125.0
# Metres ahead of the rear axle, and degrees to the left. Both are 1.5 m up.
CAMERAS = {"CAM_FRONT": (1.7, 0.0), "CAM_BACK_LEFT": (1.0, 90.0)}
SIZES_M = {  # width, length and height
    "vehicle.car": (2.0, 4.0, 1.5),
    "vehicle.truck": (2.8, 10.0, 3.6),
    "human.pedestrian.adult": (0.8, 0.8, 1.8),
    "movable_object.trafficcone": (0.5, 0.5, 0.9),
    "static_object.bicycle_rack": (3.0, 1.0, 1.6),
}
LEVELS = ("v0-40", "v40-60", "v60-80", "v80-100")
TABLES = [shape.table for shape in SHAPES]


class Thing(NamedTuple):
    """Placed from the ground below the front camera."""

    category: str
    ahead_m: float
    left_m: float
    yaw_deg: float = 0.0
    base_m: float = 0.0
    lidar_points: int = 30
    visibility: str = "4"


STREET = (
    Thing("vehicle.truck", 17, 6.5),
    Thing("vehicle.car", 16, 0),
    Thing("vehicle.car", 22, -5, yaw_deg=180),
    Thing("human.pedestrian.adult", 7, -3.6, yaw_deg=90),
    Thing("movable_object.trafficcone", 6, 1.3),
    Thing("vehicle.car", -0.7, 15, yaw_deg=90),
)


def token(*parts):
    return hashlib.md5(repr(parts).encode()).hexdigest()


def write_nuscenes(root, scenes=TEST_SCENES[:1], things=STREET, *, moments=1, sweeps=1, version="v1.0-mini"):
    """`sweeps` is the rows of `sample_data` that follow each key frame and have no annotations."""
    (tables := root / version).mkdir(parents=True)
    with ExitStack() as stack:
        files = {name: stack.enter_context((tables / f"{name}.json").open("w")) for name in TABLES}
        started = set()
        for table, row in _rows(root, scenes, things, moments, sweeps):
            files[table].write(f"{',' if table in started else '['}\n{json.dumps(row)}")
            started.add(table)
        for table, file in files.items():
            file.write("\n]" if table in started else "[]")
    return root


def edit_table(root, table, edit):
    rows = json.loads((path := root / "v1.0-mini" / f"{table}.json").read_text())
    edit(rows)
    path.write_text(json.dumps(rows))


def _rows(root, scenes, things, moments, sweeps):
    Image.new("RGB", (WIDTH, HEIGHT), (90, 90, 90)).save(jpeg := io.BytesIO(), "JPEG")
    car, origin = _turn(CAR_YAW_DEG), np.array([*CAR_XY_M, 0])
    pose, boxes = _placed(origin, car), []
    for thing in things:
        size_m = SIZES_M[thing.category]
        center = origin + car.apply((thing.ahead_m + 1.7, thing.left_m, thing.base_m + size_m[2] / 2))
        seen = {"num_lidar_pts": thing.lidar_points, "visibility_token": thing.visibility, "size": size_m}
        boxes.append(_placed(center, car * _turn(thing.yaw_deg)) | seen)
    yield from _fixed_rows()
    for scene in scenes:
        yield "scene", {"token": token(scene), "name": scene}
        for index, thing in enumerate(things):
            yield "instance", {"token": token(scene, "of", index), "category_token": token(thing.category)}
        for moment in range(moments):
            sample = token(scene, moment)
            yield "sample", {"token": sample, "scene_token": token(scene), "timestamp": 500_000 * moment}
            for index, box in enumerate(boxes):
                own = token(sample, index)
                links = {"sample_token": sample, "instance_token": token(scene, "of", index)}
                yield "sample_annotation", {"token": own, "prev": own, "next": own} | links | box
            for channel in CAMERAS:
                (folder := root / "samples" / channel).mkdir(parents=True, exist_ok=True)
                (folder / f"{scene}+0800__{channel}__{moment}.jpg").write_bytes(jpeg.getvalue())
                for sweep in range(1 + sweeps):
                    own, kind = token(sample, channel, sweep), "sweeps" if sweep else "samples"
                    name = f"{kind}/{channel}/{scene}+0800__{channel}__{moment + 1000 * sweep}.jpg"
                    links = {"sample_token": sample, "ego_pose_token": own, "prev": own, "next": own}
                    picture = {"filename": name, "width": WIDTH, "height": HEIGHT, "is_key_frame": not sweep}
                    yield "ego_pose", {"token": own, "timestamp": 500_000 * moment} | pose
                    yield "sample_data", {"token": own, "calibrated_sensor_token": channel} | links | picture


def _fixed_rows():
    yield from (("category", {"token": token(name), "name": name}) for name in SIZES_M)
    yield from (("visibility", {"token": str(n), "level": level}) for n, level in enumerate(LEVELS, start=1))
    yield "sensor", {"token": "lidar", "channel": "LIDAR_TOP", "modality": "lidar"}
    looking_ahead = Rotation.from_matrix([(0, 0, 1), (-1, 0, 0), (0, -1, 0)])
    lens = [(FOCAL_PX, 0, WIDTH / 2), (0, FOCAL_PX, HEIGHT / 2), (0, 0, 1)]
    for channel, (ahead_m, yaw_deg) in CAMERAS.items():
        yield "sensor", {"token": token(channel), "channel": channel, "modality": "camera"}
        camera = {"token": channel, "sensor_token": token(channel), "camera_intrinsic": lens}
        yield "calibrated_sensor", camera | _placed((ahead_m, 0, 1.5), _turn(yaw_deg) * looking_ahead)


def _turn(yaw_deg):
    return Rotation.from_rotvec((0, 0, math.radians(yaw_deg)))


def _placed(translation, rotation):
    return {
        "translation": list(map(float, translation)),
        "rotation": rotation.as_quat(scalar_first=True).tolist(),
    }
