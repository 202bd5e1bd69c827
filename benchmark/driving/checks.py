"""Whether a split's scenarios can be driven, and need a driver."""

from collections import Counter
from itertools import repeat

from benchmark.driving.baselines import follow_the_log
from benchmark.driving.drive import Drive
from benchmark.driving.scoring import scores_of
from benchmark.findings import Finding
from scenes.traffic.scenario import Scenario

MIN_SOLVED_SHARE = 0.95


class ScenarioInspection:
    """Logged scenarios cannot fail these checks, since they are as they were recorded."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def examine(self, task: Scenario) -> None:
        list(follow_the_log(followed := Drive(task)))
        straight = scores_of(Drive(task, repeat("E")))["safe_arrival"]
        self._counts.update(
            scenarios=1,
            logged=int(not task.layout),
            solved=int(scores_of(followed)["safe_arrival"]),
            critical=int(task.safety_critical),
            harmless=int(task.safety_critical and straight),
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
            ),
            Finding(
                "dangerous",
                None if counts["logged"] else harmless <= (1 - MIN_SOLVED_SHARE) * critical,
                f"Keeping straight arrives safely in {harmless} of {critical} safety-critical scenarios.",
                figures={"harmless": harmless, "safety_critical": critical},
            ),
        ]
