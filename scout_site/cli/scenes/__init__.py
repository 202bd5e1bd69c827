import click

from scout_site.cli.scenes import checking, generating, importing, pulling, rendering, thor


@click.group()
def scenes() -> None:
    """Make splits, and look at their scenes."""


for command in (
    importing.import_,
    thor.import_ai2thor,
    generating.generate,
    pulling.pull,
    rendering.render,
    checking.check,
):
    scenes.add_command(command)
