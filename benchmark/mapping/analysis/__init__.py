"""Why a mapping run scored what it did. docs/results.md has the definitions."""

from collections.abc import Mapping, Sequence

from benchmark.analysis import MIN_HIDDEN_TASKS, Played
from benchmark.dialogue import Json
from benchmark.mapping.analysis import breakdowns, curves, diagnostics, grids, objects
from benchmark.mapping.analysis.notes import MappingNote, take_note
from benchmark.mapping.tools import TOOLS
from benchmark.track import Budgets
from scenes.room import Room


class MappingAnalyst:
    tool_kinds: Mapping[str, str] = {tool.name: tool.kind for tool in TOOLS}

    def __init__(self, scorer: str, budgets: Budgets) -> None:
        self._scorer, self._budgets = scorer, budgets

    def examine(self, played: Played[Room]) -> MappingNote:
        return take_note(played, self._scorer, self._budgets)

    def row(self, note: MappingNote) -> Json:
        return diagnostics.row(note)

    def objects(self, task: Room, answer: Json | None) -> list[Json]:
        return objects.rows(task, answer["predictions"] if answer else {}, self._scorer)

    def summarize(self, notes: Sequence[MappingNote], *, hidden: bool) -> Json | None:
        answered = sum(bool(note.errors_m) for note in notes)
        if hidden and (len(notes) < MIN_HIDDEN_TASKS or 0 < answered < MIN_HIDDEN_TASKS):
            return None
        return {
            **diagnostics.summarize(notes),
            "grid_hint": grids.hint([note.conduct.grid_votes for note in notes if note.conduct]),
            "recall": curves.recall(notes),
            "score_by_turn": curves.score_by_turn(notes, min_rooms=MIN_HIDDEN_TASKS if hidden else 1),
            **breakdowns.summarize(notes, hidden=hidden),
        }
