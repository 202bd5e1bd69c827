"""The fields that are needed of each table, and reading one a row at a time: the largest is over 1 GB."""

import codecs
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, ClassVar, TypeAlias, TypeVar

import ijson
import msgspec

from scenes.base.errors import InputError

Name: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9][A-Za-z0-9_.-]{0,59}\Z")]
Number: TypeAlias = Annotated[float, msgspec.Meta(ge=-1e8, le=1e8)]
Length: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1e3)]
Pixels: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=8192)]
Triple: TypeAlias = tuple[Number, Number, Number]


class Row(msgspec.Struct, frozen=True, gc=False):
    table: ClassVar[str]
    token: str


class Placed(Row, frozen=True):
    translation: Triple  # metres
    rotation: tuple[float, float, float, float]  # w, x, y and z

    def __post_init__(self) -> None:
        if not 0.9 < math.hypot(*self.rotation) < 1.1:
            raise ValueError("`rotation` is not a unit quaternion")


class Scene(Row, frozen=True):
    table = "scene"
    name: Name  # It becomes part of the names of files.


class Sample(Row, frozen=True):
    table = "sample"
    scene_token: str
    timestamp: float


class Sensor(Row, frozen=True):
    table = "sensor"
    channel: Name
    modality: str


class Calibration(Placed, frozen=True):
    """A sensor on the car. A camera looks along its z axis, with x to the right and y down."""

    table = "calibrated_sensor"
    sensor_token: str
    camera_intrinsic: list[Triple]


class EgoPose(Placed, frozen=True):
    """The ground below the middle of the car's rear axle, with x ahead and y to the left."""

    table = "ego_pose"


class SampleData(Row, frozen=True):
    table = "sample_data"
    sample_token: str
    ego_pose_token: str
    calibrated_sensor_token: str
    is_key_frame: bool
    filename: str
    width: Pixels = 0
    height: Pixels = 0


class Category(Row, frozen=True):
    table = "category"
    name: str


class Instance(Row, frozen=True):
    table = "instance"
    category_token: str


class Visibility(Row, frozen=True):
    table = "visibility"
    level: str


class Annotation(Placed, frozen=True):
    table = "sample_annotation"
    sample_token: str
    instance_token: str
    visibility_token: str  # empty where nobody judged it
    size: tuple[Length, Length, Length]  # width, length and height
    num_lidar_pts: int


RowT = TypeVar("RowT", bound=Row)
T = TypeVar("T")
SHAPES = (Scene, Sample, Sensor, Calibration, EgoPose, SampleData, Category, Instance, Visibility, Annotation)


class Tables:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.paths = [self.path(shape) for shape in SHAPES]
        if missing := [path.name for path in self.paths if not path.is_file()]:
            raise InputError(f"{folder} lacks {', '.join(missing)}. Unpack nuScenes' metadata again.")

    def path(self, shape: type[Row]) -> Path:
        return self.folder / f"{shape.table}.json"

    def rows(self, shape: type[RowT]) -> Iterator[RowT]:
        path, count = self.path(shape), 0
        try:
            with path.open("rb") as file:
                if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
                    file.seek(0)
                for fields in ijson.items(file, "item", use_float=True):
                    count += 1
                    yield msgspec.convert(fields, shape, strict=False)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        except msgspec.ValidationError as error:
            raise InputError(f"Row {count:,} of {path} has the wrong shape: {error}.") from error
        except (ijson.JSONError, UnicodeError) as error:
            raise InputError(
                f"{path} is cut short, or is not JSON in UTF-8, after {count:,} rows. Unpack it again."
            ) from error

    def look_up(self, found: Mapping[str, T], token: str, shape: type[Row]) -> T:
        """What was found for a row of the table `shape`, which another table refers to."""
        if token not in found:
            raise InputError(
                f"{self.path(shape)} has no row {token[:64]!r}, which another table refers to. "
                "The tables must all come from one archive."
            )
        return found[token]
