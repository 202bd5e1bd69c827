"""An uploaded driving run: its replies are driven again, and its drive.json is checked against them."""

from collections.abc import Sequence

from benchmark.clients.loose_json import printable
from benchmark.dialogue import Ending
from benchmark.driving import format_1
from benchmark.driving.drive import Choice
from benchmark.driving.environment import DrivingEnvironment, action_in
from benchmark.driving.files import DRIVE_FILE, EPISODE_MARKERS, SCENARIO_FILE, as_kept, stated_answer
from benchmark.driving.scoring import drive_of
from benchmark.track import Track
from benchmark.turns.no_renderer import NoRenderer
from benchmark.uploads.files import RunFiles
from benchmark.uploads.recorded import Discrepancy, ReplayedEpisode
from benchmark.uploads.replay import TraceReplay, WithoutTools
from benchmark.uploads.traced import TracedRun, settings_in
from scenes.traffic.scenario import Scenario


class _DrivingAudit(WithoutTools, DrivingEnvironment):
    pass


class _Actions:
    """Checks each action that a drive claims against its reply.

    A drive may begin under format 1's parser and be resumed under today's, but never goes back.
    """

    def __init__(self, stated: Sequence[Choice], *, in_format_1: bool) -> None:
        self._stated, self._in_format_1 = iter([choice or "" for choice in stated]), in_format_1
        self._may_be_old = True

    def check(self, text: str, on_its_line: object) -> tuple[str, str]:
        stated = next(self._stated, None)
        claimed = stated if on_its_line is None else on_its_line
        new = action_in(text)
        old = format_1.action_in(text) if self._may_be_old else new
        if claimed == old:
            return old, ""
        if claimed == new:
            self._may_be_old = False
            return new, ""
        action = old if self._in_format_1 else new
        if on_its_line is None:  # What drive.json states is checked against the whole drive.
            return action, ""
        said = printable(repr(on_its_line), 20)
        return action, f"The line's action is {said}, and its reply chooses {action or 'none'}."


class DrivingRun(TracedRun):
    def __init__(self, track: Track[Scenario], files: RunFiles) -> None:
        super().__init__(track, files, EPISODE_MARKERS)
        self._stated = {name: stated_answer(files, folder) for name, folder in self._folders.items()}
        settings = settings_in(files)
        self._in_format_1 = bool(settings and settings.format == 1)
        self.names = self._names(self._stated.get)

    def fits(self, name: str, task: Scenario) -> bool:
        """Letters fit any scenario, so this compares the uploaded copy of the scenario.

        That copy is never scored.
        """
        _DrivingAudit(task, NoRenderer(), self.about.budgets)  # refuses impossible ablations
        path = self._folders[name] / SCENARIO_FILE
        return path not in self._files or self._files.json(path, Scenario) == as_kept(task)

    def replay(self, name: str, task: Scenario) -> ReplayedEpisode:
        stated, budgets = self._stated[name], self.about.budgets
        if name not in self._traces.paths:
            return ReplayedEpisode(Ending.UNTRACED, {"actions": drive_of(task, stated).choices})
        audit = _DrivingAudit(task, NoRenderer(), budgets)
        check = _Actions(stated["actions"] if stated else (), in_format_1=self._in_format_1).check
        replay = TraceReplay(name, audit, api=self.about.api, max_turns=budgets.max_turns, check_action=check)
        replayed = self._traces.replayed(name, replay)
        complaints = {
            SCENARIO_FILE: not self.fits(name, task) and "This is another scenario than the split's.",
            DRIVE_FILE: stated not in (None, replayed.answer) and "Its actions are not those of the trace.",
        }
        found = [
            Discrepancy(name, file, None, complaint) for file, complaint in complaints.items() if complaint
        ]
        return replayed.with_discrepancies(*found)
