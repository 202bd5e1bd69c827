"""MetaVQA's closed-loop metrics, and safe arrival."""

from dataclasses import replace

import numpy as np

from benchmark.dialogue import Json
from benchmark.driving.drive import BACKWARDS_SHARE, Drive
from benchmark.scores.metrics import Metric, Tally
from benchmark.track import Scorer
from scenes.camera import Floats
from scenes.traffic.scenario import Scenario

OVERALL = (
    Metric("safe_arrival", "Safe arrival", "safe_arrival", "scenarios"),
    Metric("route_completion", "Route completion", "route_completion", "scenarios", unclipped=True),
    Metric("off_road_rate", "Off road", "off_road_rate", "scenarios", higher_is_better=False),
    Metric("collision_rate", "Collisions", "collision_rate", "scenarios", higher_is_better=False),
    Metric("ade_m", "ADE", "ade_m", "scenarios", "m", higher_is_better=False),
    Metric("fde_m", "FDE", "fde_m", "scenarios", "m", higher_is_better=False),
)
SUBSETS = {"ordinary": "Ordinary", "safety_critical": "Safety-critical"}
METRICS = (
    *OVERALL,
    *(
        replace(
            metric,
            key=f"{subset}_{metric.key}",
            label=f"{metric.label}, {title.lower()}",
            numerator=f"{subset}_{metric.key}",
            denominator=subset,
            worst=None,
            group=title,
            on_board=metric.key in ("safe_arrival", "collision_rate"),
        )
        for subset, title in SUBSETS.items()
        for metric in OVERALL
    ),
)
MEASURES = (
    Metric("parse_failure_rate", "Unreadable replies", "unreadable", "decisions", "share", False, "micro"),
)


def drive_of(scenario: Scenario, answer: Json | None) -> Drive:
    return Drive(scenario, answer["actions"] if answer else ())


def scores_of(drive: Drive) -> dict[str, float]:
    """A drive that is cut short keeps its progress and is otherwise the worst, lest it hide a crash."""
    collided = bool(not drive.end or drive.contacts().any())
    errors_m = drive.errors_m() if drive.end else _worst_errors_m(drive)
    return {
        "safe_arrival": float(drive.end == "arrived" and not collided),
        "route_completion": drive.completion,
        "off_road_rate": float(drive.end in ("off road", None)),
        "collision_rate": float(collided),
        "ade_m": float(errors_m.mean()),
        "fde_m": float(errors_m[-1]),
    }


def _worst_errors_m(drive: Drive) -> Floats:
    """At each step, as far from the logged ego as a car can be that has not left the route."""
    farthest_m = np.linalg.norm(drive.logged_m[:, None] - drive.route.points_m, axis=2).max(axis=1)
    return np.asarray(farthest_m + drive.widest_m - BACKWARDS_SHARE * drive.route.length_m)


def tally(scenario: Scenario, answer: Json | None) -> Tally:
    scores = scores_of(drive := drive_of(scenario, answer))
    sums = scores | {"scenarios": 1, "decisions": len(drive.choices), "unreadable": drive.choices.count(None)}
    for subset, belongs in zip(
        SUBSETS, (not scenario.safety_critical, scenario.safety_critical), strict=True
    ):
        sums |= {subset: float(belongs)} | {
            f"{subset}_{key}": belongs * value for key, value in scores.items()
        }
    return Tally(drive.end is not None, sums)


SCORERS = {"light-vehicle": Scorer(1, tally)}
