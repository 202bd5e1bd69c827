"""Several runs of one experiment: a folder of run folders, named repeat_1, repeat_2 and so on."""

from pathlib import Path

from benchmark.runs.settings import FILE_NAME
from scenes.base.errors import InputError


def repeats_in(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob(f"repeat_*/{FILE_NAME}"))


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
