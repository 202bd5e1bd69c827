"""Questions about two objects."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import TypeVar

from benchmark.vqa.asking.draft import YES_NO, Draft, described, even_pick, tag, yes_or_no
from benchmark.vqa.asking.single import SECTOR_RULE, offset_in_words
from benchmark.vqa.crashes import clear_crash
from benchmark.vqa.graph import DEPTH_ERROR, Node, clear_band, clear_sector, turn_deg
from scenes.rooms.dice import Dice

T = TypeVar("T")

TIE_M, TIE_MARGIN_M = 2.0, 1.0
ALIKE_DEG, ALIKE_MARGIN_DEG = 20.0, 15.0
TIE = "about the same"


def pick_closer(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    def nearer(first: Node, second: Node) -> str | None:
        lead_m = second.range_m - first.range_m
        if abs(lead_m) <= TIE_M - TIE_MARGIN_M:
            return TIE
        if abs(lead_m) < TIE_M + max(TIE_MARGIN_M, DEPTH_ERROR * max(first.range_m, second.range_m)):
            return None
        return "first" if lead_m > 0 else "second"

    for (a, b), which, offered in even_pick(*_pairs(nodes, nearer), dice, most=3):
        options = {"first": tag(a), "second": tag(b), TIE: TIE}
        text = (
            f"Which is nearer to us, centre to centre: {tag(a)} or {tag(b)}? "
            f"Within {TIE_M:.0f} m counts as about the same."
        )
        why = (
            f"We are {nodes[a].range_m:.1f} m from {described(nodes, a)} "
            f"and {nodes[b].range_m:.1f} m from {described(nodes, b)}."
        )
        yield Draft(text, [options[each] for each in offered], options[which], why, [a, b])


def relative_distance(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    cases, judge = _pairs(nodes, lambda first, second: clear_band(first.distance_m(second)))
    for (a, b), band, options in even_pick(cases, judge, dice):
        text = f"How far apart are objects {tag(a)} and {tag(b)}, centre to centre?"
        gap_m = nodes[a].distance_m(nodes[b])
        why = f"It is {gap_m:.1f} m from {described(nodes, a)} to {described(nodes, b)}: that is {band}."
        yield Draft(text, options, band, why, [a, b])


def relative_position(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    for (a, b), sector, options in even_pick(*_pairs(nodes, clear_sector), dice):
        text = (
            f"Where is object {tag(a)} in relation to object {tag(b)}? Directions are our car's, so front is "
            f"farther ahead. {SECTOR_RULE.format(tag(b))}"
        )
        offset = offset_in_words(nodes[a], nodes[b])
        why = f"From {described(nodes, b)}, {described(nodes, a)} is {offset}: that is {sector}."
        yield Draft(text, options, sector, why, [a, b])


def relative_heading(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    def alike(first: Node, second: Node) -> bool | None:
        turn = turn_deg(first.yaw_rad, second.yaw_rad)
        margin_deg = max(ALIKE_MARGIN_DEG, first.heading_error_deg + second.heading_error_deg)
        clear = first.has_heading and second.has_heading and abs(turn - ALIKE_DEG) >= margin_deg
        return turn < ALIKE_DEG if clear else None

    for (a, b), answer in yes_or_no(*_pairs(nodes, alike), dice):
        text = f"Do objects {tag(a)} and {tag(b)} face the same way, to within {ALIKE_DEG:.0f} degrees?"
        turn = turn_deg(nodes[a].yaw_rad, nodes[b].yaw_rad)
        why = f"There are {turn:.0f} degrees between {described(nodes, a)} and {described(nodes, b)}."
        yield Draft(text, YES_NO, answer, why, [a, b])


def relative_predict_crash_still(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    for (a, b), answer in yes_or_no(*_pairs(nodes, partial(clear_crash, both_move=False)), dice):
        text = f"Object {tag(a)} goes straight on for 50 m, and {tag(b)} stays where it is. Do they collide?"
        place = "in" if answer == "Yes" else "clear of"
        why = f"As they stand, {described(nodes, b)} is {place} the path of {described(nodes, a)}."
        yield Draft(text, YES_NO, answer, why, [a, b])


def relative_predict_crash_dynamic(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    for (a, b), answer in yes_or_no(*_pairs(nodes, partial(clear_crash, both_move=True)), dice):
        text = f"Objects {tag(a)} and {tag(b)} both go straight on for 50 m, at one speed. Do they collide?"
        meet = "reach one place at one time" if answer == "Yes" else "are never in one place at one time"
        why = f"At one speed, {described(nodes, a)} and {described(nodes, b)} {meet}."
        yield Draft(text, YES_NO, answer, why, [a, b])


def _pairs(
    nodes: Sequence[Node], judge: Callable[[Node, Node], T]
) -> tuple[Iterable[tuple[int, int]], Callable[[tuple[int, int]], T]]:
    """Every ordered pair of indices, and a judge of those."""
    return permutations(range(len(nodes)), 2), lambda pair: judge(nodes[pair[0]], nodes[pair[1]])
