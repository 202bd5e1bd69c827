import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from benchmark.runs.comparing import FolderComparison
    from benchmark.scores.metrics import Pooling
    from benchmark.scores.statistics import Estimate


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--scorer", help="Score them all with this one. Without it, their own.")
@click.option("--metric", help="Such as all_gt50. Without it, the headline.")
@click.option(
    "--pooling", type=click.Choice(["macro", "micro"]), help="Average tasks, or pool their objects."
)
@click.option("--latex", is_flag=True, help="Print a table for the booktabs package.")
@click.option("--json", "as_json", is_flag=True, help="Print unrounded fractions as JSON.")
def compare(
    folders: tuple[Path, ...],
    scorer: str | None,
    metric: str | None,
    pooling: "Pooling | None",
    latex: bool,
    as_json: bool,
) -> None:
    """Compare each run in FOLDERS with the first, task by task, with 95% intervals. Writes nothing.

    A gap is clear when its interval leaves out 0. Pairing the tasks shows gaps that the runs' own intervals
    would hide. A folder of repeats counts as one run.

    \b
      scout compare runs/full runs/by-eye runs/small-pictures --latex
    """
    from benchmark.runs.comparing import compare_folders
    from benchmark.scores.latex import table
    from benchmark.scores.statistics import MIN_TASKS

    if len(folders) < 2 or (latex and as_json):
        raise click.UsageError("Give at least two runs, and at most one of --latex and --json.")
    result = compare_folders(folders, scorer=scorer, metric_key=metric, pooling=pooling)
    if result.left_out:
        click.echo(f"Left out, since some run lacks them: {', '.join(result.left_out)}.", err=True)
    if result.tasks < MIN_TASKS:
        click.echo(f"An interval needs at least {MIN_TASKS} tasks.", err=True)
    head, *rows = comparison_rows(result)
    caption = (
        f"{result.metric.label}, {result.pooling}, on {result.tasks} tasks, by the {result.scorer} scorer."
    )
    if as_json:
        click.echo(json.dumps(asdict(result) | {"metric": result.metric.key}, indent=2))
    elif latex:
        click.echo(table(head, rows, align="lrrrrr", caption=caption), nl=False)
    else:
        click.echo(caption)
        print_table([head, *rows])


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        click.echo("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip())


def comparison_rows(result: "FolderComparison", *, first: str = "the first") -> list[list[str]]:
    """The head, and then a row for each run."""

    def cells(found: "Estimate | None", plus: str = "") -> list[str]:
        if found is None:
            return ["", ""]
        value, low, high = (
            plus * bool(number and number > 0) + result.metric.display(number)
            for number in (found.value, found.low, found.high)
        )
        return [value, low if found.low is None else f"{low} to {high}"]

    head = ["Run", result.metric.label, "95% interval", f"Gap to {first}", "95% interval", "Won-tied-lost"]
    return [head] + [
        [
            run.name,
            *cells(run.score),
            *cells(run.difference, "+"),
            f"{run.record.wins}-{run.record.ties}-{run.record.losses}" if run.record else "",
        ]
        for run in result.runs
    ]
