"""What replaying an upload found, and whether the run can still be ranked."""

from collections.abc import Collection

import msgspec

from benchmark.dialogue import Ending
from benchmark.track import TaskT
from benchmark.uploads.recorded import Discrepancy, RecordedRun, ReplayedEpisode

MAX_LISTED_PER_SCENE = 20
DISAGREES = "Its records disagree with the replay."
UNTRACED = "It has predictions without a trace."


class UploadReport(msgspec.Struct):
    findings: list[Discrepancy] = []  # the first of each scene
    finding_count: int = 0
    missing: list[str] = []  # of the split, and scored as the worst
    untraced: list[str] = []
    cut_off: list[str] = []
    ignored: list[str] = []  # not of the split
    picture_overruns: dict[str, int] = {}  # pictures taken, by scene
    declared: list[str] = []  # reasons against a rank that the run gives itself

    @classmethod
    def before_replay(cls, run: RecordedRun[TaskT], task_names: Collection[str]) -> "UploadReport":
        return cls(
            missing=[name for name in task_names if name not in run.names],
            ignored=sorted(set(run.names).difference(task_names)),
            declared=list(run.about.unranked),
        )

    def add(self, scene: str, replayed: ReplayedEpisode, *, max_pictures: int) -> None:
        self.findings += replayed.discrepancies[:MAX_LISTED_PER_SCENE]
        self.finding_count += len(replayed.discrepancies)
        if replayed.ending is Ending.MISSING and scene not in self.missing:
            self.missing.append(scene)
        if replayed.ending is Ending.UNTRACED:
            self.untraced.append(scene)
        if replayed.ending is Ending.CUT_OFF:
            self.cut_off.append(scene)
        if replayed.pictures > max_pictures:
            self.picture_overruns[scene] = replayed.pictures

    def notes(self) -> list[str]:
        """All but the findings, in sentences."""
        overruns = [f"{scene} ({pictures})" for scene, pictures in self.picture_overruns.items()]
        lists = {
            "Missing, and scored as the worst": self.missing,
            "Scored without a trace": self.untraced,
            "Cut off, and scored up to there": self.cut_off,
            "Over the budget of pictures, which is allowed": overruns,
            "Not in this split, and left out": self.ignored,
        }
        return [f"{what}: {', '.join(scenes)}." for what, scenes in lists.items() if scenes]

    @property
    def unranked(self) -> list[str]:
        found = [DISAGREES] * bool(self.finding_count) + [UNTRACED] * bool(self.untraced)
        return list(dict.fromkeys(filter(None, [*self.declared, *found])))
