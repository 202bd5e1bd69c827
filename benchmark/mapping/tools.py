"""The ten tools as a model reads them. Each class is both the schema it is shown and the check on a call."""

from collections.abc import Collection
from dataclasses import replace
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Meta

from benchmark.dialogue import Call, Json, Tool
from benchmark.mapping.ablations import FIXED_TOUR, GRID_1000
from scenes.base.errors import InputError

MAX_OBSERVATIONS = 256

# The bounds shut out infinities and NaN, and keep squares finite.
Number = Annotated[float, Meta(ge=-1e150, le=1e150)]


class RefusedCallError(Exception):
    """The message goes to the model as the call's result."""


class Arguments(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    kind: ClassVar[str]


class ListEntities(Arguments, frozen=True):
    """List the objects to locate, each with its id, category and group, and how far from the start the
    farthest of them is."""

    kind = "observe"


class GetCameraPose(Arguments, frozen=True):
    """Report the camera's position and orientation in the task frame."""

    kind = "observe"


class GetCameraIntrinsics(Arguments, frozen=True):
    """Report the camera's picture size, focal lengths, principal point and clipping distances."""

    kind = "observe"


class CaptureImage(Arguments, frozen=True):
    """Take a picture from where the camera is. Returns the frame's name and pose; the picture itself
    follows this turn's tool results."""

    kind = "observe"


class SetCameraPosition(Arguments, frozen=True):
    """Put the camera at a point of the task frame, in metres, without turning it."""

    kind = "move"
    x: Number
    y: Number
    z: Number


class MoveCamera(Arguments, frozen=True):
    """Step the camera by at most 1 m in all. Forward and right are level, along and across its heading;
    up is straight up. Metres; negative values go the other way."""

    kind = "move"
    forward: Number
    right: Number
    up: Number


class RotateCamera(Arguments, frozen=True):
    """Turn the camera from its present direction, by at most 180 degrees each way. Positive yaw turns left
    and positive pitch looks up. Pitch stops at 85 degrees above or below level."""

    kind = "move"
    yaw_deg: Number
    pitch_deg: Number


class PixelObservation(Arguments, frozen=True):
    frame: Annotated[str, Meta(description="A frame's name, such as frame_0003.png.")]
    pixel_xy: Annotated[
        list[Number],
        Meta(min_length=2, max_length=2, description="From the left, then from the top, in the 512 grid."),
    ]


class TriangulateObservations(Arguments, frozen=True):
    """Work out the 3D point that you marked in two or more frames, taken at least 5 cm apart. Returns it in
    the task frame, with how well the rays agree. This does not submit it."""

    kind = "map"
    id: str
    observations: list[PixelObservation]


class Prediction(Arguments, frozen=True):
    id: str
    xyz_m: Annotated[list[Number], Meta(min_length=3, max_length=3)]


class SubmitPositions(Arguments, frozen=True):
    """Submit the centres of some objects, in metres in the task frame. A later position for an id replaces
    the earlier one. Unknown ids and points far outside the target radius are left out and listed."""

    kind = "map"
    predictions: list[Prediction]


class FinishMapping(Arguments, frozen=True):
    """End the episode. The positions submitted so far are scored."""

    kind = "map"


ARGUMENTS: dict[str, type[Arguments]] = {
    "list_entities": ListEntities,
    "get_camera_pose": GetCameraPose,
    "get_camera_intrinsics": GetCameraIntrinsics,
    "capture_image": CaptureImage,
    "set_camera_position": SetCameraPosition,
    "move_camera": MoveCamera,
    "rotate_camera": RotateCamera,
    "triangulate_observations": TriangulateObservations,
    "submit_positions": SubmitPositions,
    "finish_mapping": FinishMapping,
}


def read_call(call: Call, offered: Collection[str] = ARGUMENTS) -> Arguments:
    if call.name not in offered:
        raise RefusedCallError(f"There is no such tool. The tools are: {', '.join(offered)}.")
    if call.arguments is None:
        raise RefusedCallError("The arguments are not a whole JSON object. Were they cut off?")
    try:
        return msgspec.convert(call.arguments, ARGUMENTS[call.name])
    except (msgspec.ValidationError, UnicodeError) as error:
        raise RefusedCallError(f"Wrong arguments: {error!s:.200}") from error


def _describe(name: str, arguments: type[Arguments]) -> Tool:
    _, definitions = msgspec.json.schema_components([arguments], ref_template="{name}")

    def plain(node: Any) -> Any:
        """Many servers cannot follow $ref, and the numeric bounds are of no use to a model."""
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return plain(definitions[node["$ref"]])
        return {k: plain(v) for k, v in node.items() if k not in ("title", "minimum", "maximum")}

    schema: Json = plain(definitions[arguments.__name__])
    description = " ".join(schema.pop("description").split())
    return Tool(name, arguments.kind, description, schema)


TOOLS = tuple(_describe(name, arguments) for name, arguments in ARGUMENTS.items())


def offered_tools(*, without: Collection[str], ablations: Collection[str] = ()) -> dict[str, Tool]:
    if unknown := set(without) - ARGUMENTS.keys():
        raise InputError(f"There is no tool named {min(unknown)!r}. Choose from: {', '.join(ARGUMENTS)}.")
    if "submit_positions" in without:
        raise InputError("Without submit_positions a model could give no answer.")
    if FIXED_TOUR in ablations:
        without = {*without, "capture_image", *(tool.name for tool in TOOLS if tool.kind == "move")}
    offered = map(_in_grid_of_1000, TOOLS) if GRID_1000 in ablations else TOOLS
    return {tool.name: tool for tool in offered if tool.name not in without}


def _in_grid_of_1000(tool: Tool) -> Tool:
    schema = msgspec.json.encode(tool.parameters).replace(b"in the 512 grid", b"from 0 to 1000")
    return replace(tool, parameters=msgspec.json.decode(schema))
