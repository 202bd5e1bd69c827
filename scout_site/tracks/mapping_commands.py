"""`scout scenes import-ai2thor`: what only the mapping track does."""

from typing import TYPE_CHECKING, Any, cast

import click

from scout_site.cli.scenes.adding import add_split, split_option

if TYPE_CHECKING:
    from benchmark.track import TaskSource, Track
    from scenes.blobs import Blobs


@click.command("import-ai2thor")
@click.argument("rooms", nargs=-1, required=True)
@split_option
def import_ai2thor(rooms: tuple[str, ...], slug: str) -> None:
    """Make a public split that AI2-THOR draws. ROOMS are iTHOR names or ProcTHOR .json files."""
    from scenes.render.thor.sources import read_sources

    sources = read_sources(rooms)

    def source(track: "Track[Any]", blobs: "Blobs") -> "TaskSource[Any]":
        from benchmark.track import TaskSource
        from leaderboard.base.storage import split_store
        from scenes.render.proof import open_proved_renderer
        from scenes.render.thor.renderer import ThorRenderer

        thor = cast(ThorRenderer, open_proved_renderer("ai2thor", split_store().blobs))
        return TaskSource(
            list(sources),
            lambda name: thor.load_room(name, sources[name], blobs),
            "interchangeable",
            look=thor.look,
        )

    add_split(slug, "mapping", source)
