"""What each act that cannot be undone would cost, in sentences for the person who is about to do it."""

from django.template.defaultfilters import pluralize

from leaderboard.models import ApiToken, Reopening, Submission, User
from leaderboard.runs.access import holding_key_of
from leaderboard.runs.orphans import PUBLISHED, orphaned_runs_of

NAMES_SHOWN = 10
LINK_ENDS = (
    "Its private link stops working, also for those who have opened it. A new one has another address."
)
OF_REPLACING_INVITATION = ("The present link stops working, also for those who have been sent it.",)
OF_RESENDING = "The endpoint may bill each waiting request twice. Whichever reply comes first is played."


def of_revoking_token(token: ApiToken) -> list[str]:
    return [f"Programs and relays that use the token {token} are refused from now on."]


def of_cancelling(run: Submission) -> list[str]:
    if not run.can_be_cancelled:
        return []
    if Reopening.objects.filter(submission=run).exists():
        return ["Its failed episodes are not played on, and it is scored as it stands."]
    paid = [] if run.is_upload else ["Its key is erased. What it has cost so far is not refunded."]
    return ["It gets no score, and cannot be resumed.", *paid]


def of_revoking_link(run: Submission) -> list[str]:
    return [LINK_ENDS] if run.share_token else []


def of_naming(run: Submission) -> list[str]:
    readers = "Everyone" if run.public else "Whoever has the private link" if run.share_token else ""
    return [f"{readers} will see that it is by {run.team or run.owner}."] if readers and run.anonymous else []


def of_leaving(member: User) -> list[str]:
    if not (team := member.team):
        return []
    losses = [f"{member} can no longer open teammates' private runs, and the invitation link stops working."]
    if keys := team.submissions.filter(holding_key_of(member)).count():
        losses.append(f"The key that {member} gave to {_runs(keys, 'open')} is erased, and play pauses.")
    return losses + of_emptying_team(member)


def of_emptying_team(member: User) -> list[str]:
    """What the team loses if `member` leaves: nothing, unless this is its last member."""
    if not (team := member.team) or team.members.exclude(pk=member.pk).exists():
        return []
    if not team.submissions.exists():
        return [f"The team {team} is deleted."]
    losses = [f"Nobody can ever join {team} again, or found a team of that name."]
    ownerless = team.submissions.filter(owner__deleted_at__isnull=False)
    doomed = ownerless.exclude(PUBLISHED)
    if count := doomed.count():
        names = ", ".join(f"“{name}”" for name in doomed.values_list("name", flat=True)[:NAMES_SHOWN])
        more = f" and {count - NAMES_SHOWN} more" if count > NAMES_SHOWN else ""
        losses.append(
            f"{_runs(count, 'private')} of deleted accounts will be erased, with every reply and score: "
            f"{names}{more}. Publish or download what should be kept first."
        )
    if count := ownerless.filter(PUBLISHED).count():
        losses.append(f"Nobody can edit, share or withdraw {_runs(count, 'published')} of deleted accounts.")
    return losses


def of_deleting(user: User) -> list[str]:
    fates = orphaned_runs_of(user)
    counts = f"{_runs(fates.erased, 'private')} will be erased, and {_runs(fates.open, 'open')} will stop."
    return [counts, *of_emptying_team(user)]


def _runs(count: int, kind: str) -> str:
    return f"{count} {kind} run{pluralize(count)}"
