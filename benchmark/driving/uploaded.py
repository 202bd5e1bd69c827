"""A driving run from elsewhere: its replies driven again, and its drive.json held against them."""

from dataclasses import replace

from benchmark.dialogue import Ending
from benchmark.driving.environment import DrivingEnvironment
from benchmark.driving.files import DRIVE_FILE, EPISODE_MARKERS, SCENARIO_FILE, stated_answer, without_map
from benchmark.driving.scoring import drive_of
from benchmark.rebuilding import NoRenderer
from benchmark.track import Track
from benchmark.uploads.files import RunFiles
from benchmark.uploads.recorded import Discrepancy, Replayed
from benchmark.uploads.replay import Replay, WithoutTools
from benchmark.uploads.traced import Traces
from scenes.traffic.scenario import Scenario


class _Audit(WithoutTools, DrivingEnvironment):
    pass


class DrivingRun:
    def __init__(self, track: Track[Scenario], files: RunFiles) -> None:
        self._files, self._folders = files, files.episode_folders(EPISODE_MARKERS)
        self._traces = Traces(files, self._folders)
        self._stated = {name: stated_answer(files, folder) for name, folder in self._folders.items()}
        self.about = self._traces.about(track)
        self.names = [name for name in self._folders if self._stated[name] or name in self._traces.paths]

    def fits(self, name: str, task: Scenario) -> bool:
        """Letters fit any scenario, so only the copy beside them can tell. It is never what is scored."""
        _Audit(task, NoRenderer(), self.about.budgets)  # refuses impossible ablations
        path = self._folders[name] / SCENARIO_FILE
        return path not in self._files or self._files.json(path, Scenario) == without_map(task)

    def replay(self, name: str, task: Scenario) -> Replayed:
        stated, budgets = self._stated[name], self.about.budgets
        if name not in self._traces.paths:
            return Replayed(Ending.UNTRACED, {"actions": drive_of(task, stated).choices})
        audit = _Audit(task, NoRenderer(), budgets)
        replay = Replay(name, audit, api=self.about.api, max_turns=budgets.max_turns)
        replayed = self._traces.replayed(name, replay)
        complaints = {
            SCENARIO_FILE: not self.fits(name, task) and "This is another scenario than the split's.",
            DRIVE_FILE: stated not in (None, replayed.answer) and "Its actions are not those of the trace.",
        }
        found = [
            Discrepancy(name, file, None, complaint) for file, complaint in complaints.items() if complaint
        ]
        return replace(replayed, discrepancies=[*replayed.discrepancies, *found])
