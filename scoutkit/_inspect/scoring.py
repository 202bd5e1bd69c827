"""Scout's tallies as Inspect's scores. They are pooled as on a board, which is not always their mean."""

from collections.abc import Sequence

import msgspec
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState

from benchmark.runs.scoring import FolderScores
from benchmark.scores.metrics import Tally
from benchmark.tracks import TRACKS
from scenes.base.errors import InputError

TALLY_KEY = "scout_tally"


class _Scored(msgspec.Struct):
    track: str
    headline: str
    tally: Tally


def store_tally(state: TaskState, scores: FolderScores) -> None:
    scored = _Scored(scores.track.name, scores.ranking.headline, scores.tallies[str(state.sample_id)])
    state.store.set(TALLY_KEY, msgspec.to_builtins(scored))


@metric(scores="unreduced")
def pooled() -> Metric:
    def over_samples(scores: list[SampleScore]) -> dict[str, float]:
        return _values([msgspec.convert(each.score.metadata, _Scored) for each in scores])

    return over_samples


@scorer(metrics=[pooled()])
def scout() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if (stored := state.store.get(TALLY_KEY)) is None:
            raise InputError("Scout's own solver did not play this sample, so there is nothing to score.")
        return Score(value=_values([msgspec.convert(stored, _Scored)]), metadata=stored)

    return score


def _values(episodes: Sequence[_Scored]) -> dict[str, float]:
    """The metrics that apply. The headline is first, which makes it Inspect's too."""
    if not episodes:
        return {}
    track, tallies = TRACKS[episodes[0].track], [episode.tally for episode in episodes]
    metrics = [track.metric(episodes[0].headline), *track.metrics]
    return {m.key: value for m in metrics if (value := m.pooled(tallies, m.pooling)) is not None}
