"""Who may act on a run. Every act of an owner, from a page, the API or a relay, is checked here."""

from uuid import UUID

from leaderboard.base.errors import NotAllowedError
from leaderboard.models import Submission, User
from leaderboard.runs.access import Viewer, owns
from leaderboard.runs.quota import check_admitted
from leaderboard.runs.status import lock_submission


def check_actor(actor: User, submission: Submission, *, receives_tasks: bool = False) -> None:
    """An act that lets the actor read tasks (`receives_tasks`) needs the same rights as starting the run."""
    if not (actor.is_active and owns(Viewer(actor), submission)):
        raise NotAllowedError("Only a run's owner can do this.")
    if receives_tasks:
        check_admitted(user=actor, split=submission.split)


def lock_own_run(actor: User, submission_id: UUID, *, receives_tasks: bool = False) -> Submission:
    submission = lock_submission(submission_id)
    check_actor(actor, submission, receives_tasks=receives_tasks)
    return submission
