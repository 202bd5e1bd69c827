"""Re-scoring the boards whose scorer a new release has changed."""

import logging

from leaderboard.models import Split
from leaderboard.models.scorings import ScoringStage
from leaderboard.rescoring.previews import complete, start_preview
from leaderboard.rescoring.switching import make_switch, plan_apply
from scenes.base.errors import InputError, StorageError

logger = logging.getLogger(__name__)


def rescore_outdated_boards() -> None:
    """Call before the site serves or works, so that no page shows an old score beside a new one.

    A stopped re-scoring goes on at the next start. A board that staff have rolled back is left as it is.
    """
    for split in Split.objects.installed().select_related("current_scoring"):
        current = split.current_scoring
        scorer = current and split.track.scorers.get(current.scorer)
        if not (current and scorer) or scorer.version <= current.version:
            continue
        if split.scorings.filter(
            scorer=current.scorer, version=scorer.version, stage=ScoringStage.USED
        ).exists():
            continue
        logger.warning("Re-scoring the runs of %s, because its scorer has changed.", split)
        try:
            complete(scoring := start_preview(actor=None, split=split, in_background=False))
            make_switch(plan_apply(actor=None, scoring=scoring, reason=scorer.change))
        except (InputError, StorageError) as error:  # One board must not keep the whole site down.
            logger.error("%s keeps its old scores until the next start or `scout rescore`: %s", split, error)
