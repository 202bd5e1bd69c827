"""Questions about one object."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from benchmark.vqa.asking.draft import OPTION_COUNT, Draft, described, even_pick, tag
from benchmark.vqa.graph import EGO, HEADINGS, Node, clear_band, clear_heading, clear_sector
from scenes.rooms.dice import Dice

# Other kinds have stripes, riders or clothes, so people could differ on their main colour.
OF_ONE_COLOR = ("hatchback", "sedan", "sports car", "SUV", "pickup", "truck", "bus")
LEGIBLE_WITHIN_M = 30.0  # Farther off, a label hides much of what tells a pickup from a hatchback.
SECTOR_RULE = "Left or right means wholly clear of {0} on that side, and front or back likewise."


def identify_color(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    judge = _if_legible(nodes, lambda node: node.color if node.color and node.kind in OF_ONE_COLOR else None)
    for i, color, options in even_pick(range(len(nodes)), judge, dice):
        why = f"The {nodes[i].kind} {tag(i)} is {color}."
        yield Draft(f"What is the main colour of object {tag(i)}?", options, color, why, [i])


def identify_type(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    judge = _if_legible(nodes, lambda node: node.kind if node.kind in node.kinds else None)
    for i, kind, options in even_pick(range(len(nodes)), judge, dice):
        why = f"It is {described(nodes, i)}."
        yield Draft(f"What kind of thing is object {tag(i)}?", options, kind, why, [i])


def identify_distance(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    for i, band, options in even_pick(range(len(nodes)), lambda i: clear_band(nodes[i].range_m), dice):
        text = f"How far from us is object {tag(i)}, centre to centre?"
        why = f"We are {nodes[i].range_m:.0f} m from {described(nodes, i)}, which counts as {band}."
        yield Draft(text, options, band, why, [i])


def identify_position(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    for i, sector, options in even_pick(range(len(nodes)), lambda i: clear_sector(nodes[i], EGO), dice):
        text = f"Where is object {tag(i)} in relation to our car? {SECTOR_RULE.format('our car')}"
        why = f"The centre of {described(nodes, i)} is {offset_in_words(nodes[i], EGO)}: that is {sector}."
        yield Draft(text, options, sector, why, [i])


def identify_heading(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    headings = list(map(_if_legible(nodes, clear_heading), range(len(nodes))))
    offered = _most_apart(dice.shuffled(name for name in HEADINGS if name in headings))
    cases = [i for i, heading in enumerate(headings) if heading in offered]
    for i, heading, options in even_pick(cases, headings.__getitem__, dice):
        text = f"Which way is object {tag(i)} facing, if front is the way that our car faces?"
        yield Draft(text, options, heading, f"From our seat, {described(nodes, i)} faces {heading}.", [i])


def offset_in_words(target: Node, anchor: Node) -> str:
    ahead_m = round(target.x_m - anchor.x_m)
    along = f"{abs(ahead_m)} m {'ahead' if ahead_m > 0 else 'back'}" if ahead_m else "level"
    return f"{along} and {aside_in_words(target.y_m - anchor.y_m)}"


def aside_in_words(left_m: float) -> str:
    return f"{abs(left_m):.1f} m to the {'left' if left_m > 0 else 'right'}" if round(left_m) else "in line"


def _most_apart(headings: Sequence[str]) -> Sequence[str]:
    """As many of them as can be offered together, which is when no two are neighbours."""
    neighbours = [{name, HEADINGS[step - 1]} for step, name in enumerate(HEADINGS)]
    offers = (offer for count in range(OPTION_COUNT, -1, -1) for offer in combinations(headings, count))
    return next(offer for offer in offers if not any(pair <= set(offer) for pair in neighbours))


def _if_legible(nodes: Sequence[Node], judge: Callable[[Node], str | None]) -> Callable[[int], str | None]:
    return lambda i: judge(nodes[i]) if nodes[i].range_m <= LEGIBLE_WITHIN_M else None
