import csv
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

TABLES = {"episode": "episodes", "object": "objects", "turn": "turns"}


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--by", type=click.Choice(TABLES), default="episode", help="What a row is.")
@click.option("--scorer", help="Score them all with this one. Without it, their own.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON lines, whose text is whole and unchanged.")
def table(folders: tuple[Path, ...], by: str, scorer: str | None, as_json: bool) -> None:
    """Print the runs in FOLDERS as one CSV table, for pandas or a spreadsheet. Writes nothing.

    An object is a target on the mapping track, and a question on vqa. What is unknown is empty.

    \b
      scout table runs/full runs/by-eye --by object > objects.csv
    """
    from scoutkit import load

    rows = getattr(load(*folders, scorer=scorer), TABLES[by])
    if not rows:
        raise click.ClickException(f"These runs have no {TABLES[by]} on record.")
    if as_json:
        sys.stdout.writelines(f"{json.dumps(row)}\n" for row in rows)
    else:
        _print_csv(rows)


def _print_csv(rows: Sequence[dict[str, Any]]) -> None:
    from benchmark.scores.spreadsheets import inert

    columns = list(dict.fromkeys(key for row in rows for key in row))  # Each track has its own.
    with click.open_file("-", "w", encoding="utf-8") as out:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([inert(row.get(key)) for key in columns] for row in rows)
