import json

from benchmark.transcript import Exchange, read_exchanges
from leaderboard.models import Episode


def transcript_of(episode: Episode, **only: int) -> list[Exchange]:
    """Check `sees_transcripts` before showing any of it. `only` filters the turns."""
    turns = list(episode.turns.filter(played=True, **only).order_by("number"))
    return read_exchanges(
        episode.submission.api or "chat",  # Baselines' replies are recorded as chat completions.
        [turn.receipt for turn in turns],
        [json.loads(turn.results or "[]") for turn in turns],
    )
