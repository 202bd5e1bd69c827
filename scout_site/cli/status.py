import json
import time
from typing import TYPE_CHECKING, Any
from uuid import UUID

import click

from scout_site.cli.options import open_site
from scout_site.processes import EXIT_INTERRUPTED, EXIT_RESUMABLE

if TYPE_CHECKING:
    from scout_site.remote.site_client import SiteClient

WATCH_EVERY_S = 1.0
EXIT_OF_STATUS = {"paused": EXIT_RESUMABLE, "failed": 1, "cancelled": 1}


@click.command()
@click.argument("ids", nargs=-1, type=click.UUID)
@click.option("--watch", is_flag=True, help="Wait until each run has ended or paused.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print the API's answer: one run for one id, else a list."
)
def status(ids: tuple[UUID, ...], watch: bool, as_json: bool) -> None:
    """Show runs on the site at SCOUT_URL, as the owner of SCOUT_TOKEN. Without IDS, your latest 50.

    For runs that are named or watched, the exit status is 1 if one failed or was cancelled, else 3 if one is
    paused.

    \b
      scout status --watch $(scout submit runs/full --split dev --name "My model")
    """
    site = open_site(signed_in=True)
    runs = [_read(site, run) for run in ids] or site.call("GET", "submissions/")["results"]
    if watch:
        chosen = runs if ids else [run for run in runs if _is_active(run)] or runs[:1]
        try:
            runs = [watch_run(site, run) for run in chosen]
        except KeyboardInterrupt:
            click.echo("Stopped watching. The run goes on.", err=True)
            raise SystemExit(EXIT_INTERRUPTED) from None
    if as_json:
        click.echo(json.dumps(runs[0] if len(ids) == 1 else runs, indent=2))
    else:
        splits = {slug: site.call("GET", f"splits/{slug}/") for slug in {run["split"] for run in runs}}
        click.echo("\n".join(describe(run, splits[run["split"]]) for run in runs) or "You have no runs yet.")
    if ids or watch:
        raise SystemExit(min(filter(None, (EXIT_OF_STATUS.get(run["status"]) for run in runs)), default=0))


def _read(site: "SiteClient", run_id: UUID | str) -> Any:
    return site.call("GET", f"submissions/{run_id}/")


def _is_active(run: dict[str, Any]) -> bool:
    return run["status"] in ("queued", "running")


def watch_run(site: "SiteClient", run: dict[str, Any]) -> Any:
    from tqdm import tqdm

    from benchmark.clients.loose_json import printable
    from scout_site.remote.site_client import SiteDownError

    progress, name = run["progress"], printable(run["name"], 40)
    with tqdm(
        desc=name, total=progress["total"], initial=progress["done"], unit="episode", disable=None
    ) as bar:
        while _is_active(run):
            time.sleep(WATCH_EVERY_S)
            try:
                run = _read(site, run["id"])
            except SiteDownError as error:  # A run outlives a restart of the site, and so does this.
                bar.set_postfix_str("waiting for the site")
                time.sleep(error.wait_s)
            else:
                bar.set_postfix_str(_progress_note(run))
                bar.update(run["progress"]["done"] - bar.n)
    return run


def _progress_note(run: dict[str, Any]) -> str:
    wait = run["waiting"]
    return "number {place} of {runs_waiting} in line ({lacks})".format(**wait) if wait else run["status"]


def describe(run: dict[str, Any], split: dict[str, Any]) -> str:
    from benchmark.clients.loose_json import printable
    from benchmark.scores.metrics import Metric

    facts = ["{status}, {progress[done]} of {progress[total]} episodes".format(**run)]
    if run["scores"]:
        found = next(metric for metric in split["metrics"] if metric["key"] == split["headline"])
        metric = Metric(found["key"], found["title"], "", "", unit=found["unit"])
        facts.append(
            f"{metric.label} {metric.display(run['scores']['all_episodes'][found['pooling']][metric.key])}"
        )
    if (cost := run["usage"]["cost_usd"]) is not None and run["usage"]["replies"]:
        facts.append(f"${cost:,.2f}")
    verdict = (
        run.get("moderation") and f"{run['moderation'].capitalize()} by staff. {run['moderation_reason']}"
    )
    unranked = run["unranked_reason"] and f"Not ranked. {run['unranked_reason']}"
    notes = filter(None, [run["reason"], verdict, unranked, *run["warnings"]])
    lines = [f"{run['name']} on {run['split']}: {', '.join(facts)}", *notes]
    return f"{run['id']}  " + "\n    ".join(printable(line, 2_000) for line in lines)
