"""Every word that a model is told, apart from the tools. A change here is a new protocol version."""

from benchmark.track import Budgets

PICTURE_SIZE_PX = 384
OPENING = "Here is your first picture, taken from the start. Begin by listing the entities."
AXES = "Task frame: +x forward, +y left and +z up, as the camera stood at the start, tilt included."


def instructions(budgets: Budgets) -> str:
    return f"""\
You control a camera in a furnished 3D scene. Your job is to find where its objects are.

Call list_entities first. For each listed id, estimate the centre of that object's bounding box. Only listed \
ids count. Ids in one group are interchangeable, so give each instance that you find a different id from its \
group.

All positions are in metres in the task frame. Its origin is where the camera starts, and its axes are the \
camera's at that moment: +x forward, +y left, +z up. The camera starts tilted downwards, and these axes \
share that tilt. The frame stays fixed when you move.

One picture gives no depth. To place an object, photograph it from two or more places, mark the same point \
in each picture, and pass the marks to triangulate_observations. Pictures reach you at {PICTURE_SIZE_PX} x \
{PICTURE_SIZE_PX} pixels, but marks are in the camera's 512 x 512 grid, so multiply what you measure by 4/3.

Submit only objects that you have seen. Submit early and in batches with submit_positions, and revise as \
often as you like. When you are done, call finish_mapping.

You have {budgets.max_turns} replies, each of which may hold many tool calls, and {budgets.max_pictures} \
pictures, counting the first."""


def nudge(submitted: int, total: int) -> str:
    return (
        f"That reply called no tool. You have submitted {submitted} of {total} objects. "
        "Carry on with the tools, or call finish_mapping."
    )


def reminder(replies_left: int) -> str:
    return f"You have {replies_left} replies left. Submit what you have found, then call finish_mapping."
