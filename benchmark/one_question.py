"""An environment for the simplest kind of track: one question about some pictures, and one reply."""

import io
from collections.abc import Sequence

from benchmark.budgets import Budgets
from benchmark.dialogue import Briefing, Call, Cue, Ending, Json, Reply, View
from scenes.base.errors import InputError


class OneQuestion:
    """Its answer is {"reply": the text}, or {} until there is one."""

    def __init__(self, instructions: str, question: str, views: Sequence[View], budgets: Budgets) -> None:
        self.briefing = briefing_without_tools(instructions, budgets)
        self._cue, self._answer = Cue(question, views), Json()

    def opening(self) -> Cue:
        return self._cue

    def execute(self, call: Call) -> Json:
        return {"error": "There are no tools. Answer in words."}

    def respond(self, reply: Reply) -> Ending:
        self._answer = {"reply": storable(reply.text)}
        return Ending.FINISHED

    def answer(self) -> Json:
        return self._answer


def briefing_without_tools(instructions: str, budgets: Budgets) -> Briefing:
    """Each prompt is sent alone. Raises InputError for an ablation of anything but the instructions."""
    if budgets.without_tools:
        raise InputError("This track has no tools to take away.")
    return Briefing(budgets.texts({"instructions": instructions})["instructions"], keeps_history=False)


def storable(text: str) -> str:
    """Without NULs and half surrogates, which a database's JSON cannot hold."""
    return text.encode(errors="replace").decode().replace("\0", "\N{REPLACEMENT CHARACTER}")


def practice_question(budgets: Budgets) -> OneQuestion:
    """Shows that an endpoint takes pictures of the track's size. Any reply passes."""

    def draw() -> bytes:
        from PIL import Image  # slow to load, and seldom needed

        Image.new("RGB", (budgets.picture_size_px,) * 2, "teal").save(file := io.BytesIO(), "JPEG")
        return file.getvalue()

    views = [View("practice", draw)]
    return OneQuestion("Answer in one word.", "What colour is this picture?", views, Budgets(1, 1))
