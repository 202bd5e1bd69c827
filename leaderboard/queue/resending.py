"""Sending a run's waiting requests again, when its endpoint has hung.

The episodes lose their leases and are claimed anew. The first requests stay open, so a reply to one is still
saved and counted, like that of any worker without a lease. Until they end, the cap holds money for them.
"""

from datetime import timedelta
from uuid import UUID

import msgspec
from django.db import transaction

from benchmark.clients.costs.cap import holding, requests_allowed
from leaderboard.base.errors import ConflictError
from leaderboard.models import Submission, User
from leaderboard.models.episodes import State
from leaderboard.models.submissions import Status
from leaderboard.queue.leases import Lease, release
from leaderboard.runs.acting import lock_own_run
from leaderboard.runs.status import lock_submission, set_status

QUIET_AFTER = timedelta(minutes=2)  # It also keeps a double click from paying a third time.


@transaction.atomic
def resend_own_requests(*, actor: User, submission_id: UUID) -> None:
    resend_requests(lock_own_run(actor, submission_id))


def resend_requests(submission: Submission) -> int:
    """Call with the submission locked. Returns how many go again, with the stored key and address."""
    if submission.relay:
        raise ConflictError("This run's requests are with its relay. Restart the relay to send them again.")
    waiting = submission.episodes.filter(state=State.RUNNING)
    tokens = [str(token) for token in waiting.values_list("lease_token", flat=True)]
    if not (tokens and submission.is_active and submission.owner_id):
        raise ConflictError(f"This run is {submission.status}, and has no request to send again.")
    if submission.quiet_for < QUIET_AFTER:
        minutes = QUIET_AFTER // timedelta(minutes=1)
        raise ConflictError(f"Requests can be sent again only after {minutes} minutes without a reply.")
    spending, cap_usd = holding(submission.spending, tokens), submission.max_cost_usd
    if cap_usd is not None and not (spending.replies and requests_allowed(spending, cap_usd)):
        raise ConflictError(
            "The waiting requests may still be billed, and the cost cap might not cover them twice. "
            "Its owner can pause the run and resume it with a higher cap or none, or wait for the time-out."
        )
    release(waiting)
    submission.spent, submission.eased_concurrency = msgspec.to_builtins(spending), submission.concurrency
    set_status(submission, Status.QUEUED)
    return len(tokens)


def end_hold(lease: Lease) -> None:
    """Call once the lease's last request has ended. A dead worker never does, and may have been billed."""
    run = Submission.objects.only("spent").filter(pk=lease.submission.pk).first()  # It may have been erased.
    if run and str(lease.token) in run.spending.held_usd:
        with transaction.atomic():
            submission = lock_submission(lease.submission.pk)
            submission.spent["held_usd"].pop(str(lease.token), None)
            submission.save(update_fields=["spent"])
