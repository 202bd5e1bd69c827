"""Joining the tables into photographs. Only the rows of the chosen scenes and cameras are kept."""

import logging
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scenes.base.errors import InputError
from scenes.nuscenes import tables as t
from scenes.nuscenes.layout import Layout

FRONT, EVERY_CAMERA = "front", "all"
MOSTLY_HIDDEN = ("v0-40", "v40-60")  # levels of visibility, in per cent of an object
# Plain numbers, since the full set has over a million boxes. `category` is an index.
BOX = np.dtype(
    [
        ("center_m", float, 3),
        ("rotation", float, 4),
        ("width_length_height_m", float, 3),
        ("category", float),
        ("lidar_points", float),
        ("mostly_hidden", float),
    ]
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Photo:
    scene: str
    moment: int  # which of the scene's annotated moments, from 0. There are two a second.
    camera: str  # such as back-left
    path: Path
    size_px: tuple[int, int]
    calibration: t.Calibration
    pose: t.EgoPose
    boxes: NDArray[np.void]  # of BOX: all that is around the car, in the world's frame
    categories: Sequence[str]

    def pixels(self) -> NDArray[np.uint8]:
        try:
            with Image.open(self.path, formats=["JPEG", "PNG"]) as image:
                if image.size != self.size_px:
                    raise InputError(
                        f"{self.path} is {image.width} by {image.height} px, and its calibration is for "
                        f"{self.size_px[0]} by {self.size_px[1]}. Use the pictures as they were published."
                    )
                return np.asarray(image.convert("RGB"))
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise InputError(f"{self.path} cannot be read as a picture: {error}. Unpack it again.") from error


class _Moment(NamedTuple):
    scene: str
    number: int


class _KeyFrame(NamedTuple):
    moment: _Moment
    channel: str
    calibration: t.Calibration
    row: t.SampleData


def read_photos(layout: Layout, cameras: Collection[str], is_wanted: Callable[[str], bool]) -> list[Photo]:
    """Those of the scenes whose names are wanted, less any scene that has no pictures here."""
    tables = t.Tables(layout.tables)
    channels = _channels(tables, cameras)
    if not (moments := _moments(tables)) or next(tables.rows(t.Annotation), None) is None:
        raise InputError(f"{layout.tables} has no annotated samples. Use v1.0-mini or v1.0-trainval.")
    if not (scenes := set(filter(is_wanted, {moment.scene for moment in moments.values()}))):
        return []
    frames = _with_pictures(_key_frames(tables, moments, scenes, channels), layout, channels)
    pose_tokens = {frame.row.ego_pose_token for frame, _ in frames}
    poses = {pose.token: pose for pose in tables.rows(t.EgoPose) if pose.token in pose_tokens}
    categories, boxes = _boxes(tables, moments, {frame.moment for frame, _ in frames})
    return [
        Photo(
            *moment,
            _camera_name(channel),
            path,
            (row.width, row.height),
            calibration,
            tables.look_up(poses, row.ego_pose_token, t.EgoPose),
            boxes[moment],
            categories,
        )
        for (moment, channel, calibration, row), path in frames
    ]


def _camera_name(channel: str) -> str:
    return channel.strip().lower().replace("_", "-").removeprefix("cam-")


def _channels(tables: t.Tables, cameras: Collection[str]) -> list[str]:
    known = {
        _camera_name(row.channel): row.channel for row in tables.rows(t.Sensor) if row.modality == "camera"
    }
    names = set(map(_camera_name, cameras))
    if unknown := names - {*known, EVERY_CAMERA}:
        choices = ", ".join([*known, EVERY_CAMERA])
        raise InputError(f"{tables.folder} has no camera {min(unknown)!r}. Choose from: {choices}.")
    return [channel for name, channel in known.items() if names & {name, EVERY_CAMERA}]


def _moments(tables: t.Tables) -> dict[str, _Moment]:
    """By the token of each sample."""
    scenes = {row.token: row.name for row in tables.rows(t.Scene)}
    if repeated := [name for name, count in Counter(scenes.values()).items() if count > 1]:
        raise InputError(f"{tables.path(t.Scene)} has several scenes named {repeated[0]}.")
    moments, counts = {}, Counter[str]()
    for sample in sorted(tables.rows(t.Sample), key=lambda sample: sample.timestamp):
        scene = tables.look_up(scenes, sample.scene_token, t.Scene)
        moments[sample.token] = _Moment(scene, counts[scene])
        counts[scene] += 1
    return moments


def _key_frames(
    tables: t.Tables, moments: Mapping[str, _Moment], scenes: Collection[str], channels: Collection[str]
) -> list[_KeyFrame]:
    sensors = {row.token: row.channel for row in tables.rows(t.Sensor)}
    calibrations = {row.token: row for row in tables.rows(t.Calibration)}
    frames = {}
    for row in tables.rows(t.SampleData):
        if (
            row.is_key_frame
            and (moment := tables.look_up(moments, row.sample_token, t.Sample)).scene in scenes
        ):
            calibration = tables.look_up(calibrations, row.calibrated_sensor_token, t.Calibration)
            if (channel := tables.look_up(sensors, calibration.sensor_token, t.Sensor)) in channels:
                _require_camera(tables, calibration, row)
                frames[moment, channel] = _KeyFrame(moment, channel, calibration, row)
    return list(frames.values())


def _require_camera(tables: t.Tables, calibration: t.Calibration, row: t.SampleData) -> None:
    if not (row.width and row.height):
        raise InputError(f"{tables.path(t.SampleData)} gives no size for {row.filename[:200]!r}.")
    match calibration.camera_intrinsic:
        case [(focal_x, _, _), (0, focal_y, _), (0, 0, 1)] if min(focal_x, focal_y) >= 1:
            return
    raise InputError(
        f"Row {calibration.token[:64]!r} of {tables.path(t.Calibration)} has no usable `camera_intrinsic`."
    )


def _with_pictures(
    frames: Sequence[_KeyFrame], layout: Layout, channels: Collection[str]
) -> list[tuple[_KeyFrame, Path]]:
    """The full set's pictures come in ten archives of whole scenes, and people often fetch only some."""
    listed = {channel: layout.pictures(channel) for channel in channels}
    paths = [listed[frame.channel].get(PureWindowsPath(frame.row.filename).name) for frame in frames]
    found = [(frame, path) for frame, path in zip(frames, paths, strict=True) if path]
    missing = [frame for frame, path in zip(frames, paths, strict=True) if not path]
    scenes = {frame.moment.scene for frame, _ in found}
    if needed := [frame for frame in missing if frame.moment.scene in scenes or not scenes]:
        others = f", nor {len(needed) - 1:,} more" if len(needed) > 1 else ""
        raise InputError(
            f"Cannot find the picture {needed[0].row.filename[:200]!r}{others}, which {layout.tables} lists. "
            "Unpack the archives of pictures, and give the folder that holds both them and the tables."
        )
    if not found:
        raise InputError(f"{layout.tables} lists no annotated picture from {', '.join(channels)}.")
    if absent := {frame.moment.scene for frame in missing}:
        logger.warning(
            "Scenes left out, as none of their pictures is here: %d, from %s.", len(absent), min(absent)
        )
    return found


def _boxes(
    tables: t.Tables, moments: Mapping[str, _Moment], wanted: Collection[_Moment]
) -> tuple[list[str], dict[_Moment, NDArray[np.void]]]:
    categories = list(tables.rows(t.Category))
    indices = {row.token: index for index, row in enumerate(categories)}
    instances = {
        row.token: tables.look_up(indices, row.category_token, t.Category) for row in tables.rows(t.Instance)
    }
    hidden = {"": False} | {row.token: row.level in MOSTLY_HIDDEN for row in tables.rows(t.Visibility)}
    numbers = defaultdict[_Moment, "array[float]"](lambda: array("d"))
    for row in tables.rows(t.Annotation):
        if (moment := tables.look_up(moments, row.sample_token, t.Sample)) in wanted:
            category = tables.look_up(instances, row.instance_token, t.Instance)
            is_hidden = tables.look_up(hidden, row.visibility_token, t.Visibility)
            numbers[moment].extend(
                (*row.translation, *row.rotation, *row.size, category, row.num_lidar_pts, is_hidden)
            )
    return [row.name for row in categories], {
        moment: np.frombuffer(numbers[moment], BOX) for moment in wanted
    }
