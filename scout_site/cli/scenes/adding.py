from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from scout_site.bootstrap import set_up_site
from scout_site.processes import unwind_on_sigterm

if TYPE_CHECKING:
    from benchmark.track import TaskSource, Track
    from scenes.blobs import Blobs

split_option = click.option("--split", "slug", required=True, help="The new split's name, such as sample.")
track_option = click.option("--track", default="mapping")


def add_split(
    slug: str, track_name: str, source: Callable[["Track[Any]", "Blobs"], "TaskSource[Any]"], **options: Any
) -> None:
    unwind_on_sigterm()
    set_up_site()

    from tqdm import tqdm

    from benchmark.tracks import TRACKS, choose
    from leaderboard.services.splits import index_split
    from leaderboard.storage import shelf

    track, progress = choose(TRACKS, track_name, kind="track"), partial(tqdm, unit="task", disable=None)
    manifest = shelf().add(slug, track, partial(source, track), progress=progress, **options)
    index_split(manifest)
    click.echo(f"The split {slug} has {len(manifest.tasks)} tasks and the scorer {manifest.scorer}.")
