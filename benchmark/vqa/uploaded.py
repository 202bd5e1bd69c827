"""A question run from elsewhere: a run folder whose traces are replayed, or a response file."""

from typing import NoReturn

from benchmark.dialogue import Ending
from benchmark.one_question import storable
from benchmark.track import Track
from benchmark.uploads.files import RunFiles
from benchmark.uploads.recorded import Discrepancy, RecordedRun, ReplayedEpisode
from benchmark.uploads.replay import TraceReplay, WithoutTools
from benchmark.uploads.traced import TracedRun
from benchmark.vqa.environment import VqaEnvironment
from benchmark.vqa.files import EPISODE_MARKERS, FRAME_FILE, REPLIES_FILE, stated_replies
from benchmark.vqa.frame import QuestionFrame
from benchmark.vqa.responses import ResponseFile, response_files
from scenes.base.errors import InputError
from scenes.blobs import Digest


def read_upload(track: Track[QuestionFrame], files: RunFiles) -> RecordedRun[QuestionFrame]:
    responses = response_files(files)
    if files.episode_folders(EPISODE_MARKERS) or not responses:
        return _RunFolder(track, files)
    if len(responses) > 1:
        raise InputError(f"There is more than one response file here: see {responses[0]} and {responses[1]}.")
    return ResponseFile(files, responses[0], track.budgets)


class _VqaAudit(WithoutTools, VqaEnvironment):
    pass


class _RunFolder(TracedRun):
    def __init__(self, track: Track[QuestionFrame], files: RunFiles) -> None:
        super().__init__(track, files, EPISODE_MARKERS)
        _VqaAudit(QuestionFrame([]), self.about.budgets, _no_picture)  # which refuses impossible ablations
        for name in self._folders:  # so that a bad file is refused now
            self._pictures_seen(name)
        self.names = self._names(self._stated)

    def fits(self, name: str, task: QuestionFrame) -> bool:
        """Judged by the pictures that the model was shown. The uploaded answer key is never used."""
        return self._pictures_seen(name) in (None, task.pictures)

    def replay(self, name: str, task: QuestionFrame) -> ReplayedEpisode:
        if not self.fits(name, task):
            other = Discrepancy(name, FRAME_FILE, None, "This is another frame, and does not count.")
            return ReplayedEpisode(Ending.MISSING, discrepancies=[other])
        stated, budgets = self._stated(name), self.about.budgets
        if name not in self._traces.paths:
            replies = {q.id: storable(stated[q.id]) for q in task.questions if stated and q.id in stated}
            return ReplayedEpisode(Ending.UNTRACED, {"replies": replies})
        audit = _VqaAudit(task, budgets, _no_picture)
        replay = TraceReplay(name, audit, api=self.about.api, max_turns=budgets.max_turns)
        replayed = self._traces.replayed(name, replay)
        if stated in (None, audit.answer()["replies"]):
            return replayed
        differs = Discrepancy(name, REPLIES_FILE, None, "These are not the replies that the trace holds.")
        return replayed.with_discrepancies(differs)

    def _stated(self, name: str) -> dict[str, str] | None:
        return stated_replies(self._files, self._folders[name])

    def _pictures_seen(self, name: str) -> list[Digest] | None:
        path = self._folders[name] / FRAME_FILE
        return self._files.json(path, QuestionFrame).pictures if path in self._files else None


def _no_picture(digest: Digest) -> NoReturn:
    raise AssertionError("A replay sends no picture.")
