"""What the ten tools do to the camera, the frames and the submitted positions. Nothing here draws."""

import math
from collections.abc import Collection
from typing import cast

import numpy as np
from msgspec.structs import replace

from benchmark.dialogue import Call, Json
from benchmark.mapping import prompts, tools
from benchmark.mapping.ablations import FIXED_TOUR, GRID_1000
from benchmark.mapping.tools import RefusedCallError
from benchmark.mapping.triangulation import Fix, Judgement, triangulate
from scenes.camera import Floats, Lens, Pose
from scenes.room import Room

LENS = Lens()
LENS_OF_1000 = Lens(width=1000, height=1000)
WORLD_BOUND_M = 15.0
MAX_STEP_M = 1.0
MAX_TURN_DEG = 180.0
MAX_PITCH_DEG = 85.0
RADIUS_MARGIN_M = 0.5
WEAK_PARALLAX_DEG = 3.0
POOR_RAY_RMS_M = 0.1
THRESHOLD_SLACK = 1e-4  # relative; this near a limit, a recorded run may have gone either way


def to_task_frame(room: Room, world_m: Floats) -> Floats:
    return (world_m - room.start.position) @ room.start.rotation


def to_world(room: Room, task_m: Floats) -> Floats:
    return room.start.position + task_m @ room.start.rotation.T


def frame_name(index: int) -> str:
    return f"frame_{index:04d}.png"


def marking_lens(ablations: Collection[str]) -> Lens:
    """The camera as the model is told of it, in whose pixels it marks."""
    return LENS_OF_1000 if GRID_1000 in ablations else LENS


