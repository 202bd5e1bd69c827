"""Standings with what a row shows of their runs. The ORM is slow to make the same objects."""

from collections.abc import Sequence
from datetime import UTC
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Model
from django.db.models.base import ModelState
from msgspec.json import decode

from leaderboard.base.sql import execute, places_for
from leaderboard.models import Standing, Submission, Team, User

M = TypeVar("M", bound=Model)

JSON_FIELDS = ("scores", "intervals", "measures")
OF_A_STANDING = (
    *("id", "scoring_id", "submission_id", "public", "ranked", "submitted_at", "sort_key"),
    *("cost_per_task_usd", "seconds_per_task", "tokens_per_task", *JSON_FIELDS),
)
OF_A_RUN = (
    *("name", "model", "origin", "provider", "reasoning_effort", "max_pictures", "attempt", "price_source"),
    *("open_weights", "reference", "rankable", "unranked_reason", "moderation", "moderation_reason"),
    *("adjustments", "anonymous", "owner_id", "team_id"),
)
SELECT = f"""
    SELECT owner.username, team.name,
        {", ".join(f"standing.{name}" for name in OF_A_STANDING)},
        {", ".join(f"run.{name}" for name in OF_A_RUN)}
    FROM leaderboard_standing standing
    JOIN leaderboard_submission run ON run.id = standing.submission_id
    LEFT JOIN leaderboard_user owner ON owner.id = run.owner_id
    LEFT JOIN leaderboard_team team ON team.id = run.team_id
"""


def shown(ids: Sequence[int]) -> list[Standing]:
    """In the order given, less any that are gone. Other fields are deferred, as after `only`."""
    if not ids:
        return []
    records = execute(f"{SELECT} WHERE standing.id IN ({places_for(ids)})", *ids)
    found = {standing.id: standing for standing in map(_standing, records)}
    return [found[pk] for pk in ids if pk in found]


def _standing(record: tuple[Any, ...]) -> Standing:
    username, team_name, *values = record
    own = dict(zip(OF_A_STANDING, values, strict=False))
    its_run = dict(zip(OF_A_RUN, values[len(OF_A_STANDING) :], strict=True))
    for name in JSON_FIELDS:
        own[name] = decode(own[name])
    if isinstance(own["submission_id"], str):  # SQLite has neither UUIDs nor time zones.
        own["submission_id"] = UUID(own["submission_id"])
        own["submitted_at"] = own["submitted_at"].replace(tzinfo=UTC)
    its_run["adjustments"] = decode(its_run["adjustments"])
    its_run["id"] = own["submission_id"]
    owner = _loaded(User, {"id": pk, "username": username}) if (pk := its_run["owner_id"]) else None
    team = _loaded(Team, {"id": pk, "name": team_name}) if (pk := its_run["team_id"]) else None
    return _loaded(Standing, own, submission=_loaded(Submission, its_run, owner=owner, team=team))


def _loaded(model: type[M], fields: dict[str, Any], **related: Model | None) -> M:
    """Made as unpickling makes one, without the constructor's walk through every field."""
    instance, state = model.__new__(model), ModelState()
    state.adding, state.fields_cache = False, related
    instance.__dict__ = fields
    instance._state = state
    return instance
