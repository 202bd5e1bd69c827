import json
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

import click

from benchmark.home import home_split_store
from scout_site.cli.agents import agent_from, agent_option, exit_if_hurried, running_users_code
from scout_site.cli.options import (
    cost_options,
    endpoint_from,
    endpoint_options,
    local_model_from,
    prices_from,
    renderer_option,
)
from scout_site.cli.scoring import json_option, print_scores
from scout_site.processes import EXIT_INTERRUPTED, EXIT_RESUMABLE, StopSignals

if TYPE_CHECKING:
    from benchmark.runs.local import LocalRun
    from benchmark.runs.scoring import FolderScores


@click.command()
@click.option(
    "--split", "slug", required=True, help="One in SCOUT_HOME. `scout scenes pull` copies a site's."
)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The run folder."
)
@partial(endpoint_options, more_apis=["transformers"])
@cost_options
@click.option("--baseline", help="Play this instead of an endpoint, such as random or tour.")
@agent_option
@click.option("--tasks", help="Only these tasks, by name, with commas between.")
@click.option("--concurrency", type=click.IntRange(1, 256), help="Episodes at once: 4, or 1 of an agent.")
@click.option(
    "--repeats", type=click.IntRange(1, 100), help="Play it all N times, into OUT/repeat_1 and so on."
)
@click.option("--max-turns", type=click.IntRange(1), help="Ablation: replies in an episode.")
@click.option("--max-pictures", type=click.IntRange(1), help="Ablation: pictures in an episode.")
@click.option(
    "--image-size", type=click.IntRange(32, 2048), help="Ablation: the side of a picture, in pixels."
)
@click.option("--without-tool", multiple=True, help="Ablation: a tool to take away. May be repeated.")
@click.option(
    "--prompts",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Ablation: your own instructions as text, or several prompts by name as .toml or .json.",
)
@click.option("--end-stuck-episodes", is_flag=True, help="Give up those that the endpoint refused last time.")
@click.option("--no-preflight", is_flag=True, help="Skip the short check of the endpoint before a new run.")
@renderer_option
@json_option
def run(
    slug: str,
    out: Path,
    max_cost_usd: float | None,
    input_price: float | None,
    output_price: float | None,
    cached_input_price: float | None,
    baseline: str | None,
    agent: str | None,
    tasks: str | None,
    concurrency: int | None,
    repeats: int | None,
    max_turns: int | None,
    max_pictures: int | None,
    image_size: int | None,
    without_tool: tuple[str, ...],
    prompts: Path | None,
    end_stuck_episodes: bool,
    no_preflight: bool,
    no_stream: bool,
    renderer: str,
    as_json: bool,
    **endpoint: Any,
) -> None:
    """Evaluate a model or an agent on this machine, with no site.

    The key is read from VLM_API_KEY. Every reply is saved as it arrives, and the same command resumes from
    the same turn. Exit status 3 means that the endpoint, the agent or the cost cap needs attention first. A
    run with an ablation can be uploaded, but is not ranked.

    \b
      scout run --split dev --base-url http://localhost:8001/v1 --api chat --model M --out runs/full
      scout run ... --without-tool triangulate_observations --out runs/by-eye
      scout run --split dev --api transformers --model NAME_OR_FOLDER --out runs/local
      scout run --split dev --agent my_agent.py:Agent --out runs/mine
      scout compare runs/full runs/by-eye
    """
    from tqdm import tqdm

    from benchmark.clients.costs.cap import CostCap
    from benchmark.clients.endpoint import Endpoint
    from benchmark.faults import NeedsOwnerError, StoppedError
    from benchmark.runs.local import LocalRun
    from benchmark.runs.prompt_file import read_prompts
    from benchmark.runs.repeats import run_folders
    from benchmark.splits.standard import home_of
    from benchmark.tracks import TRACKS, choose
    from scenes.render.proof import open_proved_renderer

    needs_no_server = agent or baseline or endpoint["api"] == "transformers"
    split_store = home_split_store(home_of(slug) if needs_no_server else None)
    manifest = split_store.manifest_with_tasks(slug)
    track = TRACKS[manifest.track]
    names = _listed(tasks or "") or list(manifest.tasks)
    for name in names:
        choose(manifest.tasks, name, kind="task")
    budgets = track.budgets.changed(
        max_turns=max_turns,
        max_pictures=max_pictures,
        picture_size_px=image_size,
        without_tools=tuple(sorted(_listed(",".join(without_tool)))),
        prompts=prompts and read_prompts(prompts),
    )
    named = agent_from(agent, instead_of=["baseline", *endpoint]) or baseline
    player = named or local_model_from(**endpoint) or endpoint_from(**endpoint)
    prices, folders = (
        prices_from(input_price, output_price, cached_input_price),
        run_folders(out, repeats=repeats),
    )
    say = partial(_say, partial(tqdm.write, file=sys.stderr))
    runs = [
        LocalRun(
            split_store,
            manifest,
            player,
            folder,
            budgets=budgets,
            prices=prices,
            stream=not no_stream,
            say=say,
        )
        for folder in folders
    ]
    cap = CostCap()
    if max_cost_usd is not None and isinstance(player, Endpoint):
        cap = CostCap.after((r for local in runs for r in local.paid()), max_cost_usd, player, prices)
    drawer = open_proved_renderer(renderer, split_store.blobs)
    StopSignals(then=partial(_stop, runs, is_agent=bool(agent)))
    with running_users_code(), tqdm(total=len(names) * len(runs), unit="episode", disable=None) as bar:

        def report(name: str, info: dict[str, Any]) -> None:
            bar.update()
            line = (
                f"{name}: {info['ending'].replace('_', ' ')} after {info['turns']} replies. {info['reason']}"
            )
            bar.write(line.strip(), file=sys.stderr)

        options: dict[str, Any] = {"concurrency": concurrency or (1 if agent else 4)}
        options |= {"end_stuck_episodes": end_stuck_episodes, "on_episode": report, "cap": cap}
        try:
            results = [
                local.play(drawer, tasks=names, preflight=local is runs[0] and not no_preflight, **options)
                for local in runs
            ]
        except (NeedsOwnerError, StoppedError) as fault:
            click.echo(
                f"{fault}\nEvery reply so far is kept. Run the same command to go on.".strip(), err=True
            )
            raise SystemExit(
                EXIT_RESUMABLE if isinstance(fault, NeedsOwnerError) else EXIT_INTERRUPTED
            ) from None
        finally:
            _warn(runs, say)
    if repeats is None:
        print_scores(results[0], as_json=as_json)
    else:
        _print_repeats(results, as_json=as_json)


