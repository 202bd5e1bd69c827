"""Questions about all that lies in a part of the scene, or in the whole of it."""

from collections.abc import Iterator, Sequence

from benchmark.vqa.asking.draft import OPTION_COUNT, Draft, described, tags
from benchmark.vqa.asking.single import BANDS_IN_VIEW, SECTOR_RULE
from benchmark.vqa.graph import (
    EGO,
    Node,
    band_in_words,
    band_of,
    heading_of,
    possible_bands,
    possible_sectors,
    sector_of,
)
from scenes.rooms.dice import Dice

SECTORS_IN_VIEW = ("left-front", "front", "right-front")
MAX_LISTED = 4
TRIES = 30
LIST_RULE = "Choose the empty list only if no marked object is there."


def describe_sector(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    places = [possible_sectors(node, EGO) for node in nodes]
    for sector in SECTORS_IN_VIEW:
        text = f"Which list has only objects in our {sector} sector? {SECTOR_RULE.format('our car')}"
        yield from _listing(text, f"in our {sector} sector", sector, places, dice)


def describe_distance(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    places = [possible_bands(node.range_m) for node in nodes]
    for band in BANDS_IN_VIEW:
        text = f"Which list has only objects whose distance from us is {band_in_words(band)}?"
        yield from _listing(text, f"at a {band} distance", band, places, dice)


def describe_scenario(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    def sentence(i: int, node: Node) -> str:
        facing = f", facing {heading_of(node)}" if node.has_heading else ""
        place = f"in our {sector_of(node, EGO)} sector at a {band_of(node.range_m)} distance"
        return f"There is {described(nodes, i)} {place}{facing}."

    if nodes:
        color = "its colour, " if nodes[0].color else ""
        text = f"Describe each marked object: {color}its kind, where it is, how far, and its heading."
        nearest_first = sorted(enumerate(nodes), key=lambda pair: pair[1].range_m)
        yield Draft(text, (), "", " ".join(sentence(*pair) for pair in nearest_first), range(len(nodes)))


def _listing(text: str, where: str, region: str, places: Sequence[set[str]], dice: Dice) -> Iterator[Draft]:
    """An object on the region's edge is in no list. All lists are equally long, so length tells nothing."""
    inside = [i for i, place in enumerate(places) if place == {region}]
    outside = [i for i, place in enumerate(places) if region not in place]
    if not outside or (not inside and len(outside) < len(places)):
        return
    length = min(len(inside), MAX_LISTED) or dice.randint(1, min(len(outside), MAX_LISTED - 1))
    right = tuple(dice.sample(inside, length)) if inside else ()
    lists = {frozenset(right): right, frozenset(): ()}
    for _ in range(TRIES):
        listed = tuple(dice.sample(inside + outside, length))
        if not set(listed) <= set(inside):
            lists.setdefault(frozenset(listed), listed)
        if len(lists) == OPTION_COUNT:
            options = [f"[{tags(listed)}]" for listed in lists.values()]
            why = f"Marked objects {where}: {tags(inside)}." if inside else f"No marked object is {where}."
            named = sorted(frozenset[int]().union(*lists))
            yield Draft(f"{text} {LIST_RULE}", options, f"[{tags(right)}]", why, named)
            return
