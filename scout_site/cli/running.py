import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

import click

from scout_site.cli.playing import Playing, listed, playing_options
from scout_site.cli.scoring import json_option, print_scores

if TYPE_CHECKING:
    from benchmark.runs.scoring import FolderScores


@click.command()
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The run folder."
)
@playing_options
@click.option("--baseline", help="Play this instead of an endpoint, such as random or tour.")
@click.option("--concurrency", type=click.IntRange(1, 256), help="Episodes at once: 4, or 1 of an agent.")
@click.option(
    "--repeats", type=click.IntRange(1, 100), help="Play it all N times, into OUT/repeat_1 and so on."
)
@click.option(
    "--ablation",
    multiple=True,
    help="no_pictures; on mapping also fixed_tour, boxed_targets and grid_1000. May be repeated.",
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
@json_option
def run(
    out: Path,
    concurrency: int | None,
    repeats: int | None,
    ablation: tuple[str, ...],
    max_turns: int | None,
    max_pictures: int | None,
    image_size: int | None,
    without_tool: tuple[str, ...],
    prompts: Path | None,
    as_json: bool,
    **options: Any,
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
    from benchmark.runs.prompt_file import read_prompts
    from benchmark.runs.repeats import run_folders

    playing = Playing(**options)
    budgets = playing.track.budgets.changed(
        ablations=playing.track.ablated(listed(",".join(ablation))),
        max_turns=max_turns,
        max_pictures=max_pictures,
        picture_size_px=image_size,
        without_tools=tuple(sorted(listed(",".join(without_tool)))),
        prompts=prompts and read_prompts(prompts),
    )
    runs = [playing.local_run(folder, budgets) for folder in run_folders(out, repeats=repeats)]
    at_once = concurrency or (1 if playing.is_agent else 4)
    with playing.session(runs, at_once) as play:
        results = [play(local, playing.tasks, concurrency=at_once) for local in runs]
    if repeats is None:
        print_scores(results[0], as_json=as_json)
    else:
        _print_repeats(results, as_json=as_json)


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