class Survey:
    def __init__(self, room: Room, *, max_pictures: int, ablations: Collection[str] = ()) -> None:
        self.room, self._lens = room, marking_lens(ablations)
        self.camera = room.start
        self.frames = {frame_name(0): room.start}
        self.told = {frame_name(0): self._reported(room.start)}  # the frames' poses as the model has them
        self.predictions: dict[str, list[float]] = {}
        self._max_pictures = max_pictures
        self.ids = {target.id for target in room.targets}
        self.toured = self._tour() if FIXED_TOUR in ablations else []  # the result of each capture

    def run(self, arguments: tools.Arguments) -> Json:
        match arguments:
            case tools.ListEntities():
                entities = entity_library(self.room)
                return {"entities": entities, "count": len(entities), **self._radius()}
            case tools.GetCameraPose():
                return self._describe(self.camera)
            case tools.GetCameraIntrinsics():
                return _intrinsics(self._lens)
            case tools.CaptureImage():
                return self._capture()
            case tools.SetCameraPosition(x, y, z):
                return self._go_to(to_world(self.room, np.array([x, y, z])))
            case tools.MoveCamera(forward, right, up):
                return self._step(forward, right, up)
            case tools.RotateCamera(yaw_deg, pitch_deg):
                return self._turn(yaw_deg, pitch_deg)
            case tools.TriangulateObservations(entity, observations):
                return self._triangulate(entity, observations)
            case tools.SubmitPositions(predictions):
                return self._submit(predictions)
            case tools.FinishMapping():
                return {"finished": True, "submitted": len(self.predictions), "total": len(self.ids)}
        raise TypeError(arguments)

    def is_past(self, value: float, limit: float, judgement: Judgement, entity: str = "") -> bool:
        """Every measured threshold is judged here, so that an upload's replay can give way at its edge."""
        return value > limit

    def _tour(self) -> list[Json]:
        from benchmark.mapping.tour import PLACES, visit  # slow to load, and seldom needed

        calls = cast(list[Json], [call for place in range(PLACES) for call in visit(place)])
        results = [self.run(tools.read_call(Call(call["name"], call["arguments"]))) for call in calls]
        self.camera = self.room.start
        return [result for result in results if "path" in result]

    def _radius(self) -> Json:
        return {"target_radius_m": self.room.target_radius_m}

    def _too_far(self, point_m: Floats | list[float], judgement: Judgement, entity: str = "") -> bool:
        return self.is_past(
            math.hypot(*point_m), self.room.target_radius_m + RADIUS_MARGIN_M, judgement, entity
        )

    def _reported(self, pose: Pose) -> tuple[Floats, Floats]:
        """A pose's position and rotation as the model is told them: in the task frame, and rounded."""
        rotation = self.room.start.rotation.T @ pose.rotation
        # Adding zero turns -0.0 into 0.0.
        return to_task_frame(self.room, pose.position).round(6) + 0.0, rotation.round(6) + 0.0

    def _describe(self, pose: Pose) -> Json:
        position, rotation = self._reported(pose)
        return {
            "xyz_m": position.tolist(),
            "camera_to_task_rotation": rotation.tolist(),
            "axes": prompts.AXES,
            "units": "metres",
        }

    def _capture(self) -> Json:
        if len(self.frames) >= self._max_pictures:
            raise RefusedCallError(f"All {self._max_pictures} pictures have been taken. Work from those.")
        name = frame_name(len(self.frames))
        self.frames[name], self.told[name] = self.camera, self._reported(self.camera)
        size = {"width": self._lens.width, "height": self._lens.height}
        return {"path": name, **size, "pose": self._describe(self.camera)}

    def _go_to(self, world_m: Floats) -> Json:
        if self.is_past(np.abs(world_m).max(), WORLD_BOUND_M, "refusal"):
            raise RefusedCallError("That is outside the world. Stay nearer to the start.")
        x, y, z = world_m.tolist()
        self.camera = replace(self.camera, x=x, y=y, z=z)
        return self._describe(self.camera)

    def _step(self, forward: float, right: float, up: float) -> Json:
        if self.is_past(math.hypot(forward, right, up), MAX_STEP_M, "refusal"):
            raise RefusedCallError(
                "A step may be at most 1 m long. Take several, or use set_camera_position."
            )
        level = replace(self.camera, pitch_deg=0.0).rotation
        return self._go_to(self.camera.position + level @ np.array([forward, -right, up]))

    def _turn(self, yaw_deg: float, pitch_deg: float) -> Json:
        if self.is_past(max(abs(yaw_deg), abs(pitch_deg)), MAX_TURN_DEG, "refusal"):
            raise RefusedCallError("A turn may be at most 180 degrees each way.")
        pitch = min(max(self.camera.pitch_deg + pitch_deg, -MAX_PITCH_DEG), MAX_PITCH_DEG)
        self.camera = replace(self.camera, yaw_deg=self.camera.yaw_deg + yaw_deg, pitch_deg=pitch)
        return self._describe(self.camera)

    def _triangulate(self, entity: str, observations: list[tools.PixelObservation]) -> Json:
        if entity not in self.ids:
            raise RefusedCallError("That id is not in list_entities.")
        if not 2 <= len(observations) <= tools.MAX_OBSERVATIONS:
            raise RefusedCallError(f"Give from 2 to {tools.MAX_OBSERVATIONS} observations.")
        if any(seen.frame not in self.frames for seen in observations):
            last = frame_name(len(self.frames) - 1)
            raise RefusedCallError(f"Unknown frame. The frames so far are {frame_name(0)} to {last}.")
        pixels = np.array([seen.pixel_xy for seen in observations])
        # A grid from 0 to 1000 includes its far edge.
        side = self._lens.width + (self._lens is LENS_OF_1000)
        if (pixels < 0).any() or (pixels >= side).any():
            raise RefusedCallError(
                f"A pixel is outside the frame: each coordinate is at least 0 and below {side}."
            )
        positions, rotations = zip(*(self.told[seen.frame] for seen in observations), strict=True)
        directions = np.einsum("nij,nj->ni", rotations, self._lens.rays(pixels))
        fix = triangulate(np.array(positions), directions, self.is_past)
        return {
            "id": entity,
            "xyz_m": fix.point_m.round(4).tolist(),
            "ray_rms_m": round(fix.ray_rms_m, 4),
            "ray_distances_m": fix.ray_distances_m.round(4).tolist(),
            "max_parallax_deg": round(fix.max_parallax_deg, 3),
            "caution": self.caution(fix),
            "observation_count": len(observations),
        }

    def caution(self, fix: Fix) -> str | None:
        if self._too_far(fix.point_m, "caution"):
            return "This point is farther from the start than any listed object. Check the marks."
        is_weak = self.is_past(WEAK_PARALLAX_DEG, fix.max_parallax_deg, "caution")
        if is_weak or self.is_past(fix.ray_rms_m, POOR_RAY_RMS_M, "caution"):
            return "The rays are close to parallel or miss each other. Add a view from farther to the side."
        return None

    def _submit(self, predictions: list[tools.Prediction]) -> Json:
        accepted, unknown, outside = {}, [], []
        for prediction in predictions:
            if prediction.id not in self.ids:
                unknown.append(prediction.id)
            elif self._too_far(prediction.xyz_m, "rejection", prediction.id):
                outside.append(prediction.id)
            else:
                accepted[prediction.id] = prediction.xyz_m
        self.predictions |= accepted
        return {
            "accepted": len(accepted),
            "rejected_unknown_ids": unknown,
            "rejected_outside_radius": outside,
            **self._radius(),
            "submitted_total": len(self.predictions),
            "entity_total": len(self.ids),
        }


def entity_library(room: Room) -> list[Json]:
    return [{"id": t.id, "category": t.category, "group": t.group} for t in room.targets]


def _intrinsics(lens: Lens) -> Json:
    focal, cx, cy = lens.focal_px, lens.width / 2, lens.height / 2
    return {
        "width": lens.width,
        "height": lens.height,
        "K": [[focal, 0.0, cx], [0.0, focal, cy], [0.0, 0.0, 1.0]],
        "fx": focal,
        "fy": focal,
        "cx": cx,
        "cy": cy,
        "near_m": lens.near_m,
        "far_m": lens.far_m,
    }
