"""`scout submit DIR`."""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

import click
import msgspec
from tqdm import tqdm

from benchmark.runs.scoring import open_run
from benchmark.uploads.report import UploadReport
from benchmark.uploads.traced import settings_in
from scenes.base.errors import InputError
from scout_site.cli.options import open_site
from scout_site.cli.scoring import print_report
from scout_site.cli.status import EXIT_OF_STATUS, describe, watch_run
from scout_site.processes import EXIT_INTERRUPTED

READING_TIMEOUT_S = 600  # The site reads every trace before it answers.


def upload_run(
    folder: Path,
    *,
    split: str | None,
    name: str | None,
    model: str,
    public: bool,
    stated: dict[str, str],
    wait: bool,
    as_json: bool,
) -> None:
    files = open_run(folder)
    if not files.paths():
        raise InputError(
            f"{folder} holds no run. A run has a folder for each scene, with a trace or predictions."
        )
    if settings := settings_in(files):
        split, name = split or settings.split, name or settings.model[:100]
    if not (split and name):
        raise click.UsageError("Give --split and --name. Only a folder from `scout run` says them itself.")
    site = open_site(signed_in=True)
    with TemporaryFile() as packed:
        files.pack(packed, partial(tqdm, desc="Packing", unit="file", disable=None, leave=False))
        size_bytes = packed.tell()
        with tqdm.wrapattr(
            packed, "read", total=size_bytes, desc="Sending", disable=None, leave=False
        ) as file:
            form = {"split": split, "name": name.strip(), "public": json.dumps(public), **stated}
            form |= {"model": model} if model else {}
            run = site.call(
                "POST",
                "submissions/",
                data=form,
                files={"file": ("run.zip", file)},
                timeout=READING_TIMEOUT_S,
            )
    if not as_json:
        click.echo(run["id"])
    click.echo(
        f"Sent {tqdm.format_sizeof(size_bytes, 'B')}. It is at {site.url}/submissions/{run['id']}/", err=True
    )
    if wait:
        try:
            run = watch_run(site, run)
        except KeyboardInterrupt:
            click.echo("Stopped waiting. The replay goes on.", err=True)
            raise SystemExit(EXIT_INTERRUPTED) from None
        print_report(msgspec.convert(run["upload"], UploadReport))
        click.echo(describe(run, site.call("GET", f"splits/{run['split']}/")), err=True)
    if as_json:
        click.echo(json.dumps(run, indent=2))
    raise SystemExit(EXIT_OF_STATUS.get(run["status"], 0))
