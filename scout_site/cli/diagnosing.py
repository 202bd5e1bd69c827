import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scenes.base.errors import InputError
from scout_site.cli.comparing import comparison_rows, print_table
from scout_site.cli.playing import Playing, listed, playing_options, say

if TYPE_CHECKING:
    from benchmark.runs.diagnosing import Diagnosis
    from benchmark.runs.local import LocalRun
    from benchmark.track import Track


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="Gets a folder for each run.",
)
@playing_options
@click.option("--ablation", multiple=True, help="Only this one of the track's. May be repeated.")
@click.option("--concurrency", type=click.IntRange(1, 256), help="Episodes at once: 5, or 1 of an agent.")
@click.option("--json", "as_json", is_flag=True, help="Print unrounded fractions as JSON.")
def diagnose(
    out: Path, ablation: tuple[str, ...], concurrency: int | None, as_json: bool, **options: Any
) -> None:
    """Find out whether a model fails at exploring, recognising or geometry.

    Plays the full task and each of the track's ablations on the same tasks, and prints the paired gaps and
    what they mean. That costs up to five runs, so a model with a price needs --max-cost-usd, which covers
    them all. At the cap, it reports on the tasks that are complete. The same command goes on from there.

    \b
      scout diagnose --split dev --base-url URL --api chat --model M --max-cost-usd 50 --out runs/why
    """
    from benchmark.clients.costs.prices import can_be_capped
    from benchmark.clients.endpoint import Endpoint
    from benchmark.runs import diagnosing

    playing = Playing(**options)
    player, track = playing.player, playing.track
    if (
        options["max_cost_usd"] is None
        and isinstance(player, Endpoint)
        and can_be_capped(player, playing.prices)
    ):
        raise click.UsageError("This plays each task several times. Give --max-cost-usd to limit the cost.")
    runs = {diagnosing.FULL: playing.local_run(out / diagnosing.FULL, playing.track.budgets)}
    runs |= _ablated_runs(playing, out, listed(",".join(ablation)))
    at_once = concurrency or (1 if playing.is_agent else 5)
    try:
        with playing.session(list(runs.values()), at_once) as play:
            diagnosing.play_side_by_side(list(runs.values()), playing.tasks, play, concurrency=at_once)
    except SystemExit:
        _print(track, diagnosing.diagnose(track, runs, playing.tasks), as_json=as_json)
        raise
    _print(track, diagnosing.diagnose(track, runs, playing.tasks), as_json=as_json)


def _ablated_runs(playing: Playing, out: Path, chosen: list[str]) -> dict[str, "LocalRun"]:
    """An ablation that the other settings rule out is skipped, unless it was asked for by name."""
    runs = {}
    for name in playing.track.ablated(chosen) or playing.track.ablations:
        run = playing.local_run(out / name, playing.track.budgets.changed(ablations=(name,)))
        try:
            run.require_playable()
        except InputError as error:
            if chosen:
                raise
            say(f"Skipping {name}. {error}")
        else:
            runs[name] = run
    return runs


def _print(track: "Track[Any]", found: "Diagnosis | None", *, as_json: bool) -> None:
    if found is None:
        say("No task has been played in every way yet, so there is nothing to compare.")
        return
    result = found.comparison
    if as_json:
        runs = [
            asdict(run) | {"name": name, "meaning": found.meanings.get(name)}
            for name, run in zip(["full", *found.meanings], result.runs, strict=True)
        ]
        click.echo(json.dumps({"metric": result.metric.key, "tasks": result.tasks, "runs": runs}, indent=2))
        return
    titles = [track.ablations[name].title for name in found.meanings]
    head, *rows = comparison_rows(result, first="the full task")
    click.echo(f"{result.metric.label} on {result.tasks} tasks, by the {result.scorer} scorer.")
    print_table([head, *([title, *row[1:]] for title, row in zip(["Full task", *titles], rows, strict=True))])
    for title, meaning in zip(titles, found.meanings.values(), strict=True):
        click.echo(f"\n{title}. {meaning}", nl=False)
    click.echo("\n\nA gap is clear when its interval leaves out 0. More tasks make the intervals narrower.")
