"""Several runs of one experiment: a folder of run folders, named repeat_1, repeat_2 and so on."""

from collections.abc import Iterable
from pathlib import Path

from benchmark.runs.inspect_logs import is_log, repeats_of
from benchmark.runs.settings import FILE_NAME
from scenes.base.errors import InputError


def repeats_in(folder: Path) -> list[Path]:
    if is_log(folder):
        return repeats_of(folder)
    return sorted(path.parent for path in folder.glob(f"repeat_*/{FILE_NAME}"))


def runs_in(paths: Iterable[Path]) -> list[Path]:
    """Each run once, with a folder of repeats opened up."""
    return list(dict.fromkeys(run for path in paths for run in repeats_in(path) or [path]))


def run_folders(out: Path, *, repeats: int | None) -> list[Path]:
    if repeats is None:
        if found := repeats_in(out):
            raise InputError(
                f"{out} holds repeats. Resume with --repeats {len(found)}, or choose another --out."
            )
        return [out]
    if (out / FILE_NAME).exists():
        raise InputError(f"{out} holds a single run. Resume it without --repeats, or choose another --out.")
    return [out / f"repeat_{number}" for number in range(1, repeats + 1)]
