"""A run's cost cap on the site, where it limits how many of the run's episodes may be running.

Each episode has at most one request in flight. Call everything here with the submission locked.
"""

from benchmark.clients.costs.cap import UNKNOWN_COST, cap_reached_reason, requests_allowed
from benchmark.dialogue import Receipt
from leaderboard.models import Submission
from leaderboard.models.episodes import State
from leaderboard.models.submissions import MAX_CONCURRENCY, Cause
from leaderboard.queue.leases import Lease, release
from leaderboard.runs.status import pause


def admit_request(submission: Submission, *, others_in_flight: int) -> bool:
    """Whether the cap allows one more request. If it does not allow even a lone request, the run pauses."""
    if others_in_flight < requests_allowed(submission.spending, submission.max_cost_usd):
        return True
    if not others_in_flight:
        pause(submission, Cause.COST, _cap_reached(submission))
    return False


def admit_turn(submission: Submission, lease: Lease) -> bool:
    """An episode whose next request does not fit under the cap goes back to the queue, and frees its slot."""
    if requests_allowed(submission.spending, submission.max_cost_usd) >= MAX_CONCURRENCY:
        return True
    running = submission.episodes.filter(state=State.RUNNING).count()
    if not (admitted := admit_request(submission, others_in_flight=running - 1)):
        release(lease.held())
    return admitted


def after_reply(submission: Submission, receipt: Receipt) -> None:
    if submission.max_cost_usd is None:
        return
    if receipt.cost_usd is None:
        pause(submission, Cause.COST, UNKNOWN_COST)
    elif not submission.is_active and submission.cause == Cause.COST and submission.reason != UNKNOWN_COST:
        submission.reason = _cap_reached(submission)  # A late reply has changed the figure.
        submission.save(update_fields=["reason"])


def _cap_reached(submission: Submission) -> str:
    assert submission.max_cost_usd is not None
    return cap_reached_reason(submission.spending, submission.max_cost_usd)
