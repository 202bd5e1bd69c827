"""Everything that is recorded of a run, for a dispute. It names hidden tasks, so it is for staff alone."""

import json
from collections.abc import Iterator

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F

from benchmark.dialogue import Json
from leaderboard.models import AuditEntry, Submission, Upload
from leaderboard.runs.transcripts import TURNS_AT_ONCE

FORMAT = 1
# Listed, so that a field which is added later cannot leak. `base_url` is stored without its secrets.
SCORING_FIELDS = ("scorer", "version", "headline_key", "tie_break_key", "excluded", "stage")
SUBMISSION_FIELDS = (
    *("id", "name", "description", "origin", "attempt", "created_at", "public", "anonymous", "withdrawn_at"),
    *("status", "cause", "reason", "status_changed_at", "rankable", "unranked_reason"),
    *("moderation", "moderation_reason", "tasks_left_out", "api", "base_url", "model", "provider", "relay"),
    *("reasoning_effort", "extra_body", "max_pictures", "keep_pictures"),
    *("adjustments", "preflight_warning"),
    *("own_prices", "price_source", "max_cost_usd", "spent", "own_budgets", "reference"),
    *("kind", "trained_on_generators"),
)


def evidence_of(submission: Submission) -> Iterator[bytes]:
    """The record as JSON Lines, read one turn at a time."""
    for kind, fields in _records(submission):
        yield json.dumps({"record": kind, **fields}, cls=DjangoJSONEncoder).encode() + b"\n"


def _records(submission: Submission) -> Iterator[tuple[str, Json]]:
    split = submission.split
    context = {
        "format": FORMAT,
        "owner": submission.owner and submission.owner.username,
        "team": submission.team and submission.team.name,
        "split": split.slug,
        "manifest_digest": split.manifest_digest,
        "protocol_version": split.protocol_version,
        "current_scoring": split.current_scoring_id,
    }
    yield "submission", {name: getattr(submission, name) for name in SUBMISSION_FIELDS} | context
    rules = {name: F(f"scoring__{name}") for name in SCORING_FIELDS}
    lists = {
        "standing": submission.standings.order_by("scoring").values("scoring", "scores", "tallies", **rules),
        "upload": Upload.objects.filter(submission=submission).values("size_bytes", "file_digests", "found"),
        "report": submission.reports.values("text", "created_at", "answer", "answered_at"),
        "audit": AuditEntry.objects.filter(subject_kind="submission", subject_id=str(submission.pk)).values(),
    }
    for kind, rows in lists.items():
        yield from ((kind, dict(row)) for row in rows)
    if submission.is_upload:
        yield "upload", submission.upload.found
        for path in (files := submission.upload.files).paths():
            yield "uploaded_file", {"path": str(path), "text": files.text(path).read()}
    turns = 0
    episodes = submission.episodes.select_related("task").order_by(F("task").asc(nulls_first=True))
    for episode in episodes.iterator(1):
        facts = {
            name: getattr(episode, name)
            for name in ("id", "set_aside", "state", "ending", "reason", "renderer")
        }
        task = episode.task and {"name": episode.task.name, "digest": episode.task.digest}
        pictures = list(episode.pictures.order_by("id").values("name", "turn", "digest"))
        yield "episode", {**facts, "task": task, "answer": episode.answer, "pictures": pictures}
        for turn in episode.turns.order_by("number", "id").values().iterator(TURNS_AT_ONCE):
            turns += 1
            yield "turn", dict(turn)
    yield "end", {"turns": turns}  # A download that broke off lacks this last line.
