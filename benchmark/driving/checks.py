"""Whether a split's scenarios can be driven, and need a driver."""

from collections import Counter

import numpy as np

from benchmark.driving.baselines import follow_the_log
from benchmark.driving.drive import Drive
from benchmark.driving.scoring import scores_of
from benchmark.findings import Finding
from scenes.traffic.footprints import overlap
from scenes.traffic.line import Line
from scenes.traffic.scenario import STEP_S, Scenario

MIN_SOLVED_SHARE = 0.95
STEERED_ROUND = "blocked lane"  # Its log leaves the lane, so holding speed along the log shows nothing.


class ScenarioInspection:
    """Logged scenarios cannot fail these checks, since they are as they were recorded."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def examine(self, task: Scenario) -> None:
        list(follow_the_log(followed := Drive(task)))
        self._counts.update(
            scenarios=1,
            logged=int(not task.layout),
            solved=int(scores_of(followed)["safe_arrival"]),
            critical=int(task.safety_critical),
            harmless=int(task.safety_critical and _is_harmless(followed)),
        )

    def findings(self) -> list[Finding]:
        counts = self._counts
        total, solved, critical, harmless = (
            counts[key] for key in ("scenarios", "solved", "critical", "harmless")
        )
        return [
            Finding(
                "drivable",
                None if counts["logged"] else solved >= MIN_SOLVED_SHARE * total,
                f"Following the log with the eight actions arrives safely in {solved} of {total} scenarios.",
                figures={"solved": solved, "scenarios": total},
                of_one_task=True,
            ),
            Finding(
                "dangerous",
                None if counts["logged"] else harmless <= (1 - MIN_SOLVED_SHARE) * critical,
                f"Keeping lane and speed is safe in {harmless} of {critical} safety-critical scenarios.",
                figures={"harmless": harmless, "safety_critical": critical},
            ),
        ]


def _is_harmless(drive: Drive) -> bool:
    """Whether a car that holds its first speed along the logged path touches nothing."""
    scenario, path = drive.scenario, Line(drive.route.points_m)
    if scenario.hazard == STEERED_ROUND or drive.route.is_trivial:
        return False
    steady = scenario.ego.footprints(scenario.steps)
    along_m = drive.cars[0].speed_mps * STEP_S * np.arange(scenario.steps)
    steady[:, :2], steady[:, 2] = path.at(along_m), path.headings(along_m)
    return not any(overlap(steady, actor.footprints(scenario.steps)).any() for actor in scenario.actors)
