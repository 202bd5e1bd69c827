from django.db.models import Model

from leaderboard.models import AuditEntry, User


def record(*, actor: User | None, act: str, subject: Model, reason: str = "", **details: object) -> None:
    """Call it in the act's own transaction. `details` must be JSON, and can never be erased."""
    AuditEntry.objects.create(
        actor_id=actor.pk if actor else None,
        actor_name=actor.username if actor else "",
        act=act,
        subject_kind=str(subject._meta.model_name),
        subject_id=str(subject.pk),
        subject_name=str(subject),
        reason=reason,
        details=details,
    )
