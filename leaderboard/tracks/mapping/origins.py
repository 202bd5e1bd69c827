"""Where each submitted position came from. A call is given by its turn, from 1, and its place in the turn."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from benchmark.dialogue import Json, Result
from benchmark.mapping.survey import to_world
from benchmark.mapping.timeline import Timeline, Triangulation
from benchmark.turns.transcript import Exchange
from scenes.room import Room

SAME_POINT_M = 0.01  # Rounding each number to two decimals moves a point by less.


def origins(room: Room, timeline: Timeline, exchanges: Sequence[Exchange], predictions: Json) -> list[Json]:
    """For each id that was submitted or rejected. `predictions` are those that were scored."""
    rejections = {
        entity: {"turn": turn, "call": call, "why": why}
        for turn, exchange in enumerate(exchanges, 1)
        for call, result in enumerate(exchange.results)
        for entity, why in _rejected_by(result)
    }
    fixes = [
        (turn, found)
        for turn, step in enumerate(timeline.steps, 1)
        for found in step.triangulations
        if found.point_m is not None
    ]
    fixed_m = np.array([found.point_m for _, found in fixes]).reshape(-1, 3)
    marked = np.array([found.id for _, found in fixes], dtype=object)
    rows = []
    for entity in (t.id for t in room.targets if t.id in predictions or t.id in rejections):
        set_by = source = None
        if entity in predictions and (set_by := _set_by(timeline, entity, predictions[entity])):
            point_m = to_world(room, np.array(predictions[entity]))
            gaps_m = np.linalg.norm(fixed_m - point_m, axis=1)
            places = np.flatnonzero((gaps_m < SAME_POINT_M) | (marked == entity))
            source = _source([(*fixes[at], float(gaps_m[at])) for at in places], entity, before=set_by)
        rows.append({"id": entity, "set_by": set_by, "source": source, "rejected_by": rejections.get(entity)})
    return rows


def _set_by(timeline: Timeline, entity: str, final: list[float]) -> Json | None:
    """The call that last moved the id, since sending a position again changes nothing.

    None if the turns do not lead to the final position, as in an upload that disagrees with its trace.
    """
    moved_in, position = 0, None
    for turn, step in enumerate(timeline.steps, 1):
        if step.predictions.get(entity) != position:
            moved_in, position = turn, step.predictions[entity]
    if not (position and math.dist(position, final) < SAME_POINT_M):
        return None
    calls = (call for call, each in timeline.steps[moved_in - 1].submitted if each == entity)
    return {"turn": moved_in, "call": max(calls)}


def _source(fixes: Sequence[tuple[int, Triangulation, float]], entity: str, *, before: Json) -> Json | None:
    """The earlier triangulation that gave this point, under any id. Failing that, the id's own nearest."""
    candidates: list[Json] = [
        {"turn": turn, "call": found.call, "id": found.id, "gap_m": gap_m, "is_same": gap_m < SAME_POINT_M}
        for turn, found, gap_m in fixes
        if (turn, found.call) < (before["turn"], before["call"])
    ]
    return min(candidates, key=lambda c: (not c["is_same"], c["id"] != entity, c["gap_m"]), default=None)


def _rejected_by(result: Result) -> Iterator[tuple[str, str]]:
    if result.call.name != "submit_positions":
        return
    if not result.refused:
        yield from ((entity, "too far") for entity in result.value["rejected_outside_radius"])
    elif isinstance(rows := (result.call.arguments or {}).get("predictions"), list):
        named = (row.get("id") for row in rows if isinstance(row, dict))
        yield from ((entity, "refused") for entity in named if isinstance(entity, str))
