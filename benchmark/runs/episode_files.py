"""One episode's folder, as the official harness lays it out."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from benchmark.clients.formats import FORMATS
from benchmark.dialogue import Ending, Json, Receipt
from benchmark.runs.settings import RunSettings
from benchmark.runs.trace import RecordedTurn, agent_trace, token_usage
from benchmark.scores.metrics import summarize
from benchmark.tracks import TRACKS
from benchmark.turns.transcript import reader_of
from benchmark.uploads.trace import TRACE_FILE
from benchmark.uploads.traced import INFO_FILE, departures
from scenes.base.files import write_in_pieces, write_json


def write_episode_files(
    folder: Path,
    settings: RunSettings,
    task: object,
    *,
    answer: Json | None,
    turns: Callable[[], Iterable[RecordedTurn]],
    ending: Ending | None,
    reason: str,
    **more_info: object,
) -> None:
    """An `ending` of None is an episode that is still to be resumed."""
    track, api = TRACKS[settings.track], settings.api if settings.api in FORMATS else "chat"
    tally = track.scorers[settings.scorer].tally(task, answer)
    track.write_episode(folder, task, answer)
    receipts = _write_trace(folder / TRACE_FILE, api, turns, error=reason)
    write_json(folder / "token_usage.json", token_usage(receipts))
    write_json(folder / "metrics.json", summarize(track.metrics, [tally])["all_episodes"]["micro"])
    if ending is Ending.FINISHED:
        (folder / "run_error.json").unlink(missing_ok=True)
    else:
        error = {"type": ending, "turn": len(receipts), "error": reason or ending}
        write_json(folder / "run_error.json", error)
    info = {
        "model": settings.model,
        "scene": folder.name,
        "api_mode": api,
        "reasoning_effort": settings.reasoning_effort,
        "max_turns": settings.budgets.max_turns,
        "max_pictures": settings.budgets.max_pictures,
        **departures(settings, track),
        "turns": len(receipts),
        "ending": ending,
        "reason": reason,
        **more_info,
    }
    write_json(folder / INFO_FILE, info)  # last, because its ending marks the episode complete


def _write_trace(
    path: Path, api: str, turns: Callable[[], Iterable[RecordedTurn]], *, error: str
) -> list[Receipt]:
    """A turn at a time. Returns the receipts, without their bodies."""
    receipts: list[Receipt] = []

    def noted() -> Iterator[RecordedTurn]:
        receipts.clear()
        for receipt, results in turns():
            receipts.append(replace(receipt, body=""))
            yield receipt, results

    write_in_pieces(path, lambda: agent_trace(reader_of(api), noted(), error=error))
    return receipts
