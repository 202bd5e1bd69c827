"""Checks a recorded episode's results against ours. The official harness keeps its camera in float32."""

import math
from collections.abc import Collection, Mapping
from itertools import repeat
from pathlib import PureWindowsPath
from typing import Any, cast

import numpy as np
from msgspec.structs import replace

from benchmark.clients.loose_json import as_text, dump, printable
from benchmark.dialogue import MAX_CALLS_PER_EPISODE, Call, Json
from benchmark.mapping.environment import MappingEnvironment
from benchmark.mapping.survey import THRESHOLD_SLACK, Survey, frame_name
from benchmark.mapping.triangulation import Fix, Judgement
from benchmark.track import Budgets
from scenes.render import Renderer
from scenes.room import Room

POSE_TOLERANCE = 1e-4
TOLERANCES: Mapping[str, float] = {
    "triangulate_observations": 2e-4,
    "get_camera_intrinsics": 1e-3,  # pixels
}
PARALLAX_TOLERANCE_DEG = 2e-3
SLACK_AT_ZERO_M = 5e-6
# No trace has the exact focal length, and many lack the first frame's pose, which is rounded to 6 decimals.
LENS_NOISE, FIRST_POSE_NOISE = 2e-7, 1e-6
OURS_TO_SAY = ("axes", "units")
NOT_ALWAYS_RECORDED = ("near_m", "far_m")


class _RecordedSurvey(Survey):
    """Follows the record at a threshold's edge and, like the official harness, has no picture limit."""

    def __init__(self, room: Room, ablations: Collection[str]) -> None:
        self.recorded: Json | None = None
        self.last_fix: Fix | None = None
        super().__init__(room, max_pictures=MAX_CALLS_PER_EPISODE + 1, ablations=ablations)

    def is_past(self, value: float, limit: float, judgement: Judgement, entity: str = "") -> bool:
        near = math.isclose(value, limit, rel_tol=THRESHOLD_SLACK, abs_tol=SLACK_AT_ZERO_M)
        if self.recorded is None or not near:
            return value > limit
        if judgement == "rejection":
            rejected = self.recorded.get("rejected_outside_radius")
            return isinstance(rejected, list) and entity in rejected
        return "error" in self.recorded if judgement == "refusal" else bool(self.recorded.get("caution"))

    def caution(self, fix: Fix) -> str | None:
        self.last_fix = fix
        return super().caution(fix)


class MappingAudit(MappingEnvironment):
    survey: _RecordedSurvey

    def __init__(self, room: Room, budgets: Budgets) -> None:
        # No model reads these prompts, and no picture is drawn.
        super().__init__(room, cast(Renderer, None), replace(budgets, prompts={}))
        self.survey = _RecordedSurvey(room, budgets.ablations)
        self._knows_first_pose = False

    @property
    def pictures(self) -> int:
        return len(self.survey.frames)

    def expect(self, recorded: Json | None) -> None:
        self.survey.recorded = recorded

    def execute(self, call: Call) -> Json:
        recorded = self.survey.recorded
        if call.name == "submit_positions" and recorded and "error" not in recorded:
            call = self.as_the_harness_reads(call)
        return super().execute(call)

    def verify(self, call: Call, result: Json) -> tuple[Json, str]:
        if (recorded := self.survey.recorded) is None:
            return result, ""
        if "error" in recorded and "error" in result:
            return {"error": printable(as_text(recorded["error"]), 500) or result["error"]}, ""
        if "error" in recorded:
            return result, "the trace has it refused, and the replay ran it."
        if "error" in result:
            return (
                result,
                f"the trace has it succeed, and the replay refused it. {printable(result['error'], 200)}",
            )
        tolerance = TOLERANCES.get(call.name, POSE_TOLERANCE)
        if call.name == "triangulate_observations":
            tolerance += self._unrecorded_noise_m(call)
        try:
            agreed: Json = _agreed(result, recorded, tolerance, "")
        except _DisagreementError as disagreement:
            return result, str(disagreement)
        self._adopt_pose(call.name, agreed)
        return agreed, ""

    def as_the_harness_reads(self, call: Call) -> Call:
        """The official harness lists an unknown id without checking its type or point.

        Scout refuses the batch.
        """
        rows = (call.arguments or {}).get("predictions")
        if not call.arguments or not isinstance(rows, list):
            return call

        def mended(row: Any) -> Any:
            match row:
                case {"id": entity, "xyz_m": _} if not isinstance(entity, list | dict):
                    known = entity in self.survey.ids
                    return row if known else row | {"id": _shown(entity), "xyz_m": [0, 0, 0]}
            return row

        return Call(call.name, call.arguments | {"predictions": list(map(mended, rows))}, call.id)

    def _adopt_pose(self, tool: str, agreed: Json) -> None:
        """Later triangulations start from the poses that the model was told."""
        survey = self.survey
        if tool == "capture_image":
            name, pose = agreed["path"], agreed["pose"]
        elif tool == "get_camera_pose" and survey.camera is survey.room.start:
            name, pose, self._knows_first_pose = frame_name(0), agreed, True
        else:
            return
        survey.told[name] = np.array(pose["xyz_m"], float), np.array(pose["camera_to_task_rotation"], float)

    def _unrecorded_noise_m(self, call: Call) -> float:
        """How far least squares can carry the float32 noise that the trace does not show."""
        fix, frames = self.survey.last_fix, {o["frame"] for o in (call.arguments or {})["observations"]}
        assert fix
        noise = FIRST_POSE_NOISE if frame_name(0) in frames and not self._knows_first_pose else LENS_NOISE
        return noise * ((1 + fix.farthest_m) * math.sqrt(fix.condition) + fix.ray_rms_m * fix.condition)


