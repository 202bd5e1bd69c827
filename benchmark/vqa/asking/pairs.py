"""Questions about two objects."""

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations

from benchmark.vqa.asking.draft import YES_NO, Draft, described, even_pick, open_pick, tag, yes_or_no
from benchmark.vqa.asking.single import BANDS_IN_VIEW, SECTOR_RULE, offset_in_words
from benchmark.vqa.crashes import clear_crash
from benchmark.vqa.graph import BANDS, SECTORS, Node, clear_band, clear_sector, turn_deg
from scenes.rooms.dice import Dice

TIE_M, TIE_MARGIN_M = 2.0, 1.0
DEPTH_ERROR = 0.08  # of the range: how well depth can be judged from a picture
ALIKE_DEG, ALIKE_MARGIN_DEG = 20.0, 10.0
TIE = "about the same"


def pick_closer(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    def nearer(first: Node, second: Node) -> str | None:
        lead_m = second.range_m - first.range_m
        if abs(lead_m) <= TIE_M - TIE_MARGIN_M:
            return TIE
        if abs(lead_m) < TIE_M + max(TIE_MARGIN_M, DEPTH_ERROR * max(first.range_m, second.range_m)):
            return None
        return "first" if lead_m > 0 else "second"

    for (a, b), which in even_pick(_pairs(nodes, nearer), dice, among=("first", "second", TIE)):
        options = {"first": tag(a), "second": tag(b), TIE: TIE}
        text = (
            f"Which is nearer to us, centre to centre: {tag(a)} or {tag(b)}? "
            f"Within {TIE_M:.0f} m counts as about the same."
        )
        why = (
            f"We are {nodes[a].range_m:.1f} m from {described(nodes, a)} "
            f"and {nodes[b].range_m:.1f} m from {described(nodes, b)}."
        )
        yield Draft(text, list(options.values()), options[which], why, [a, b])


def relative_distance(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    cases = _pairs(nodes, lambda first, second: clear_band(first.distance_m(second)))
    for (a, b), band in even_pick(cases, dice, among=BANDS_IN_VIEW):
        text = f"How far apart are objects {tag(a)} and {tag(b)}, centre to centre?"
        gap_m = nodes[a].distance_m(nodes[b])
        why = f"It is {gap_m:.1f} m from {described(nodes, a)} to {described(nodes, b)}: that is {band}."
        yield Draft(text, list(BANDS), band, why, [a, b], fixed_order=True)


def relative_position(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    for (a, b), sector, options in open_pick(_pairs(nodes, clear_sector), dice, vocabulary=SECTORS.values()):
        text = (
            f"Where is object {tag(a)} in relation to object {tag(b)}? Directions are our car's, so front is "
            f"farther ahead. {SECTOR_RULE.format(tag(b))}"
        )
        offset = offset_in_words(nodes[a], nodes[b])
        why = f"From {described(nodes, b)}, {described(nodes, a)} is {offset}: that is {sector}."
        yield Draft(text, options, sector, why, [a, b])


def relative_heading(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    def alike(first: Node, second: Node) -> str | None:
        turn = turn_deg(first.yaw_rad, second.yaw_rad)
        clear = first.has_heading and second.has_heading and abs(turn - ALIKE_DEG) >= ALIKE_MARGIN_DEG
        return yes_or_no(turn < ALIKE_DEG if clear else None)

    for (a, b), answer in even_pick(_pairs(nodes, alike), dice, among=YES_NO):
        text = f"Do objects {tag(a)} and {tag(b)} face the same way, to within {ALIKE_DEG:.0f} degrees?"
        turn = turn_deg(nodes[a].yaw_rad, nodes[b].yaw_rad)
        why = f"There are {turn:.0f} degrees between {described(nodes, a)} and {described(nodes, b)}."
        yield Draft(text, YES_NO, answer, why, [a, b])


def relative_predict_crash_still(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    def crash(first: Node, second: Node) -> str | None:
        return yes_or_no(clear_crash(first, second, both_move=False) if first.has_heading else None)

    for (a, b), answer in even_pick(_pairs(nodes, crash), dice, among=YES_NO):
        text = f"Object {tag(a)} goes straight on for 50 m, and {tag(b)} stays where it is. Do they collide?"
        place = "in" if answer == "Yes" else "clear of"
        why = f"As they stand, {described(nodes, b)} is {place} the path of {described(nodes, a)}."
        yield Draft(text, YES_NO, answer, why, [a, b])


def relative_predict_crash_dynamic(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    def crash(first: Node, second: Node) -> str | None:
        both = first.has_heading and second.has_heading
        return yes_or_no(clear_crash(first, second, both_move=True) if both else None)

    for (a, b), answer in even_pick(_pairs(nodes, crash), dice, among=YES_NO):
        text = f"Objects {tag(a)} and {tag(b)} both go straight on for 50 m, at one speed. Do they collide?"
        meet = "reach one place at one time" if answer == "Yes" else "are never in one place at one time"
        why = f"At one speed, {described(nodes, a)} and {described(nodes, b)} {meet}."
        yield Draft(text, YES_NO, answer, why, [a, b])


def _pairs(
    nodes: Sequence[Node], answer: Callable[[Node, Node], str | None]
) -> Iterator[tuple[tuple[int, int], str | None]]:
    return (((a, b), answer(nodes[a], nodes[b])) for a, b in permutations(range(len(nodes)), 2))