def _say(write: Callable[[str], None], text: str) -> None:
    with suppress(OSError):  # The terminal may be gone, which must not stop an episode.
        write(text)


def _warn(runs: Sequence["LocalRun"], say: Callable[[str], None]) -> None:
    from benchmark.clients.caveats import CAVEATS, caveats_in
    from benchmark.clients.costs.spending import Spending

    spending, adjustments = Spending(), set[str]()
    for receipt in (receipt for local in runs for receipt in local.paid()):
        spending = spending.plus(receipt)
        adjustments.update(receipt.adjustments)
    explanations = (CAVEATS[name].explanation for name in caveats_in(adjustments))
    for warning in filter(None, [spending.flaws_warning, *explanations]):
        say(warning)


def _listed(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def _print_repeats(results: Sequence["FolderScores"], *, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"repeats": [result.scores for result in results]}, indent=2))
        return
    click.echo(f"{f'{len(results)} repeats, all episodes':<28}{'mean':>10}{'SD':>10}")
    for metric in results[0].track.metrics:
        values = [metric.overall(result.scores) for result in results]
        values = [value for value in values if value is not None]
        mean, spread = fmean(values) if values else None, stdev(values) if len(values) > 1 else None
        click.echo(f"{metric.key:<28}{metric.display(mean):>10}{metric.display(spread):>10}")


def _stop(runs: Sequence["LocalRun"], signals: StopSignals, *, is_agent: bool) -> None:
    if is_agent:
        exit_if_hurried(signals)
    for local in runs:
        local.stop(abort=signals.hurry.is_set())
    if not signals.hurry.is_set():
        with suppress(OSError):  # The terminal may be gone.
            click.echo("\nWaiting for replies on their way. Ctrl-C again stops now.", err=True)
