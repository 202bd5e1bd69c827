from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING
from uuid import UUID

import click

from benchmark.home import home_split_store
from scenes.base.errors import InputError
from scout_site.bootstrap import set_up_site
from scout_site.cli.options import renderer_option

if TYPE_CHECKING:
    from benchmark.findings import Finding
    from benchmark.splits import Manifest, SplitStore

FAULTS_SHOWN = 10
VERDICTS = {True: ("pass", "green"), False: ("FAIL", "red"), None: ("n/a", None)}


@click.command()
@click.option("--split", "slug", help="The split to check. A dealt one is checked on a fresh deal.")
@click.option("--run", type=click.UUID, help="Check the tasks that this run was dealt, where the site runs.")
@renderer_option
@click.option("--json", "as_json", is_flag=True, help="Print every figure and fault as JSON.")
def check(slug: str | None, run: UUID | None, renderer: str, as_json: bool) -> None:
    """Check that tasks are sound or, without any, that a renderer draws right. Exits with 1 if one fails."""
    if slug is not None and run:
        raise click.UsageError("Give --split or --run, and not both.")
    if run:
        findings = _check_tasks(*_dealt_to(run), renderer)
    else:
        findings = [_check_renderer(renderer)] if slug is None else _check_split(slug, renderer)
    passed = all(finding.passed is not False for finding in findings)
    if as_json:
        import msgspec

        click.echo(msgspec.json.format(msgspec.json.encode({"passed": passed, "checks": findings})))
    else:
        _print(findings)
    click.get_current_context().exit(0 if passed else 1)


def _check_renderer(name: str) -> "Finding":
    from benchmark.findings import Finding
    from scenes.render import RendererError
    from scenes.render.proof import check_renderer

    try:
        return Finding("renderer", True, check_renderer(name, home_split_store().blobs))
    except RendererError as error:
        return Finding("renderer", False, str(error))


def _check_split(slug: str, renderer: str) -> list["Finding"]:
    from benchmark.splits.checking import sample_of

    if not (manifest := (split_store := home_split_store()).manifest(slug)).dealt:
        return _check_tasks(split_store, manifest, renderer)
    with sample_of(manifest, lambda names: _progress(names, "Dealing")) as sample:
        return _check_tasks(*sample, renderer)


def _dealt_to(run_id: UUID) -> tuple["SplitStore", "Manifest"]:
    set_up_site()

    from benchmark.splits.dealing import with_tasks
    from leaderboard.base.storage import split_store
    from leaderboard.runs.access import run_with_id

    if not (run := run_with_id(run_id)).split.dealt:
        raise InputError(f"This run has no tasks of its own. Check its split, with --split {run.split}.")
    if not (tasks := dict(run.tasks().exclude(digest="").values_list("name", "digest"))):
        raise InputError("This run has not been dealt any task.")
    return split_store(), with_tasks(split_store().manifest(run.split.slug), tasks)


def _check_tasks(split_store: "SplitStore", manifest: "Manifest", renderer: str) -> list["Finding"]:
    from benchmark.splits.checking import check_split
    from scenes.render import open_renderer

    return check_split(split_store, manifest, open_renderer(renderer, split_store.blobs), _progress)


def _progress(names: Sequence[str], doing: str) -> Iterable[str]:
    from tqdm import tqdm

    return tqdm(names, doing, unit="task", disable=None)


def _print(findings: Sequence["Finding"]) -> None:
    width = max(len(finding.name) for finding in findings)
    for finding in findings:
        verdict, color = VERDICTS[finding.passed]
        click.echo(f"{click.style(f'{verdict:4}', fg=color)}  {finding.name:{width}}  {finding.summary}")
        lines = list(finding.faults[:FAULTS_SHOWN])
        if more := len(finding.faults) - len(lines):
            lines.append(f"and {more} more, which --json lists")
        for line in lines:
            click.echo(" " * (width + 10) + line)
