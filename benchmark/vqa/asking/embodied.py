"""Questions about what happens to the ego car."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from benchmark.vqa.asking.draft import YES_NO, Draft, described, even_pick, tag, yes_or_no
from benchmark.vqa.crashes import HIT_DEPTH_M, MISS_GAP_M, clear_crash, possible_places
from benchmark.vqa.graph import EGO, Node, clear_band
from benchmark.vqa.manoeuvres import MANOEUVRES, Manoeuvre
from scenes.rooms.dice import Dice
from scenes.traffic.footprints import overlap

PER_FRAME = 4
TURN_ERROR_M = 1.5  # between where the light vehicle model ends a turn and where MetaDrive does


def predict_crash_ego_still(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    for i, answer in yes_or_no(
        range(len(nodes)), lambda i: clear_crash(nodes[i], EGO, both_move=False), dice
    ):
        text = f"We stay where we are, and object {tag(i)} goes straight on for 50 m. Does it hit us?"
        why = f"Our car is {'in' if answer == 'Yes' else 'clear of'} the path of {described(nodes, i)}."
        yield Draft(text, YES_NO, answer, why, [i])


def predict_crash_ego_dynamic(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    for i, answer in yes_or_no(range(len(nodes)), lambda i: clear_crash(nodes[i], EGO, both_move=True), dice):
        text = f"We and object {tag(i)} both go straight on for 50 m, at one speed. Do we collide?"
        meet = "reach one place at one time" if answer == "Yes" else "are never in one place at one time"
        yield Draft(text, YES_NO, answer, f"At one speed, we and {described(nodes, i)} {meet}.", [i])


def embodied_distance(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    for move, band, options in _manoeuvres(end_band, dice):
        text = f"{move} How far from our starting point do we end up?"
        low_m, high_m = (pick(end.range_m for end in move.ends) for pick in (min, max))
        why = f"Over that range of speeds we cover {low_m:.1f} to {high_m:.1f} m, which counts as {band}."
        yield Draft(text, options, band, why)


def embodied_sideness(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    for move, side, options in _manoeuvres(end_side, dice):
        text = f"{move} In which sector do we end up? It is front unless we wholly leave our present line."
        aside_m = np.mean([abs(end.y_m) for end in move.ends])
        why = f"We move about {aside_m:.1f} m sideways, in a car {EGO.width_m:.1f} m wide: that is {side}."
        yield Draft(text, options, side, why)


def embodied_collision(nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
    """Only manoeuvres that hit one object and miss another, so that the words do not give the answer away.

    No turn is asked about: what it hits depends on the tyres' grip, which a picture does not show.
    """
    asked = 0
    for move in dice.shuffled(move for move in MANOEUVRES if not move.action.steering):
        for i, answer in yes_or_no(range(len(nodes)), partial(_hits, move, nodes), dice):
            text = f"{move} If object {tag(i)} stays where it is and nothing else is there, do we hit it?"
            path = "runs into" if answer == "Yes" else "stays clear of"
            why = f"At any such speed, our path {path} {described(nodes, i)}."
            yield Draft(text, YES_NO, answer, why, [i])
            if (asked := asked + 1) == PER_FRAME:
                return


def end_band(end: Node) -> str | None:
    return clear_band(end.range_m)


def end_side(end: Node) -> str | None:
    gap_m = abs(end.y_m) - end.reach_m[1] - EGO.width_m / 2
    if abs(gap_m) < TURN_ERROR_M:
        return None
    return "front" if gap_m < 0 else "left-front" if end.y_m > 0 else "right-front"


def _manoeuvres(
    outcome: Callable[[Node], str | None], dice: Dice
) -> Iterator[tuple[Manoeuvre, str, list[str]]]:
    cases = dict(_agreed(outcome))
    for _ in range(PER_FRAME):
        for move, answer, options in even_pick(cases, cases.__getitem__, dice):
            del cases[move]
            yield move, answer, options


@cache
def _agreed(outcome: Callable[[Node], str | None]) -> dict[Manoeuvre, str | None]:
    """The manoeuvres that end alike at every speed of their band."""
    outcomes = {move: set(map(outcome, move.ends)) for move in MANOEUVRES}
    return {move: found.pop() for move, found in outcomes.items() if len(found) == 1}


def _hits(move: Manoeuvre, nodes: Sequence[Node], index: int) -> bool | None:
    places = possible_places(nodes[index])[:, None, None]
    meets = partial(overlap, move.possible_paths, places)
    if not meets(margin_m=MISS_GAP_M).any():
        return False
    return True if meets(margin_m=-HIT_DEPTH_M).any(axis=-1).all() else None  # at some step of every path
