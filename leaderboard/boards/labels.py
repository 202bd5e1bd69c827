"""What is said of a run wherever it is listed."""

from django.template.defaultfilters import pluralize

from benchmark.clients.caveats import CAVEATS
from leaderboard.boards.rows import RunValues
from leaderboard.models.submissions import ORIGINS, Moderation, Submission


def how_obtained(run: Submission | RunValues) -> str:
    parts = [
        ", ".join(filter(None, [ORIGINS.get(run.origin, run.origin), run.provider])),
        run.reasoning_effort and f"{run.reasoning_effort} effort",
        f"at most {run.max_pictures} picture{pluralize(run.max_pictures)}" if run.max_pictures else "",
    ]
    return " · ".join(filter(None, parts))


def caveat_explanations(run: Submission) -> list[str]:
    return [CAVEATS[name].explanation for name in run.caveats]


def tags(run: Submission | RunValues) -> list[tuple[str, str]]:
    """The run's tags, each as its text and its tone."""
    offered = [
        ("verified", "good", run.moderation == Moderation.VERIFIED),
        ("disqualified", "bad", run.moderation == Moderation.DISQUALIFIED),
        ("not ranked", "", not run.rankable),
        ("reference run", "good", run.reference),
        ("open weights", "", run.open_weights),
        *((CAVEATS[name].tag, "", True) for name in run.caveats),
    ]
    return [(words, tone) for words, tone, applies in offered if applies]
