"""The job that counts the flawed replies of a run whose turns were recorded without their flaws."""

from collections import Counter
from uuid import UUID

import msgspec
from django.db import transaction
from django.db.models import Count
from msgspec.structs import replace

from benchmark.clients.receipts import flaw_of_recorded
from benchmark.dialogue import Flaw
from benchmark.turns.transcript import reader_of
from leaderboard.models import Submission, Turn
from leaderboard.runs.status import lock_submission

COUNT_FLAWS = "count_flaws"


def count_flaws(subject: str) -> None:
    """The turns stay as they are: a flaw can change how an episode is replayed."""
    api = Submission.objects.filter(pk=UUID(subject)).values_list("api", flat=True).first()
    turns = Turn.objects.filter(episode__submission=UUID(subject))
    unmarked = turns.filter(flaw="").defer("results").iterator(chunk_size=8)
    found = Counter(
        filter(None, (flaw_of_recorded(reader_of(api or "chat"), turn.receipt) for turn in unmarked))
    )
    if found:
        with transaction.atomic():
            submission = lock_submission(UUID(subject))
            marked = turns.exclude(flaw="").values_list("flaw").annotate(Count("id")).order_by()
            flaws = found + Counter({Flaw(flaw): count for flaw, count in marked})
            submission.spent = msgspec.to_builtins(replace(submission.spending, flaws=dict(flaws)))
            submission.save(update_fields=["spent"])
