import click

from scout_site.cli.groups import LazyGroup

COMMANDS = {
    "import": "scout_site.cli.scenes.importing:import_",
    "generate": "scout_site.cli.scenes.generating:generate",
    "pull": "scout_site.cli.scenes.pulling:pull",
    "render": "scout_site.cli.scenes.rendering:render",
    "check": "scout_site.cli.scenes.checking:check",
}


@click.group(cls=LazyGroup, own=COMMANDS, prefix="scenes")
def scenes() -> None:
    """Make splits, and look at their scenes."""
