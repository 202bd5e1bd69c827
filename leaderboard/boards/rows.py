"""A board's rows, read as plain values: the ORM takes several times as long to make model instances."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, TypeAlias
from uuid import UUID

from msgspec.json import decode

from benchmark.dialogue import Json
from leaderboard.base.sql import execute, places_for
from leaderboard.boards.ranks import RankRange
from leaderboard.models import Standing, Submission
from leaderboard.models.submissions import Kind, RunLabels, Training


@dataclass(slots=True)
class StandingValues:
    """The fields of a Standing that a row shows. A paper's result has only scores and a cost."""

    scores: Json
    intervals: Json = field(default_factory=dict)
    measures: Json = field(default_factory=dict)
    submitted_at: datetime | None = None
    id: int = 0
    public: bool = False
    ranked: bool = False
    cost_per_task_usd: float | None = None
    seconds_per_task: float | None = None
    tokens_per_task: float | None = None


@dataclass
class RunValues(RunLabels):
    """The fields of a Submission that a row shows. A paper's result has no id."""

    id: UUID | None = None
    adjustments: Sequence[str] = ()
    owner: str | None = None
    team: str | None = None
    description: str = ""  # only for a paper's result
    owner_id: int | None = None
    anonymous: bool = False
    name: str = ""
    model: str = ""
    origin: str = ""
    provider: str = ""
    reasoning_effort: str = ""
    max_pictures: int | None = None
    keep_pictures: int | None = None
    attempt: int | None = None
    tasks_left_out: int = 0
    price_source: str = ""
    open_weights: bool = False
    kind: str = Kind.NOT_STATED
    trained_on_generators: str = Training.NOT_STATED
    reference: bool = False
    rankable: bool = True
    unranked_reason: str = ""
    moderation: str = ""
    moderation_reason: str = ""

    @property
    def pk(self) -> UUID | None:
        return self.id


AnyStanding: TypeAlias = Standing | StandingValues


@dataclass(slots=True)
class Row:
    """What the API, the pages, the figures and the exports all show."""

    standing: AnyStanding
    submission: Submission | RunValues
    rank: int | None = None
    rank_range: RankRange | None = None
    # Of its owner with this model, on a dealt split.
    finished_attempts: int | None = None
    mean_of_attempts: float | None = None


NOT_OF_THE_RUN = {"owner": "owner.username", "team": "team.name", "description": "''"}
STANDING_COLUMNS = [f"standing.{each.name}" for each in fields(StandingValues)]
RUN_COLUMNS = [NOT_OF_THE_RUN.get(each.name, f"run.{each.name}") for each in fields(RunValues)]
SELECT = f"""
    SELECT {", ".join(STANDING_COLUMNS + RUN_COLUMNS)}
    FROM leaderboard_standing standing
    JOIN leaderboard_submission run ON run.id = standing.submission_id
    LEFT JOIN leaderboard_user owner ON owner.id = run.owner_id
    LEFT JOIN leaderboard_team team ON team.id = run.team_id
"""


def read_rows(standing_ids: Sequence[int]) -> list[Row]:
    """Without ranks, in the order given, less any that have been deleted."""
    if not standing_ids:
        return []
    records = execute(f"{SELECT} WHERE standing.id IN ({places_for(standing_ids)})", *standing_ids)
    found = {row.standing.id: row for row in map(_row, records)}
    return [found[pk] for pk in standing_ids if pk in found]


def _row(record: tuple[Any, ...]) -> Row:
    scores, intervals, measures, submitted_at, *of_standing = record[: len(STANDING_COLUMNS)]
    run_id, adjustments, *of_run = record[len(STANDING_COLUMNS) :]
    if isinstance(run_id, str):  # SQLite has neither UUIDs nor time zones.
        run_id, submitted_at = UUID(run_id), submitted_at.replace(tzinfo=UTC)
    return Row(
        StandingValues(decode(scores), decode(intervals), decode(measures), submitted_at, *of_standing),
        RunValues(run_id, decode(adjustments), *of_run),
    )
