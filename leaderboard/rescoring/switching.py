"""Pointing a board at another scoring. Only one row changes, so readers see the old board or the new."""

from django.db import transaction
from django.utils import timezone

from leaderboard.audit import record
from leaderboard.background.jobs import request_job
from leaderboard.base.errors import ConflictError
from leaderboard.boards.analysing import request_missing_analyses
from leaderboard.boards.scoring import awaiting_scores, score_if_complete
from leaderboard.boards.standings import refresh_board
from leaderboard.models import Episode, Scoring, Switch, User
from leaderboard.models.scorings import ScoringStage
from leaderboard.moderation.reasons import check_public_words
from leaderboard.rescoring.history import unscored
from leaderboard.rescoring.previews import Progress, complete
from leaderboard.runs.left_out import check_played
from leaderboard.runs.status import lock_split
from scenes.base.errors import InputError

SWITCH = "switch"  # a kind of job
OUTDATED = "The board has been switched since this was asked for. Look at a new preview."


def plan_apply(*, actor: User | None, scoring: Scoring, reason: str) -> Switch:
    if not scoring.is_preview or not scoring.based_on:
        raise ConflictError("This scoring has been applied already.")
    if scoring.stage != ScoringStage.READY:
        raise ConflictError("This preview is not complete yet.")
    if not scoring.code:
        raise ConflictError(f"This release of Scout does not have the scorer {scoring}. Make a new preview.")
    check_public_words(scoring.split, reason)
    return Switch(split=scoring.split, old=scoring.based_on, new=scoring, reason=reason, actor=actor)


def plan_rollback(*, actor: User | None, scoring: Scoring, reason: str) -> Switch:
    """`scoring` is the one to undo, so that a repeated request cannot go back twice."""
    if not scoring.is_current:
        raise ConflictError("Only the scoring that the board shows can be rolled back.")
    if not (earlier := scoring.based_on):
        raise ConflictError(f"This is the first scoring of {scoring.split}, so there is none to go back to.")
    check_played(scoring, earlier.excluded)
    if not earlier.code and (newer := unscored(earlier).count()):
        raise ConflictError(
            f"This release of Scout does not have the scorer {earlier}, and runs that it never scored have "
            f"ended since ({newer}). Go back to the release that has it, then roll back."
        )
    check_public_words(scoring.split, reason)
    return Switch(split=scoring.split, old=scoring, new=earlier, reason=reason, actor=actor)


@transaction.atomic
def request_switch(switch: Switch) -> None:
    """Leaves the switch to a worker, since runs that ended meanwhile must be scored first."""
    split = lock_split(switch.split_id)
    _check_possible(switch, split.current_scoring_id)
    if waiting := split.switches.filter(at=None).first():
        if waiting.new_id != switch.new_id:
            raise ConflictError(f"The switch from {waiting} is under way.")
    else:
        switch.save()
    split.scorings.filter(pk__in=[switch.old_id, switch.new_id]).update(error="")
    request_job(SWITCH, split.pk)


def make_switch(switch: Switch, *, progress: Progress = iter) -> None:
    complete(switch.new, progress=progress)
    while not _switch_if_complete(switch):
        complete(switch.new)
    request_missing_analyses()
    # Runs that waited for this version of the scorer.
    for submission_id in list(awaiting_scores().filter(split=switch.split_id).values_list("id", flat=True)):
        score_if_complete(submission_id)


@transaction.atomic
def _switch_if_complete(switch: Switch) -> bool:
    # A run that ends takes this lock too. So it is either found here, or finds the new scoring itself.
    split = lock_split(switch.split_id)
    _check_possible(switch, split.current_scoring_id)
    if switch.pk and not split.switches.filter(pk=switch.pk, at=None).exists():
        raise ConflictError(OUTDATED)
    if unscored(switch.new).exists():
        return False
    scoring, side = (switch.old, "before") if switch.is_rollback else (switch.new, "after")
    for episode_id, answer in scoring.rebuilt_answers.values_list("episode", side).iterator():
        Episode.objects.filter(pk=episode_id).update(answer=answer)
    split.current_scoring = switch.new
    split.save(update_fields=["current_scoring"])
    split.scorings.filter(pk=switch.new_id).update(stage=ScoringStage.USED, error="")
    switch.at = timezone.now()
    switch.save()
    split.switches.filter(at=None).delete()
    split.scorings.exclude(
        stage=ScoringStage.USED
    ).delete()  # They were previews of changes to the old board.
    record(
        actor=switch.actor,
        act="roll back" if switch.is_rollback else "re-score",
        subject=split,
        reason=switch.reason,
        old=f"{switch.old} (scoring {switch.old_id})",
        new=f"{switch.new} (scoring {switch.new_id})",
        excluded=switch.new.excluded,
    )
    refresh_board(switch.new)
    return True


def _check_possible(switch: Switch, current_id: int | None) -> None:
    if current_id != switch.old_id:
        raise ConflictError(OUTDATED)
    if not Scoring.objects.filter(pk=switch.new_id).exists():
        raise ConflictError("This preview has been discarded.")


def make_waiting_switch(split_id: str) -> None:
    if switch := Switch.objects.filter(split=int(split_id), at=None).first():
        try:
            make_switch(switch)
        except InputError as error:
            _abandon(switch, str(error))


def give_up_switch(split_id: str) -> None:
    if switch := Switch.objects.filter(split=int(split_id), at=None).first():
        _abandon(switch, "Workers stopped on the switch too often. Their logs say why.")


@transaction.atomic
def _abandon(switch: Switch, error: str) -> None:
    if Switch.objects.filter(pk=switch.pk, at=None).delete()[0]:
        Scoring.objects.filter(pk=switch.old_id if switch.is_rollback else switch.new_id).update(error=error)
