"""A run as tidy tables: a row for each episode, object or turn. What is unknown is None, never 0."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from benchmark.analysis import Played
from benchmark.clients.costs.spending import TOKEN_KINDS, Spending
from benchmark.dialogue import Ending, Json
from benchmark.runs.scoring import open_run, read_stated
from benchmark.scores.metrics import Tally, measure
from benchmark.turns.transcript import Exchange, read_exchanges
from benchmark.uploads.recorded import ReplayedEpisode
from scenes.base.errors import InputError


@runtime_checkable
class ListsObjects(Protocol):
    """An analyst whose tasks hold things that are scored one by one."""

    def objects(self, task: Any, answer: Json | None) -> Sequence[Json]: ...


class RunTables:
    """Scores come from the stated answers, as those of `score_folder` do, and turns from a replay."""

    def __init__(self, run: Path, *, scorer: str | None = None) -> None:
        self._stated = stated = read_stated(files := open_run(run), where=run, scorer=scorer)
        self._track, self._recorded = stated.track, stated.track.read_upload(files)
        about, split = self._recorded.about, stated.settings and stated.settings.split
        self._analyst = stated.track.analyst(stated.scorer, about.budgets)
        self._labels: Json = {"run": str(run), "model": about.model or None, "split": split}

    def episodes(self) -> Iterator[Json]:
        about = self._recorded.about
        settings = {
            "reasoning_effort": about.reasoning_effort or None,
            "variant": ", ".join(about.budgets.differences(self._track.budgets)) or None,
            "keep_pictures": about.budgets.keep_pictures,
            "scorer": self._stated.scorer,
        }
        for name, (task, answer) in self._stated.episodes.items():
            replayed, exchanges = self._replay(name)
            note = self._analyst.examine(Played(name, task, replayed.ending, answer, exchanges))
            row = {**self._labels, "task": name, "ending": replayed.ending.value}
            row |= self._scores(self._stated.tally(task, answer))
            row |= {key: _flat(value) for key, value in self._analyst.row(note).items() if key not in row}
            turns = {"turns": len(exchanges or ()), **_effort(exchanges or ())}
            row |= dict.fromkeys(turns) if exchanges is None else turns
            yield row | {"findings": len(replayed.discrepancies)} | settings

    def objects(self) -> Iterator[Json]:
        if not isinstance(self._analyst, ListsObjects):
            raise InputError(f"The {self._track.name} track scores no objects. Its tables: episode, turn.")
        for name, (task, answer) in self._stated.episodes.items():
            for row in self._analyst.objects(task, answer):
                yield {**self._labels, "task": name, **row}

    def turns(self) -> Iterator[Json]:
        for name in self._stated.episodes:
            for number, exchange in enumerate(self._replay(name)[1] or (), start=1):
                reply, flaw = exchange.reply, exchange.receipt.flaw
                yield {
                    **self._labels,
                    "task": name,
                    "turn": number,
                    **_effort([exchange]),
                    "flaw": flaw and flaw.value,
                    "action": reply.action,
                    "tools": _flat([call.name for call in reply.calls]),
                    "text": reply.text,
                }

    def _replay(self, name: str) -> tuple[ReplayedEpisode, list[Exchange] | None]:
        if name not in self._recorded.names:
            return ReplayedEpisode(Ending.MISSING), None
        replayed = self._recorded.replay(name, self._stated.episodes[name][0])
        if replayed.ending is Ending.UNTRACED:
            return replayed, None
        receipts, results = [t.receipt for t in replayed.turns], [t.results for t in replayed.turns]
        return replayed, read_exchanges(self._recorded.about.api, receipts, results)

    def _scores(self, tally: Tally) -> Json:
        """With what each is a mean over, so that episodes can be pooled either way."""
        metrics, measures = self._track.metrics, self._track.measures
        return {
            "finished": tally.finished,
            **{metric.key: metric.pooled([tally], "micro") for metric in metrics},
            **measure(measures, [tally]),
            **{f"n_{m.denominator}": tally.sums[m.denominator] for m in (*metrics, *measures)},
        }


def _effort(exchanges: Sequence[Exchange]) -> Json:
    spent = Spending.of(exchange.receipt for exchange in exchanges).report()
    return {
        "calls": sum(len(exchange.reply.calls) for exchange in exchanges),
        "refused_calls": sum(result.refused for exchange in exchanges for result in exchange.results),
        **{key: spent[key] for key in (*TOKEN_KINDS, "cost_usd")},
        # A trace without a time reads as 0.
        "seconds": math.fsum(exchange.receipt.seconds for exchange in exchanges) or None,
    }


def _flat(value: object) -> object:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value
