"""`scout table`, as a function."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from benchmark.dialogue import Json
from benchmark.runs.repeats import runs_in
from benchmark.runs.tables import RunTables


class Tables:
    """Each table is a list of flat dicts, as `pandas.DataFrame` takes it, and is made when first read."""

    def __init__(self, runs: Sequence[RunTables]) -> None:
        self._runs = runs

    @cached_property
    def episodes(self) -> list[Json]:
        return [row for run in self._runs for row in run.episodes()]

    @cached_property
    def objects(self) -> list[Json]:
        """The targets of `mapping`, or the questions of `vqa`."""
        return [row for run in self._runs for row in run.objects()]

    @cached_property
    def turns(self) -> list[Json]:
        return [row for run in self._runs for row in run.turns()]


def load(run: str | os.PathLike[str], *more: str | os.PathLike[str], scorer: str | None = None) -> Tables:
    """Whatever `scout score` reads, or a folder of repeats. The column `run` tells several runs apart."""
    paths = runs_in(Path(path).expanduser() for path in (run, *more))
    return Tables([RunTables(path, scorer=scorer) for path in paths])
