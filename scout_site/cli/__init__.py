"""The `scout` command. Each command imports what it needs when it runs, so that `--help` is quick."""

from typing import Any

import click

from scenes.base.disk import means_full
from scenes.base.errors import InputError, NotInstalledError, StorageError
from scout_site.cli.groups import LazyGroup

COMMANDS = {
    "serve": "scout_site.cli.serving:serve",
    "worker": "scout_site.cli.serving:worker",
    "demo": "scout_site.cli.serving:demo",
    "token": "scout_site.cli.serving:token",
    "check": "scout_site.cli.securing:check",
    "rotate-key": "scout_site.cli.securing:rotate_key",
    "adopt": "scout_site.cli.adopting:adopt",
    "scenes": "scout_site.cli.scenes:scenes",
    "run": "scout_site.cli.running:run",
    "teach": "scout_site.cli.teaching:teach",
    "score": "scout_site.cli.scoring:score",
    "compare": "scout_site.cli.comparing:compare",
    "diagnose": "scout_site.cli.diagnosing:diagnose",
    "table": "scout_site.cli.tables:table",
    "view": "scout_site.cli.viewing:view",
    "rescore": "scout_site.cli.rescoring:rescore",
    "submit": "scout_site.cli.submitting:submit",
    "status": "scout_site.cli.status:status",
    "reference": "scout_site.cli.reference:reference",
    "leave-out": "scout_site.cli.leaving_out:leave_out",
    "season": "scout_site.cli.seasons:season",
    "backup": "scout_site.cli.backups:backup",
    "restore": "scout_site.cli.backups:restore",
}


class Scout(LazyGroup):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, NotInstalledError, StorageError) as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.filename is None and means_full(error):
                raise click.ClickException("The disk is full. Free some space, and try again.") from error
            if error.filename is None:
                raise
            raise click.ClickException(f"Cannot use {error.filename}: {error.strerror}.") from error


@click.group(
    cls=Scout, own=COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="scout")
def main() -> None:
    """Benchmarks of spatial skill in vision-language models.

    Start with `scout serve`. All state lives in SCOUT_HOME (default: .scout).
    """
