"""Every word that a model is told, apart from the tools. A new split stores a copy."""

import re
from fractions import Fraction
from string import Template

from benchmark.mapping.ablations import BOXED_TARGETS, FIXED_TOUR, GRID_1000
from benchmark.track import Budgets

GRID_PX = 512
AXES = "Task frame: +x forward, +y left and +z up, as the camera stood at the start, tilt included."

TEXTS = {
    "instructions": """\
You control a camera in a furnished 3D scene. Your job is to find where its objects are.

Call list_entities first. For each listed id, estimate the centre of that object's bounding box. Only listed \
ids count. Ids in one group are interchangeable, so give each instance that you find a different id from its \
group.

All positions are in metres in the task frame. Its origin is where the camera starts, and its axes are the \
camera's at that moment: +x forward, +y left, +z up. The camera starts tilted downwards, and these axes \
share that tilt. The frame stays fixed when you move.

One picture gives no depth. To place an object, photograph it from two or more places, mark the same point \
in each picture, and pass the marks to triangulate_observations. Pictures reach you at $picture_size x \
$picture_size pixels, but marks are in the camera's 512 x 512 grid, so multiply what you measure by \
$grid_factor.

Submit only objects that you have seen. Submit early and in batches with submit_positions, and revise as \
often as you like. When you are done, call finish_mapping.

You have $max_turns replies, each of which may hold many tool calls, and $max_pictures \
pictures, counting the first.""",
    "opening": "Here is your first picture, taken from the start. Begin by listing the entities.",
    "nudge": (
        "That reply called no tool. You have submitted $submitted of $total objects. "
        "Carry on with the tools, or call finish_mapping."
    ),
    # Only Gemini withholds a call that it cannot parse. Elsewhere such a call is answered with an error.
    "malformed": "A tool call in that reply was malformed, so it was not run. Make the call again.",
    "reminder": "You have $replies_left replies left. Submit what you have found, then call finish_mapping.",
}

ABLATION_NOTES = {
    FIXED_TOUR: (
        "This time you cannot move the camera or take pictures. Instead, you are given the pictures of a "
        "fixed tour, with their poses. Mark objects in those."
    ),
    BOXED_TARGETS: "This time each listed object that a picture shows has a box round it, with its id.",
    GRID_1000: "Marks run from 0 to 1000 across and down each picture, whatever its size in pixels.",
}
SENTENCE_ON_THE_GRID = re.compile(r" ?[^.\n]*\$grid_factor[^.\n]*\.")


class MappingWording:
    """The prompts of a split or an ablation, with their blanks filled in."""

    def __init__(self, budgets: Budgets) -> None:
        self._texts = budgets.texts(TEXTS)
        if budgets.without_tools and "instructions" not in budgets.prompts:
            self._texts["instructions"] += (
                f"\n\nThis time you do not have: {', '.join(budgets.without_tools)}."
            )
        if GRID_1000 in budgets.ablations:
            self._texts["instructions"] = SENTENCE_ON_THE_GRID.sub("", self._texts["instructions"])
        for name, note in ABLATION_NOTES.items():
            self._texts["instructions"] += f"\n\n{note}" * (name in budgets.ablations)
        self.picture_size_px = budgets.picture_size_px
        self._facts = {
            "max_turns": budgets.max_turns,
            "max_pictures": budgets.max_pictures,
            "picture_size": self.picture_size_px,
            "grid_factor": Fraction(GRID_PX, self.picture_size_px),
        }

    def say(self, name: str, **facts: int) -> str:
        # A dollar sign that names no blank is the writer's own, and stays.
        return Template(self._texts[name]).safe_substitute(self._facts, **facts)
