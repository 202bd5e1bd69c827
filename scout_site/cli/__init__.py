"""The `scout` command. Each command imports what it needs when it runs, so that `--help` is quick."""

from typing import Any

import click

from scenes.base.disk import means_full
from scenes.base.errors import InputError, StorageError
from scout_site.cli import (
    adopting,
    backups,
    comparing,
    reference,
    rescoring,
    running,
    scenes,
    scoring,
    seasons,
    securing,
    serving,
    status,
    submitting,
    vqa,
)


class Scout(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, StorageError) as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.filename is None and means_full(error):
                raise click.ClickException("The disk is full. Free some space, and try again.") from error
            if error.filename is None:
                raise
            raise click.ClickException(f"Cannot use {error.filename}: {error.strerror}.") from error


@click.group(cls=Scout, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="scout")
def main() -> None:
    """Benchmarks of spatial skill in vision-language models.

    Start with `scout serve`. All state lives in SCOUT_HOME (default: .scout).
    """


for command in (
    serving.serve,
    serving.worker,
    serving.demo,
    serving.token,
    securing.check,
    securing.rotate_key,
    adopting.adopt,
    scenes.scenes,
    running.run,
    scoring.score,
    comparing.compare,
    rescoring.rescore,
    submitting.submit,
    status.status,
    reference.reference,
    seasons.season,
    vqa.vqa,
    backups.backup,
    backups.restore,
):
    main.add_command(command)
