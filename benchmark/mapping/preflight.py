"""Two requests that prove an endpoint can play: one that wants a tool call, then one with every picture."""

import threading
from contextlib import suppress
from functools import cache

from cachetools import LRUCache, cached

from benchmark.dialogue import Call, Cue, Ending, Json, Reply
from benchmark.mapping import tools
from benchmark.mapping.environment import MappingEnvironment, draw_frame
from benchmark.track import Budgets
from scenes.blobs import Blobs, Digest
from scenes.blobs.in_memory import MemoryBlobs
from scenes.camera import Pose
from scenes.render import Renderer
from scenes.room import Room
from scenes.rooms.levels import EASY
from scenes.scene import load_scene

# Every split's seeds are HMACs, so none is this one.
SEED = bytes(32)
TURN_BETWEEN_PICTURES = tools.RotateCamera(yaw_deg=37.0, pitch_deg=0.0)
FULL_LOAD = "These pictures check that you can be sent as many as the task allows. Call finish_mapping."


@cache
def _room() -> tuple[Room, dict[Digest, bytes]]:
    """With its files."""
    from scenes.rooms import generate_room

    room = generate_room(seed=SEED, name="preflight", index=0, blobs=(made := MemoryBlobs()), level=EASY)
    return room, {digest: made.get(digest) for digest in (room.scene, *load_scene(made, room.scene).assets)}


@cached(LRUCache(256), lock=threading.Lock())
def _picture(renderer: Renderer, pose: Pose, size_px: int) -> bytes:
    """Cached: most models leave the camera alone in their first reply, so preflights show the same views."""
    return draw_frame(renderer, _room()[0], pose, size_px=size_px)


class _PracticeEpisode(MappingEnvironment):
    def __init__(self, blobs: Blobs, renderer: Renderer, budgets: Budgets) -> None:
        room, files = _room()
        # Each time, since a file that a dealt room shares is erased with that room's run.
        blobs.put_many(files[digest] for digest in blobs.lacking(files))
        super().__init__(room, renderer, budgets)

    def _draw(self, pose: Pose) -> bytes:
        return _picture(self._renderer, pose, self._wording.picture_size_px)


class MappingPreflight:
    def __init__(self, blobs: Blobs, renderer: Renderer, budgets: Budgets) -> None:
        self._episode = _PracticeEpisode(blobs, renderer, budgets)
        self.briefing = self._episode.briefing
        self._called_a_tool, self._may_capture = False, "capture_image" not in budgets.without_tools

    def opening(self) -> Cue:
        return self._episode.opening()

    def execute(self, call: Call) -> Json:
        return self._episode.execute(call)

    def respond(self, reply: Reply) -> Cue | Ending:
        if self._called_a_tool:
            return Ending.FINISHED
        if not reply.calls:
            return self._episode.respond(reply)
        self._called_a_tool = True
        with suppress(tools.RefusedCallError):  # at the picture budget
            while self._may_capture:
                self._episode.survey.run(TURN_BETWEEN_PICTURES)
                self._episode.survey.run(tools.CaptureImage())
        return Cue(FULL_LOAD, self._episode.new_views())

    def answer(self) -> Json:
        return {}
