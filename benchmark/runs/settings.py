"""What a run folder records about its run, so that a resume cannot mix two experiments."""

from collections.abc import Callable
from pathlib import Path
from uuid import UUID, uuid4

import msgspec
from msgspec.structs import replace

from benchmark.budgets import Budgets
from benchmark.clients.caveats import DEFAULT_THINKING
from benchmark.dialogue import Json
from benchmark.scores.metrics import Ranking
from scenes.base.errors import InputError
from scenes.base.files import read_json, write_json
from scenes.base.formats import Header

FILE_NAME, FORMAT = "scout_run.json", 2
ADJUSTMENTS_FILE = ".adjustments.json"
FREE_ON_RESUME = ("id", "format", "ranking", "tasks", "concurrency")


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
    format: int = FORMAT
    # These fields change no episode, so a resume may differ in them. Tasks are added to those recorded.
    ranking: Ranking = Ranking()
    tasks: list[str] = []
    concurrency: int | None = None


def recorded_settings(run: Path) -> RunSettings | None:
    """None for a folder that the official harness wrote."""
    if not (path := run / FILE_NAME).exists():
        return None
    read_json(path, Header).require(FORMAT, where=run)
    return read_json(path, RunSettings)


def record_settings(run: Path, settings: RunSettings, upgrade: Callable[[Path, str], None]) -> RunSettings:
    """`upgrade` is the track's `upgrade_run`."""
    if (recorded := recorded_settings(run)) is None:
        require_empty(run)
        write_json(run / FILE_NAME, settings)
        return settings
    for field in RunSettings.__struct_fields__:
        if field not in FREE_ON_RESUME:
            _require_same(run, field, getattr(recorded, field), getattr(settings, field))
    tasks = list(dict.fromkeys(recorded.tasks + settings.tasks))
    if read_json(run / FILE_NAME, Header).format == 1:
        upgrade(run, recorded.api)
        if (
            recorded.api == "anthropic"
            and recorded.reasoning_effort
            and "thinking" not in recorded.extra_body
        ):
            # So that the run ends with the setting that it began with.
            record_adjustment(run, DEFAULT_THINKING)
    merged = replace(recorded, format=FORMAT, tasks=tasks, concurrency=settings.concurrency)
    write_json(run / FILE_NAME, merged)
    return merged


def require_empty(run: Path) -> None:
    if any(not path.name.startswith(".") for path in run.iterdir()):
        raise InputError(f"{run} is not empty and is not a run of Scout's. Choose another --out.")


def recorded_adjustments(run: Path) -> list[str]:
    """The adjustments that hold for the whole run, whether or not a reply records them."""
    return read_json(path, list[str]) if (path := run / ADJUSTMENTS_FILE).exists() else []


def record_adjustment(run: Path, adjustment: str) -> None:
    write_json(run / ADJUSTMENTS_FILE, sorted({*recorded_adjustments(run), adjustment}))


def _require_same(run: Path, name: str, before: object, now: object) -> None:
    if isinstance(before, Budgets):
        for field in Budgets.__struct_fields__:
            _require_same(run, field, getattr(before, field), getattr(now, field))
    elif before != now:
        raise InputError(
            f"{run} holds a run whose {name} is {before!r:.200}, not {now!r:.200}. "
            "Resume it with the same settings, or choose another --out."
        )
