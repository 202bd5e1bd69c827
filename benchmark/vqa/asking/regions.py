"""Questions about all that lies in a part of the scene, or in the whole of it."""

from collections.abc import Iterator, Sequence

from benchmark.vqa.asking.draft import OPTION_COUNT, Draft, described, tags
from benchmark.vqa.asking.single import SECTOR_RULE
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
# Nothing whose centre is within 2 m of ours can be beside us without touching.
BANDS_IN_VIEW = ("close", "medium", "far")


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
    """The lists are the four arcs of one length on a ring of four objects, so that all look alike.

    An object on the region's edge is in no list.
    """
    inside = [i for i, place in enumerate(places) if place == {region}]
    outside = [i for i, place in enumerate(places) if region not in place]
    if lengths := [
        n for n in range(1, OPTION_COUNT) if n <= len(inside) and OPTION_COUNT - n <= len(outside)
    ]:
        length = dice.choice(lengths)
        ring = [*dice.sample(inside, length), *dice.sample(outside, OPTION_COUNT - length)]
        options = [f"[{tags((ring * 2)[start : start + length])}]" for start in range(OPTION_COUNT)]
        why = f"Listed objects {where}: {tags(ring[:length])}. Elsewhere: {tags(ring[length:])}."
        yield Draft(text, options, options[0], why, ring)
