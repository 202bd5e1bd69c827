"""The rules of a mapping episode: budgets, nudges, reminders and endings."""

from functools import partial

from msgspec.structs import replace

from benchmark.dialogue import Briefing, Call, Cue, Ending, Flaw, Json, Reply, View
from benchmark.mapping.prompts import MappingWording
from benchmark.mapping.survey import LENS, Survey
from benchmark.mapping.tools import RefusedCallError, offered_tools, read_call
from benchmark.track import Budgets
from scenes.camera import Pose
from scenes.render import Renderer
from scenes.room import Room

MAX_IDLE_REPLIES = 3
REMIND_AT_REPLIES_LEFT = (10, 3)


class MappingEnvironment:
    def __init__(self, room: Room, renderer: Renderer, budgets: Budgets) -> None:
        self._wording, self._tools = MappingWording(budgets), offered_tools(without=budgets.without_tools)
        self.briefing = Briefing(self._wording.say("instructions"), list(self._tools.values()))
        self.survey = Survey(room, max_pictures=budgets.max_pictures)
        self._renderer = renderer
        self._replies_left = budgets.max_turns
        self._idle_replies = 0
        self._frames_shown = 0
        self._asked_to_finish = False
        self._last_call_finished = False

    def opening(self) -> Cue:
        return Cue(self._wording.say("opening"), self.new_views())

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
        return draw_frame(self._renderer, self.survey.room, pose, size_px=self._wording.picture_size_px)


def draw_frame(renderer: Renderer, room: Room, pose: Pose, *, size_px: int) -> bytes:
    """The JPEG that a model is sent."""
    from scenes.render.pictures import to_jpeg  # OpenCV is slow to load, and only players draw.

    lens = LENS if size_px <= LENS.width else replace(LENS, width=size_px, height=size_px)
    return to_jpeg(renderer.draw(room.scene, pose, lens), size_px=size_px)
