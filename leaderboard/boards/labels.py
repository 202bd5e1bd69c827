"""What is said of a run wherever it is listed."""

from django.template.defaultfilters import pluralize

from benchmark.clients.caveats import CAVEATS
from leaderboard.boards.rows import RunValues
from leaderboard.models.submissions import ORIGINS, Kind, Moderation, Submission, Training

KINDS = dict(Kind.choices) | {Kind.NOT_STATED: "tools not stated"}
TRAININGS = dict(Training.choices) | {Training.NOT_STATED: "training not stated"}


def how_obtained(run: Submission | RunValues) -> str:
    parts = [
        ", ".join(filter(None, [ORIGINS.get(run.origin, run.origin), run.provider])),
        run.reasoning_effort and f"{run.reasoning_effort} effort",
        f"at most {run.max_pictures} picture{pluralize(run.max_pictures)}" if run.max_pictures else "",
        f"keeps {run.keep_pictures} picture{pluralize(run.keep_pictures)}" if run.keep_pictures else "",
    ]
    return " · ".join(filter(None, parts))


def what_it_is(run: Submission | RunValues) -> str:
    """In its owner's word. A baseline or a paper's result has no owner to give it."""
    if run.owner_id is None:
        return ""
    if (run.kind, run.trained_on_generators) == (Kind.NOT_STATED, Training.NOT_STATED):
        return "tools and training not stated"
    return f"{KINDS[run.kind]} · {TRAININGS[run.trained_on_generators]}"


def remarks(run: Submission | RunValues) -> list[str]:
    """What a row says after its model and its byline. Searches look through the same words."""
    return list(filter(None, [how_obtained(run), what_it_is(run), run.why_unranked]))


def caveat_explanations(run: Submission) -> list[str]:
    return [CAVEATS[name].explanation for name in run.caveats]


def tags(run: Submission | RunValues) -> list[tuple[str, str]]:
    """The run's tags, each as its text and its tone."""
    offered = [
        ("verified", "good", run.moderation == Moderation.VERIFIED),
        ("disqualified", "bad", run.moderation == Moderation.DISQUALIFIED),
        ("not ranked", "", not run.rankable),
        (f"{run.tasks_left_out} task{pluralize(run.tasks_left_out)} left out", "warn", run.tasks_left_out),
        ("reference run", "good", run.reference),
        ("open weights", "", run.open_weights),
        *((CAVEATS[name].tag, "", True) for name in run.caveats),
    ]
    return [(words, tone) for words, tone, applies in offered if applies]
