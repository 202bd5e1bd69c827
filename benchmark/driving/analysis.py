"""How a run's drives ended, what it hit, and which actions it chose."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchmark.analysis import MIN_HIDDEN_TASKS, Played
from benchmark.dialogue import Json
from benchmark.driving.drive import Choice, Drive
from benchmark.driving.environment import OPTIONS
from benchmark.driving.scoring import drive_of, scores_of
from scenes.traffic.scenario import Scenario

SAFE_ARRIVAL, NOT_FINISHED = "arrived safely", "not finished"
AFTER_A_COLLISION = " after a collision"
OUTCOMES = (
    SAFE_ARRIVAL,
    f"arrived{AFTER_A_COLLISION}",
    *(end + after for end in ("off road", "wrong way", "out of time") for after in ("", AFTER_A_COLLISION)),
    NOT_FINISHED,
)
UNREADABLE = "unreadable"


@dataclass(frozen=True)
class DrivingNote:
    outcome: str
    situation: str
    scores: dict[str, float]
    choices: Sequence[Choice]
    touched: list[str]  # kinds


def outcome_of(drive: Drive) -> str:
    """A collision does not end a drive, so it goes with any end."""
    if not drive.end:
        return NOT_FINISHED
    if drive.contacts().any():
        return drive.end + AFTER_A_COLLISION
    return SAFE_ARRIVAL if drive.end == "arrived" else drive.end


def situation_of(scenario: Scenario) -> str:
    return scenario.hazard or ("safety-critical" if scenario.safety_critical else "ordinary")


class DrivingAnalyst:
    tool_kinds: Mapping[str, str] = {}

    def examine(self, played: Played[Scenario]) -> DrivingNote:
        drive = drive_of(played.task, played.answer)
        touched = drive.touched()
        return DrivingNote(
            outcome_of(drive), situation_of(played.task), scores_of(drive), drive.choices, touched
        )

    def row(self, note: DrivingNote) -> Json:
        return {"outcome": note.outcome, "situation": note.situation, "touched": note.touched, **note.scores}

    def summarize(self, notes: Sequence[DrivingNote], *, hidden: bool) -> Json | None:
        if hidden and len(notes) < MIN_HIDDEN_TASKS:
            return None
        outcomes = Counter(note.outcome for note in notes)
        choices = Counter(choice for note in notes for choice in note.choices)
        driven = sum(bool(note.choices) for note in notes)
        return {
            "outcomes": [{"outcome": outcome, "episodes": outcomes[outcome]} for outcome in OUTCOMES],
            "collisions": round(sum(note.scores["collision_rate"] for note in notes)),
            "off_road": round(sum(note.scores["off_road_rate"] for note in notes)),
            "actions": [
                {"action": name, "decisions": choices[letter]}
                for letter, name in (*OPTIONS.items(), (None, UNREADABLE))
                if driven >= (MIN_HIDDEN_TASKS if hidden else 1)
            ],
            # Which hazards a hidden split has, and how many of each, is part of its secret.
            "situations": [] if hidden else _by_situation(notes),
        }


def _by_situation(notes: Sequence[DrivingNote]) -> list[Json]:
    counts = Counter(note.situation for note in notes)
    safe = Counter(note.situation for note in notes if note.scores["safe_arrival"])
    return [
        {"situation": name, "episodes": counts[name], "safe_arrivals": safe[name]} for name in sorted(counts)
    ]
