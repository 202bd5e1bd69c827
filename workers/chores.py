"""What a worker does for each kind of job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from leaderboard.models.analyses import ANALYSE
from leaderboard.services import (
    analysing,
    controls,
    counting_flaws,
    erasing,
    jobs,
    notices,
    previews,
    rank_ranges,
    replaying,
    scoring,
    seasons,
    switching,
)


@dataclass(frozen=True)
class Chore:
    """Both are given the job's subject. They may be killed, repeated, or run beside a stale copy."""

    do: Callable[[str], None]
    give_up: Callable[[str], None] = lambda subject: None
    lane: str = "long"  # Each lane has slots of its own, so that no re-scoring holds up a run's score.
    first_retry: timedelta = jobs.FIRST_RETRY  # Each later one waits twice as long.


CHORES: Mapping[str, Chore] = {
    scoring.SCORE: Chore(scoring.score_run, scoring.give_up_scoring, lane="brief"),
    notices.SEND_NOTICE: Chore(notices.send_notice, lane="mail", first_retry=notices.FIRST_RETRY),
    replaying.REPLAY_UPLOAD: Chore(replaying.replay_upload, replaying.give_up),
    rank_ranges.COMPARE_TOP: Chore(rank_ranges.compare_top),
    seasons.NEXT_SEASON: Chore(seasons.make_requested_season),
    ANALYSE: Chore(analysing.analyse_standing),
    controls.CHECK_CONTROLS: Chore(controls.check_controls),
    counting_flaws.COUNT_FLAWS: Chore(counting_flaws.count_flaws),
    erasing.ERASE: Chore(erasing.erase_abandoned),
    previews.PREVIEW: Chore(previews.build_preview, previews.give_up_preview),
    switching.SWITCH: Chore(switching.make_waiting_switch, switching.give_up_switch),
}