class _DisagreementError(Exception):
    def __init__(self, key: str, ours: Any, theirs: Any) -> None:
        super().__init__(f"{key} is {_brief(theirs)} in the trace, and {_brief(ours)} in the replay.")


def _agreed(ours: Any, theirs: Any, tolerance: float, key: str) -> Any:
    """The recorded value in our shape, with nothing in it that was not checked."""
    match key, ours, theirs:
        case "path", _, str():
            same = (theirs := PureWindowsPath(theirs).name) == ours  # It splits at either kind of slash.
        case "caution", _, _:
            same = bool(ours) == bool(theirs)
            theirs = printable(as_text(theirs), 500) or ours if same else theirs
        case "rejected_unknown_ids", _, list():
            same = (theirs := list(map(_shown, theirs))) == ours
        case "entities", _, list():
            mine, recorded = _listing(ours), _listing(theirs)
            if mine != recorded:
                raise _DisagreementError(
                    "an entity", *(min(d, default=None) for d in (mine - recorded, recorded - mine))
                )
            return ours
        case _, dict(), dict():
            said = ours | {k: theirs.get(k) for k in ours if k in theirs or k not in NOT_ALWAYS_RECORDED}
            return {k: v if k in OURS_TO_SAY else _agreed(v, said[k], tolerance, k) for k, v in ours.items()}
        case _:
            margin = max(tolerance, PARALLAX_TOLERANCE_DEG) if key == "max_parallax_deg" else tolerance
            same = _is_close(ours, theirs, margin)
    if not same:
        raise _DisagreementError(key, ours, theirs)
    return theirs


def _is_close(ours: Any, theirs: Any, tolerance: float) -> bool:
    if isinstance(ours, list):
        return (
            isinstance(theirs, list)
            and len(ours) == len(theirs)
            and all(map(_is_close, ours, theirs, repeat(tolerance)))
        )
    if isinstance(ours, float):
        return type(theirs) in (int, float) and abs(ours - theirs) <= tolerance
    return bool(ours == theirs)


def _listing(entities: list[Any]) -> set[str]:
    keys = ("id", "category", "group")
    return {" / ".join(str(e.get(key)) for key in keys) if isinstance(e, dict) else "?" for e in entities}


def _shown(entity: Any) -> str:
    return entity if isinstance(entity, str) else dump(entity)


def _brief(value: Any) -> str:
    return "absent" if value is None else printable(dump(value), 150)
