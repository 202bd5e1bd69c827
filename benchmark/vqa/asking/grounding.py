"""Reading the number that goes with a box."""

from collections.abc import Iterator, Sequence

from benchmark.vqa.asking.draft import OPTION_COUNT, Draft
from benchmark.vqa.graph import Node
from scenes.rooms.dice import Dice

PER_FRAME = 2
LABEL_COUNT = 50


def grounding(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    """An index past the last node stands for a number that is not in the picture."""
    for i in dice.sample(range(len(nodes)), min(PER_FRAME, len(nodes))):
        others = dice.shuffled(other for other in range(len(nodes)) if other != i)
        chosen = [i, *others, *range(len(nodes), LABEL_COUNT)][:OPTION_COUNT]
        options = [f"{{{index}}}" for index in chosen]
        why = f"The white box is around the {nodes[i].kind} that has the number {options[0]}."
        yield Draft(
            "One object has a white box around it. What is its number?", options, options[0], why, [i]
        )
