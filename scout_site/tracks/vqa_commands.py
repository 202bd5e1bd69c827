"""`scout vqa`: what only the question track does."""

import json
from functools import partial, reduce
from itertools import islice
from pathlib import Path

import click

from benchmark.home import home_split_store
from scenes.base.drafts import require_new_folder
from scenes.base.errors import InputError
from scout_site.cli.scoring import json_option
from scout_site.tracks.frontends import CAMERA_OPTION, MARKING_OPTIONS


@click.group()
def vqa() -> None:
    """Export questions, and break down answers by type."""


@vqa.command(
    params=[
        click.Option([f"--{option.name.replace('_', '-')}"], help=option.help)
        for option in (*MARKING_OPTIONS, CAMERA_OPTION)
    ]
)
@click.option("--batch", help="Of nuScenes: one of several versions, such as v1.0-mini.")
@click.option(
    "--from",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A nuScenes folder, whose photographs take the place of drawn frames.",
)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="A new folder.")
@click.option("--count", type=click.IntRange(1), help="Make this many questions, to train on.")
@click.option("--seed", help="Any text. The same seed gives the same questions. Without it, a random one.")
@click.option("--split", "slug", help="Instead, this public split's questions, to answer elsewhere.")
def export(
    out: Path,
    count: int | None,
    seed: str | None,
    slug: str | None,
    folder: Path | None,
    **values: str | None,
) -> None:
    """Write questions.json and its pictures, in MetaVQA's format.

    Questions to train on come with explanations, and from scenes that are in no split, whatever the seed.

    \b
      scout vqa export --count 150000 --out train
      scout vqa export --from nuscenes --count 150000 --out train-real
      scout vqa export --split vqa-dev --out dev
    """
    options = {name: value for name, value in values.items() if value is not None}
    if slug is None and not (count or folder):
        raise click.UsageError("Give --count or --from for questions to train on, or else --split.")
    if slug is not None and (count or folder or options or seed is not None):
        raise click.UsageError("A split is exported as it was made, so --split goes with --out alone.")
    if not folder and options.keys() & {"camera", "batch"}:
        raise click.UsageError("--camera and --batch go with --from.")

    from tqdm import tqdm

    from benchmark.metavqa.marking import Marking
    from benchmark.splits import secret_task_seeds, seed_of
    from benchmark.vqa import exporting

    require_new_folder(out)
    split_store, marking = home_split_store(), Marking.of(options)
    chosen = secret_task_seeds(1)[0] if seed is None else seed_of(seed)
    if slug is not None:
        items = exporting.questions_of(split_store, manifest := split_store.manifest_with_tasks(slug))
        marking = exporting.marking_of(split_store, manifest)
    elif folder:
        items = exporting.photographed_questions(folder, options, chosen, split_store)
    else:
        items = exporting.fresh_questions(chosen, split_store.blobs, marking)
    shown = tqdm(islice(items, count), total=count, unit="question", disable=None)
    written = exporting.export(shown, out, marking)
    click.echo(f"Wrote {written:,} questions to {out / exporting.QUESTIONS_FILE}.")
    if count and written < count:
        click.echo(f"That is fewer than --count, as {folder} has no more photographs to train on.", err=True)


@vqa.command()
@click.argument("run", type=click.Path(exists=True, path_type=Path))
@click.option("--split", "slug", help="The split whose key scores it. A folder from `scout run` says itself.")
@json_option
def score(run: Path, slug: str | None, as_json: bool) -> None:
    """Accuracy by type of a run folder or a MetaVQA response file, as a site would score it."""
    from benchmark.clients.costs.spending import Spending
    from benchmark.runs.scoring import open_run
    from benchmark.scores.metrics import summarize
    from benchmark.tracks import TRACKS
    from benchmark.uploads.matching import read_run, require_split
    from benchmark.uploads.report import UploadReport
    from benchmark.uploads.traced import settings_in
    from benchmark.vqa.analysis import by_type, notes_on
    from scout_site.cli.scoring import print_ranking, print_report

    files, split_store, track = open_run(run), home_split_store(), TRACKS["vqa"]
    if not (slug := slug or getattr(settings_in(files), "split", None)):
        raise click.UsageError("Give --split.")
    if (manifest := split_store.manifest_with_tasks(slug)).track != track.name:
        raise InputError(f"The split {slug} is of the {manifest.track} track, and has no questions.")
    tasks = {name: partial(split_store.task, manifest, name) for name in manifest.tasks}
    require_split(recorded := read_run(track, files, tasks), slug, {slug: tasks})
    report, tallies, notes, spending = UploadReport.before_replay(recorded, tasks), [], [], Spending()
    for name, load in tasks.items():
        frame, answer = load(), None
        if name in recorded.names:
            report.add(name, replayed := recorded.replay(name, frame), max_pictures=1)
            answer = replayed.answer
            spending = reduce(Spending.plus, (turn.receipt for turn in replayed.turns), spending)
        tallies.append(track.scorers[manifest.scorer].tally(frame, answer))
        notes += notes_on(frame, answer)
    print_report(report)
    if spending.flaws:
        click.echo(spending.flaws_warning, err=True)
    scores, rows = summarize(track.metrics, tallies)["all_episodes"]["micro"], by_type(notes)
    if as_json:
        counts = {"questions": len(notes), "flawed_replies": spending.flaws}
        click.echo(json.dumps({**counts, **scores, "by_type": rows}, indent=2))
        return
    for metric in track.metrics:
        click.echo(f"{metric.key:<32}{metric.display(scores[metric.key]):>10}")
    print_ranking(track, manifest.ranking)
    click.echo(f"\n{'type':<32}{'accuracy':>10}{'chance':>10}{'questions':>11}")
    for row in rows:
        click.echo(f"{row['type']:<32}{row['accuracy']:>10.2%}{row['chance']:>10.2%}{row['questions']:>11,}")
