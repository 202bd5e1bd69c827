"""What is said of a run wherever it is listed."""

from django import template
from django.template.defaultfilters import pluralize

from benchmark.clients.caveats import CAVEATS
from leaderboard.models.submissions import Moderation, Origin, Submission

ORIGINS = dict(Origin.choices)

register = template.Library()


@register.filter
def how_obtained(run: Submission) -> str:
    parts = [
        ", ".join(filter(None, [ORIGINS.get(run.origin, run.origin), run.provider])),
        run.reasoning_effort and f"{run.reasoning_effort} effort",
        f"at most {run.max_pictures} picture{pluralize(run.max_pictures)}" if run.max_pictures else "",
    ]
    return " · ".join(filter(None, parts))


@register.filter
def why_unranked(run: Submission) -> str:
    if run.moderation == Moderation.DISQUALIFIED:
        return run.moderation_reason or "Staff disqualified it."
    return "" if run.rankable else run.unranked_reason or "It reads the true answers."


@register.filter
def caveat_explanations(run: Submission) -> list[str]:
    return [CAVEATS[name].explanation for name in run.caveats]


@register.filter
def tags(run: Submission) -> list[tuple[str, str]]:
    """The words and the tone of each."""
    offered = [
        ("verified", "good", run.moderation == Moderation.VERIFIED),
        ("disqualified", "bad", run.moderation == Moderation.DISQUALIFIED),
        ("not ranked", "", not run.rankable),
        ("reference run", "good", run.reference),
        ("open weights", "", run.open_weights),
        *((CAVEATS[name].tag, "", True) for name in run.caveats),
    ]
    return [(words, tone) for words, tone, applies in offered if applies]
