"""All that the analysis keeps of one episode."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from benchmark.analysis import Played
from benchmark.dialogue import Ending, Json
from benchmark.mapping.analysis import grids
from benchmark.mapping.matching import match
from benchmark.mapping.scoring import best_pairs, best_total, pair_up
from benchmark.mapping.timeline import Timeline, Triangulation, read_timeline
from benchmark.track import Budgets
from scenes.room import Room

THRESHOLDS = tuple(step / 100 for step in range(101))


@dataclass(frozen=True, slots=True)
class Conduct:
    """The facts about an episode that only its turns can give."""

    iou_sums: Sequence[float]  # after each turn
    residuals_m: dict[str, float]  # the residual of the triangulation behind each final prediction, if any
    cautioned: bool
    replies_left: int | None  # if the model itself chose to finish
    grid_votes: Counter[int | None]


@dataclass(frozen=True, slots=True)
class MappingNote:
    room: Room
    ious: Sequence[float | None]  # by target; None for one without a prediction
    hits: Sequence[float]  # at each of THRESHOLDS
    errors_m: dict[str, float]  # by submitted id, matched for the least total distance
    conduct: Conduct | None  # None if the turns are unknown, or do not lead to the answer


def take_note(played: Played[Room], scorer: str, budgets: Budgets) -> MappingNote:
    room, predictions = played.task, played.answer["predictions"] if played.answer else {}
    named, ious, errors = pair_up(room, predictions, scorer)
    credited = {found.target: found.iou for found in match(room, predictions, scorer)}
    nearest = zip(*best_pairs(-errors), strict=True)
    return MappingNote(
        room=room,
        ious=[credited.get(index) for index in range(len(room.targets))],
        hits=[best_total(ious > threshold) for threshold in THRESHOLDS],
        errors_m={room.targets[named[row]].id: float(errors[row, column]) for row, column in nearest},
        conduct=_conduct(played, predictions, scorer, budgets),
    )


def _conduct(played: Played[Room], predictions: Json, scorer: str, budgets: Budgets) -> Conduct | None:
    if played.exchanges is None:
        return None
    timeline = read_timeline(played.task, played.exchanges, budgets.ablations)
    if (timeline.steps[-1].predictions if timeline.steps else {}) != predictions:
        return None
    sums = [0.0]
    for step in timeline.steps:
        sums.append(
            best_total(pair_up(played.task, step.predictions, scorer)[1]) if step.submitted else sums[-1]
        )
    return Conduct(
        iou_sums=sums[1:],
        residuals_m=_residuals(timeline),
        cautioned=any(fix.cautioned for step in timeline.steps for fix in step.triangulations),
        replies_left=budgets.max_turns - len(timeline.steps) if played.ending == Ending.FINISHED else None,
        grid_votes=grids.votes(played.task, timeline, budgets),
    )


def _residuals(timeline: Timeline) -> dict[str, float]:
    """Each id's latest successful triangulation before it was last submitted."""
    latest: dict[str, float] = {}
    behind: dict[str, float] = {}
    for step in timeline.steps:
        events: list[tuple[int, Triangulation | str]] = [(fix.call, fix) for fix in step.triangulations]
        for _, event in sorted([*events, *step.submitted], key=lambda event: event[0]):
            if isinstance(event, str):
                behind |= {event: latest[event]} if event in latest else {}
            elif event.ray_rms_m is not None:
                latest[event.id] = event.ray_rms_m
    return behind
