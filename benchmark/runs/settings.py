"""What a run folder records about its run, so that a resume cannot mix two experiments."""

from pathlib import Path
from uuid import UUID, uuid4

import msgspec

from benchmark.dialogue import Json
from benchmark.track import Budgets
from scenes.errors import InputError
from scenes.files import read_json, write_json

FILE_NAME = "scout_run.json"


class RunSettings(msgspec.Struct, frozen=True):
    split: str
    split_digest: str
    track: str
    protocol_version: int
    scorer: str
    budgets: Budgets
    model: str
    api: str
    reasoning_effort: str
    extra_body: Json
    id: UUID = msgspec.field(default_factory=uuid4)
    format: int = 1


def recorded_settings(run: Path) -> RunSettings | None:
    """None for a folder that the reference wrote."""
    return read_json(run / FILE_NAME, RunSettings) if (run / FILE_NAME).exists() else None


def record_settings(run: Path, settings: RunSettings) -> RunSettings:
    if (recorded := recorded_settings(run)) is None:
        if any(not path.name.startswith(".") for path in run.iterdir()):
            raise InputError(f"{run} is not empty and is not a run of Scout's. Choose another --out.")
        write_json(run / FILE_NAME, settings)
        return settings
    for field in RunSettings.__struct_fields__:
        if field != "id" and (before := getattr(recorded, field)) != (now := getattr(settings, field)):
            raise InputError(
                f"{run} holds a run whose {field} is {before!r}, not {now!r}. "
                "Resume it with the same settings, or choose another --out."
            )
    return recorded
