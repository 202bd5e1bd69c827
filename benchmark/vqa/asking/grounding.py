"""Reading the number that goes with a box."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmark.vqa.asking.draft import OPTION_COUNT, Draft
from benchmark.vqa.graph import Node
from scenes.rooms.dice import Dice
from scenes.traffic.footprints import corners

PER_FRAME = 2
LABEL_COUNT = 50


def grounding(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    """An index past the last node stands for a number that is not in the picture."""
    for i in dice.sample(range(len(nodes)), min(PER_FRAME, len(nodes))):
        others = dice.shuffled(other for other in range(len(nodes)) if other != i)
        apart = (other for other in others if not _in_line(nodes[i], nodes[other]))
        chosen = [i, *apart, *range(len(nodes), LABEL_COUNT)][:OPTION_COUNT]
        options = [f"{{{index}}}" for index in chosen]
        why = f"The white box is around the {nodes[i].kind} that has the number {options[0]}."
        yield Draft(
            "One object has a white box around it. What is its number?", options, options[0], why, [i]
        )


def _in_line(first: Node, second: Node) -> bool:
    """Whether one object stands in front of the other, so that its number may lie in the other's box."""
    a, b = (np.arctan2(y, x) for x, y in (corners(node.footprint).T for node in (first, second)))
    return bool(a.min() < b.max() and b.min() < a.max())
