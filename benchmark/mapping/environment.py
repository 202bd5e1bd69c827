"""The rules of a mapping episode: budgets, nudges, reminders and endings."""

from collections.abc import Collection
from functools import partial

from msgspec.structs import replace

from benchmark.clients.loose_json import dump
from benchmark.dialogue import Briefing, Call, Cue, Ending, Flaw, Json, Reply, View
from benchmark.mapping.ablations import BOXED_TARGETS, FIXED_TOUR
from benchmark.mapping.prompts import MappingWording
from benchmark.mapping.survey import LENS, Survey
from benchmark.mapping.tools import RefusedCallError, offered_tools, read_call
from benchmark.track import Budgets
from scenes.base.errors import InputError
from scenes.camera import Pose
from scenes.render import Renderer, draw_with_ids
from scenes.room import Room

MAX_IDLE_REPLIES = 3
TOUR_PICTURES = 97  # with the opening one
REMIND_AT_REPLIES_LEFT = (10, 3)
POSE_KEYS = ("xyz_m", "camera_to_task_rotation")


class MappingEnvironment:
    def __init__(self, room: Room, renderer: Renderer, budgets: Budgets) -> None:
        if FIXED_TOUR in budgets.ablations and budgets.pictures_at_once < TOUR_PICTURES:
            raise InputError(f"The fixed tour needs {TOUR_PICTURES} pictures at once.")
        self._wording, self._budgets = MappingWording(budgets), budgets
        self._tools = offered_tools(without=budgets.without_tools, ablations=budgets.ablations)
        self.briefing = Briefing(self._wording.say("instructions"), list(self._tools.values()))
        self.survey = Survey(room, max_pictures=budgets.max_pictures, ablations=budgets.ablations)
        self._renderer = renderer
        self._replies_left = budgets.max_turns
        self._idle_replies = 0
        self._frames_shown = 0
        self._asked_to_finish = False
        self._last_call_finished = False

    def opening(self) -> Cue:
        poses = (
            dump({"path": taken["path"]} | {key: taken["pose"][key] for key in POSE_KEYS})
            for taken in self.survey.toured
        )
        return Cue("\n".join([self._wording.say("opening"), *poses]), self.new_views())

    def execute(self, call: Call) -> Json:
        try:
            result = self.survey.run(read_call(call, self._tools))
        except RefusedCallError as refusal:
            result = {"error": str(refusal)}
        self._last_call_finished = "finished" in result
        self._asked_to_finish |= self._last_call_finished
        return result

    def respond(self, reply: Reply) -> Cue | Ending:
        self._replies_left -= 1
        malformed = reply.flaw is Flaw.MALFORMED
        self._idle_replies = 0 if reply.calls or malformed else self._idle_replies + 1
        if self._asked_to_finish:
            return Ending.FINISHED
        if self._idle_replies == MAX_IDLE_REPLIES:
            return Ending.IDLE
        if self._replies_left == 0:
            return Ending.OUT_OF_TURNS
        notes = []
        if malformed:
            notes.append(self._wording.say("malformed"))
        elif not reply.calls:
            submitted, total = len(self.survey.predictions), len(self.survey.room.targets)
            notes.append(self._wording.say("nudge", submitted=submitted, total=total))
        if self._replies_left in REMIND_AT_REPLIES_LEFT:
            notes.append(self._wording.say("reminder", replies_left=self._replies_left))
        return Cue(" ".join(notes), self.new_views())

    def answer(self) -> Json:
        # "Finished" follows the official harness's rule, so that finished-only scores compare with the
        # paper's.
        return {"predictions": dict(self.survey.predictions), "finished": self._last_call_finished}

    def new_views(self) -> list[View]:
        frames = list(self.survey.frames.items())[self._frames_shown :]
        self._frames_shown += len(frames)
        return [View(name, partial(self._draw, pose)) for name, pose in frames]

    def _draw(self, pose: Pose) -> bytes:
        size_px, ablations = self._budgets.picture_size_px, self._budgets.ablations
        return draw_frame(self._renderer, self.survey.room, pose, size_px=size_px, ablations=ablations)


def draw_frame(
    renderer: Renderer, room: Room, pose: Pose, *, size_px: int, ablations: Collection[str] = ()
) -> bytes:
    """The JPEG that a model is sent."""
    from scenes.render.pictures import shrink, to_jpeg  # OpenCV is slow to load, and only players draw.

    lens = LENS if size_px <= LENS.width else replace(LENS, width=size_px, height=size_px)
    if BOXED_TARGETS not in ablations:
        return to_jpeg(renderer.draw(room.scene, pose, lens), size_px=size_px)
    from benchmark.mapping.boxing import boxed

    rgb, ids = draw_with_ids(renderer, room.scene, pose, lens)
    return to_jpeg(boxed(shrink(rgb, size_px=size_px), ids, room.targets), size_px=size_px)
