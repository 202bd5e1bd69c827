"""`scout teach`."""

import math
import secrets
import threading
from collections.abc import Generator
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scenes.base.errors import InputError
from scout_site.cli.options import refuse_options
from scout_site.processes import EXIT_INTERRUPTED, StopSignals

if TYPE_CHECKING:
    from scoutkit._teaching.episodes import Demonstration, Source


@click.command()
@click.option("--track", help="Whose teacher plays: mapping, vqa or driving.")
@click.option("--count", type=click.IntRange(1), help="How many tasks it plays: homes, frames or drives.")
@click.option("--level", help="How hard, on a track with levels. [mapping] standard (the default) or easy.")
@click.option("--seed", help="Any text. The same seed gives the same dataset. Without it, a random one.")
@click.option(
    "--from",
    "run",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Instead, a model's own episodes from this folder of `scout run`.",
)
@click.option("--min-score", type=float, help="Keep the episodes that score this or more. 0.5 is 50%.")
@click.option("--tools-in-text", is_flag=True, help="For a model whose chat template has no tools.")
@click.option("--jobs", type=click.IntRange(1), help="Processes. Without it, one for each core.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="A new folder.")
def teach(
    track: str | None,
    count: int | None,
    level: str | None,
    seed: str | None,
    run: Path | None,
    min_score: float | None,
    tools_in_text: bool,
    jobs: int | None,
    out: Path,
) -> None:
    """Write demonstrations to fine-tune on, as a Hugging Face dataset.

    A teacher plays tasks that are in no split. Without --min-score, episodes that score 0 are left out.

    \b
      scout teach --track mapping --count 100 --out demos
      scout teach --from runs/practice --min-score 0.3 --out best
    """
    if not find_spec("datasets"):
        raise InputError(
            "`scout teach` needs the package datasets, which is in the `train` extra. In a clone of Scout, "
            'run `uv sync --inexact --extra train` or `pip install ".[train]"`.'
        )
    from scenes.base.disk import waiting_for_space
    from scenes.base.drafts import require_new_folder
    from scoutkit._teaching.episodes import from_run, from_teacher

    if run:
        refuse_options(["track", "count", "level", "seed"], beside="--from")
        source = from_run(run, tools_in_text=tools_in_text)
    elif track and count:
        seed = secrets.token_hex(8) if seed is None else seed
        source = from_teacher(track, count, seed=seed, level=level, tools_in_text=tools_in_text)
    else:
        raise click.UsageError("Give --track and --count, or else --from.")
    selection, headline = _Selection(source, min_score), source.headline
    require_new_folder(out)
    from scoutkit._teaching.dataset import write_dataset

    stop = StopSignals(then=_exit_if_hurried).stop
    with waiting_for_space(stop), closing(selection.play(jobs, stop)) as kept:
        written = write_dataset(kept, out, about=source.about)
    if written.episodes:
        mean = headline.display(written.total_score / written.episodes)
        click.echo(
            f"Wrote {written.rows:,} rows to {out}, from {written.episodes:,} of {selection.played:,} "
            f"episodes. Their mean {headline.key} is {mean}."
        )
        click.echo(source.about)
    if selection.played < len(source.tasks):
        stopped = f"Stopped after {selection.played:,} of {len(source.tasks):,} tasks"
        if not stop.is_set():
            raise click.ClickException(f"{stopped}: a process was killed. If memory ran out, lower --jobs.")
        click.echo(f"{stopped}.", err=True)
        raise SystemExit(EXIT_INTERRUPTED)
    if selection.best == -math.inf:
        raise InputError("No episode was kept: every reply has a flaw, such as being cut off at max_tokens.")
    if not written.episodes:
        raise InputError(f"No episode was kept: the best scores {selection.best:.4g}. Lower --min-score.")


def _exit_if_hurried(signals: StopSignals) -> None:
    if signals.hurry.is_set():
        raise SystemExit(EXIT_INTERRUPTED)


class _Selection:
    """The episodes that are worth imitating. A stop ends them early, so that those played are kept."""

    def __init__(self, source: "Source", min_score: float | None) -> None:
        metric = source.headline
        if min_score is not None and not metric.higher_is_better:
            raise InputError(f"A lower {metric.key} is better, so --min-score would keep the worst episodes.")
        if min_score is not None and not min_score <= (1 if metric.unit == "share" else math.inf):
            raise InputError(f"No episode can score {min_score:g}. A score of 50% is --min-score 0.5.")
        above_zero = math.ulp(0) if metric.higher_is_better else -math.inf
        self._source, self._least = source, above_zero if min_score is None else min_score
        self.played, self.best = 0, -math.inf  # `best` is among the episodes that have a row.

    def play(self, jobs: int | None, stop: threading.Event) -> "Generator[Demonstration, None, None]":
        from tqdm import tqdm

        from scenes.render.interface import usable_cores
        from scoutkit._teaching.cores import in_processes

        tasks = self._source.tasks
        played = in_processes(self._source.play, tasks, count=min(jobs or usable_cores(), len(tasks)))
        with closing(played), suppress(BrokenExecutor):
            for each in tqdm(played, total=len(tasks), unit="task", disable=None):
                self.played += 1
                if each.rows:
                    self.best = max(self.best, each.score)
                    if each.score >= self._least:
                        yield each
                if stop.is_set():
                    return
