"""Questions about one object."""

from collections.abc import Callable, Iterator, Sequence

from benchmark.vqa.asking.draft import Draft, by_answer, described, even_pick, open_pick, tag
from benchmark.vqa.graph import BANDS, EGO, HEADINGS, SECTORS, Node, clear_band, clear_heading, clear_sector
from scenes.rooms.dice import Dice
from scenes.traffic.kinds import COLORS

# Other kinds have stripes, riders or clothes, so people could differ on their main colour.
OF_ONE_COLOR = ("hatchback", "sedan", "sports car", "SUV", "pickup", "truck", "bus")
LEGIBLE_WITHIN_M = 30.0  # Farther off, a label hides much of what tells a pickup from a hatchback.
# Nothing whose centre is within 2 m of ours can be beside us without touching.
BANDS_IN_VIEW = ("close", "medium", "far")
SECTOR_RULE = "Left or right means wholly clear of {0} on that side, and front or back likewise."


def identify_color(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    cases = _legible(nodes, lambda node: node.color if node.color and node.kind in OF_ONE_COLOR else None)
    for i, color, options in open_pick(cases, dice, vocabulary=COLORS):
        why = f"The {nodes[i].kind} {tag(i)} is {color}."
        yield Draft(f"What is the main colour of object {tag(i)}?", options, color, why, [i])


def identify_type(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    cases = _legible(nodes, lambda node: node.kind if node.kind in node.kinds else None)
    for i, kind, options in open_pick(cases, dice, vocabulary=nodes[0].kinds if nodes else ()):
        why = f"It is {described(nodes, i)}."
        yield Draft(f"What kind of thing is object {tag(i)}?", options, kind, why, [i])


def identify_distance(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    for i, band in even_pick(enumerate(clear_band(n.range_m) for n in nodes), dice, among=BANDS_IN_VIEW):
        text = f"How far from us is object {tag(i)}, centre to centre?"
        why = f"We are {nodes[i].range_m:.0f} m from {described(nodes, i)}, which counts as {band}."
        yield Draft(text, list(BANDS), band, why, [i], fixed_order=True)


def identify_position(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    cases = enumerate(clear_sector(node, EGO) for node in nodes)
    for i, sector, options in open_pick(cases, dice, vocabulary=SECTORS.values()):
        text = f"Where is object {tag(i)} in relation to our car? {SECTOR_RULE.format('our car')}"
        why = f"The centre of {described(nodes, i)} is {offset_in_words(nodes[i], EGO)}: that is {sector}."
        yield Draft(text, options, sector, why, [i])


def identify_heading(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    groups = by_answer(_legible(nodes, clear_heading))
    offers = [options for options in (HEADINGS[::2], HEADINGS[1::2]) if len(groups.keys() & options) > 1]
    if offers:
        options = dice.choice(offers)
        heading = dice.choice([option for option in options if option in groups])
        i = dice.choice(groups[heading])
        text = f"Which way is object {tag(i)} facing, if front is the way that our car faces?"
        yield Draft(text, options, heading, f"From our seat, {described(nodes, i)} faces {heading}.", [i])


def offset_in_words(target: Node, anchor: Node) -> str:
    ahead_m, left_m = target.x_m - anchor.x_m, target.y_m - anchor.y_m
    along, across = "ahead" if ahead_m >= 0 else "back", "left" if left_m >= 0 else "right"
    return f"{abs(ahead_m):.0f} m {along} and {abs(left_m):.1f} m to the {across}"


def _legible(nodes: Sequence[Node], answer: Callable[[Node], str | None]) -> list[tuple[int, str | None]]:
    return [(i, answer(node)) for i, node in enumerate(nodes) if node.range_m <= LEGIBLE_WITHIN_M]
