"""What a run did, beyond its scores. A track's analyst adds to what is counted here for every track."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from benchmark.dialogue import Json
from benchmark.turns.transcript import Exchange

TaskT = TypeVar("TaskT")
NoteT = TypeVar("NoteT")

VERSION = 2  # Raise it when a definition changes, and stored analyses are made again.
MIN_HIDDEN_TASKS = 5  # No figure about a hidden split comes from fewer tasks, since it could reveal one.
MISSING = "missing"  # the ending of a task that has no episode
# The name and kind of any tool that does not exist, so that a model's own words never reach a figure.
UNKNOWN = "unknown"


@dataclass(frozen=True)
class Played(Generic[TaskT]):
    name: str
    task: TaskT
    ending: str
    answer: Json | None
    exchanges: Sequence[Exchange] | None  # None when the turns are not known, which is not the same as none


class Analyst(Protocol[TaskT, NoteT]):
    """Keeps a small note on each episode to summarise, so that only one transcript is in memory."""

    tool_kinds: Mapping[str, str]

    def examine(self, played: Played[TaskT]) -> NoteT: ...

    def row(self, note: NoteT) -> Json:
        """For a table of episodes. `tags`, if it is there, lists short names for what went wrong."""

    def summarize(self, notes: Sequence[NoteT], *, hidden: bool) -> Json | None:
        """If `hidden`, no figure may come from fewer than MIN_HIDDEN_TASKS tasks, even by subtraction."""


class PlainAnalyst:
    """Adds nothing to what is counted for every track."""

    tool_kinds: Mapping[str, str] = {}

    def examine(self, played: Played[Any]) -> None:
        return None

    def row(self, note: None) -> Json:
        return {}

    def summarize(self, notes: Sequence[None], *, hidden: bool) -> None:
        return None


@dataclass(frozen=True)
class AnalysisReport:
    summary: Json
    aggregates: Json  # the summary as readers of a hidden split get it
    episodes: list[Json]


def analyse(analyst: Analyst[TaskT, Any], episodes: Iterable[Played[TaskT]]) -> AnalysisReport:
    conduct, notes, rows = _Conduct(analyst.tool_kinds), [], []
    for played in episodes:
        conduct.add(played)
        notes.append(note := analyst.examine(played))
        turns = None if played.exchanges is None else len(played.exchanges)
        rows.append({"task": played.name, "ending": played.ending, "turns": turns, **analyst.row(note)})

    def summary(*, hidden: bool) -> Json:
        return conduct.summarize(hidden=hidden) | {"track": analyst.summarize(notes, hidden=hidden)}

    return AnalysisReport(summary(hidden=False), summary(hidden=True), rows)


class _Conduct:
    """Counts episodes' endings and tool calls."""

    def __init__(self, tool_kinds: Mapping[str, str]) -> None:
        self._kinds = {**tool_kinds, UNKNOWN: UNKNOWN}
        self._recorded = 0
        self._endings: Counter[str] = Counter()
        self._calls: Counter[str] = Counter()
        self._refused: Counter[str] = Counter()
        self._running: Counter[int] = Counter()
        self._by_turn: Counter[tuple[str, int]] = Counter()

    def add(self, played: Played[Any]) -> None:
        self._endings[played.ending] += 1
        self._recorded += played.exchanges is not None
        for turn, exchange in enumerate(played.exchanges or ()):
            tools = [self._tool(call.name) for call in exchange.reply.calls]
            self._running[turn] += 1
            self._calls.update(tools)
            self._by_turn.update((self._kinds[tool], turn) for tool in tools)
            self._refused.update(
                self._tool(result.call.name) for result in exchange.results if result.refused
            )

    def summarize(self, *, hidden: bool) -> Json:
        known = self._recorded > 0
        return {
            "episodes": self._endings.total(),
            "episodes_with_turns": self._recorded,
            "endings": [
                {"ending": ending, "episodes": count} for ending, count in self._endings.most_common()
            ],
            "tools": self._tool_totals() if known else None,
            "calls_per_turn": self._calls_per_turn(MIN_HIDDEN_TASKS if hidden else 1) if known else None,
        }

    def _tool(self, name: str) -> str:
        return name if name in self._kinds else UNKNOWN

    def _tools_to_show(self) -> dict[str, str]:
        return {tool: kind for tool, kind in self._kinds.items() if tool != UNKNOWN or self._calls[tool]}

    def _tool_totals(self) -> list[Json]:
        return [
            {"tool": tool, "kind": kind, "calls": self._calls[tool], "refused": self._refused[tool]}
            for tool, kind in self._tools_to_show().items()
        ]

    def _calls_per_turn(self, min_running: int) -> Json:
        turns = [turn for turn, running in sorted(self._running.items()) if running >= min_running]
        return {
            "turns": [turn + 1 for turn in turns],
            "episodes_running": [self._running[turn] for turn in turns],
            "kinds": [
                {"kind": kind, "calls": [self._by_turn[kind, turn] for turn in turns]}
                for kind in dict.fromkeys(self._tools_to_show().values())
            ],
        }
