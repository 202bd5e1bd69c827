from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from benchmark.home import home_split_store
from scout_site.cli.options import renderer_option

if TYPE_CHECKING:
    from benchmark.findings import Finding

FAULTS_SHOWN = 10
VERDICTS = {True: ("pass", "green"), False: ("FAIL", "red"), None: ("n/a", None)}


@click.command()
@click.option("--split", "slug", help="The split to check. Without it, only the renderer is.")
@renderer_option
@click.option("--json", "as_json", is_flag=True, help="Print every figure and fault as JSON.")
def check(slug: str | None, renderer: str, as_json: bool) -> None:
    """Check that a split's tasks are sound, or that a renderer draws right. Exits with 1 if a check fails."""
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
    from tqdm import tqdm

    from benchmark.splits.checking import check_split
    from scenes.render import open_renderer

    split_store = home_split_store()
    return check_split(
        split_store,
        split_store.manifest(slug),
        open_renderer(renderer, split_store.blobs),
        lambda names, doing: tqdm(names, doing, unit="task", disable=None),
    )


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
