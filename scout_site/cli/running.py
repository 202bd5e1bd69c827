import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scout_site.cli.options import endpoint_from, endpoint_options, renderer_option
from scout_site.cli.scoring import json_option, print_scores
from scout_site.home import scout_home

if TYPE_CHECKING:
    from benchmark.runs.local import LocalRun

EXIT_RESUMABLE = 3
EXIT_INTERRUPTED = 130


@click.command()
@click.option("--split", "slug", required=True)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The run folder."
)
@endpoint_options
@click.option(
    "--baseline", help="Play this instead of an endpoint: random, marker-1px, marker-4px, marker-16px."
)
@click.option("--tasks", help="Only these tasks, by name, with commas between.")
@click.option("--concurrency", type=click.IntRange(1, 256), default=4, help="Episodes at once.")
@click.option(
    "--max-turns", type=click.IntRange(1), help="Replies in an episode, instead of the track's budget."
)
@click.option("--max-pictures", type=click.IntRange(1), help="Pictures in an episode, likewise.")
@click.option("--end-stuck-episodes", is_flag=True, help="Give up those that the endpoint refused last time.")
@renderer_option
@json_option
def run(
    slug: str,
    out: Path,
    baseline: str | None,
    tasks: str | None,
    concurrency: int,
    max_turns: int | None,
    max_pictures: int | None,
    end_stuck_episodes: bool,
    renderer: str,
    as_json: bool,
    **endpoint: Any,
) -> None:
    """Evaluate a model on this machine, with no site.

    The key is read from VLM_API_KEY. Every reply is saved as it arrives, and the same command resumes from
    the same turn. Exit status 3 means that the endpoint needs attention first.
    """
    from tqdm import tqdm

    from benchmark.faults import NeedsOwnerError, StoppedError
    from benchmark.runs.local import LocalRun
    from benchmark.splits import Shelf
    from benchmark.tracks import TRACKS, choose
    from scenes.render.proof import open_proved_renderer

    shelf = Shelf(scout_home())
    manifest = shelf.manifest(slug)
    names = list(dict.fromkeys(filter(None, map(str.strip, (tasks or "").split(","))))) or list(
        manifest.tasks
    )
    for name in names:
        choose(manifest.tasks, name, kind="task")
    budgets = TRACKS[manifest.track].budgets.changed(max_turns=max_turns, max_pictures=max_pictures)
    local = LocalRun(shelf, manifest, baseline or endpoint_from(**endpoint), out, budgets=budgets)
    drawer = open_proved_renderer(renderer, shelf.blobs)
    _stop_on_signals(local)
    with tqdm(total=len(names), unit="episode", disable=None) as bar:

        def report(name: str, info: dict[str, Any]) -> None:
            bar.update()
            line = (
                f"{name}: {info['ending'].replace('_', ' ')} after {info['turns']} replies. {info['reason']}"
            )
            bar.write(line.strip(), file=sys.stderr)

        try:
            result = local.play(
                drawer,
                tasks=names,
                concurrency=concurrency,
                end_stuck_episodes=end_stuck_episodes,
                on_episode=report,
            )
        except (NeedsOwnerError, StoppedError) as fault:
            click.echo(
                f"{fault}\nEvery reply so far is kept. Run the same command to go on.".strip(), err=True
            )
            raise SystemExit(
                EXIT_RESUMABLE if isinstance(fault, NeedsOwnerError) else EXIT_INTERRUPTED
            ) from None
    print_scores(result, as_json=as_json)


def _stop_on_signals(local: "LocalRun") -> None:
    received = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        local.stop(abort=len(received) > 1)
        if len(received) == 1:
            click.echo("\nWaiting for replies on their way. Ctrl-C again stops now.", err=True)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
