"""What a worker does for each kind of job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from leaderboard.accounts import erasing
from leaderboard.background import jobs, notices
from leaderboard.boards import analysing, rank_ranges, scoring, standings
from leaderboard.models.analyses import ANALYSE
from leaderboard.models.submissions import DEAL
from leaderboard.queue import dealing
from leaderboard.rescoring import previews, switching
from leaderboard.runs import counting_flaws
from leaderboard.uploads import replaying


@dataclass(frozen=True)
class JobKind:
    """`do` and `give_up` get the job's subject. They may be killed, repeated, or run beside a stale copy."""

    do: Callable[[str], None]
    give_up: Callable[[str], None] = lambda subject: None
    group: str = "long"  # Each group has slots of its own, so that no re-scoring holds up a run's score.
    first_retry: timedelta = jobs.FIRST_RETRY  # Each later retry waits twice as long.


JOB_KINDS: Mapping[str, JobKind] = {
    scoring.SCORE: JobKind(scoring.score_run, scoring.give_up_scoring, group="brief"),
    DEAL: JobKind(dealing.deal, dealing.give_up, group="dealing"),
    notices.SEND_NOTICE: JobKind(notices.send_notice, group="mail", first_retry=notices.FIRST_RETRY),
    replaying.REPLAY_UPLOAD: JobKind(replaying.replay_upload, replaying.give_up),
    rank_ranges.COMPARE_TOP: JobKind(rank_ranges.compare_top),
    standings.RELIST: JobKind(standings.relist),
    ANALYSE: JobKind(analysing.analyse_standing),
    counting_flaws.COUNT_FLAWS: JobKind(counting_flaws.count_flaws),
    erasing.ERASE: JobKind(erasing.erase_abandoned),
    previews.PREVIEW: JobKind(previews.build_preview, previews.give_up_preview),
    switching.SWITCH: JobKind(switching.make_waiting_switch, switching.give_up_switch),
}
