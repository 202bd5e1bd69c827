import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from benchmark.runs.scoring import FolderScores
    from benchmark.scores.metrics import Ranking
    from benchmark.track import Track
    from benchmark.uploads.report import UploadReport

EXIT_DISAGREES = 4

json_option = click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--scorer", help="One of the track's scorers. Without it, the run's own, else the track's default."
)
@click.option("--replay", is_flag=True, help="Check each trace and score what it submitted, as a site does.")
@json_option
def score(folder: Path, scorer: str | None, replay: bool, as_json: bool) -> None:
    """Score the run in FOLDER, Scout's or the official harness's, against the truth inside it.

    Writes nothing.

    FOLDER may also be one scene's folder, or a zip, tar or tar.gz. With --replay, exit status 4 means that
    the run's records disagree with the replay.

    \b scout score runs/full --scorer interchangeable --json > scores.json
    """
    from benchmark.runs.scoring import score_folder

    result = score_folder(folder, scorer=scorer, replay=replay)
    if result.report:
        print_report(result.report)
        if unranked := result.report.unranked:
            click.echo(f"A site would not rank it. {' '.join(unranked)}", err=True)
    print_scores(result, as_json=as_json)
    if result.report and result.report.finding_count:
        raise SystemExit(EXIT_DISAGREES)


def print_report(report: "UploadReport") -> None:
    from benchmark.clients.loose_json import printable

    unlisted = report.finding_count - len(report.findings)
    for line in [
        *map(str, report.findings),
        *([f"And {unlisted:,} more."] if unlisted else []),
        *report.notes(),
    ]:
        click.echo(printable(line, 10_000), err=True)


def print_scores(result: "FolderScores", *, as_json: bool) -> None:
    from benchmark.scores.metrics import POOLINGS

    if result.unanswered:
        click.echo(f"Episodes with no answer, which score the worst: {result.unanswered}.", err=True)
    if as_json:
        click.echo(json.dumps(result.scores, indent=2))
        return
    everything, finished = summaries = result.scores["all_episodes"], result.scores["finished_only"]
    heads = f"all episodes ({everything['episodes']})", f"finished ({finished['episodes']})"
    width = max(24, *(len(metric.key) for metric in result.track.metrics))
    click.echo(f"{'scorer: ' + result.scorer:<{width}}{heads[0]:>20}{heads[1]:>20}")
    click.echo(" " * width + "".join(f"{pooling:>10}" for pooling in POOLINGS * 2))
    for metric in result.track.metrics:
        cells = (
            metric.display(summary[pooling][metric.key]) for summary in summaries for pooling in POOLINGS
        )
        click.echo(f"{metric.key:<{width}}" + "".join(f"{cell:>10}" for cell in cells))
    print_ranking(result.track, result.ranking)


def print_ranking(track: "Track[Any]", ranking: "Ranking") -> None:
    headline = track.metric(ranking.headline)
    ties = f", and ties by {ranking.tie_break}" if ranking.tie_break else ""
    click.echo(f"Its split ranks by {headline.pooling} {headline.key}{ties}.", err=True)
