from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from scenes.base.disk import patiently, waiting_for_space
from scout_site.bootstrap import set_up_site
from scout_site.processes import unwind_on_sigterm

if TYPE_CHECKING:
    from benchmark.track import TaskSource, Track
    from scenes.blobs import Blobs

split_option = click.option("--split", "slug", required=True, help="The new split's name, such as sample.")
look_option = click.option(
    "--look",
    type=click.Choice(["habitat-gamma", "habitat"]),
    help="Let only this simulator draw it, in place of cpu and gl.",
)


def add_split(
    slug: str,
    track_name: str,
    source: Callable[["Track[Any]", "Blobs"], "TaskSource[Any]"],
    look: str | None = None,
    **options: Any,
) -> None:
    unwind_on_sigterm()
    set_up_site()

    from tqdm import tqdm

    from benchmark.splits.standard import splits_repeated
    from benchmark.tracks import TRACKS
    from leaderboard.base.storage import split_store
    from leaderboard.splits.indexing import index_split

    track, progress = TRACKS[track_name], partial(tqdm, unit="task", disable=None)

    def tasks(blobs: "Blobs") -> "TaskSource[Any]":
        found = patiently(partial(source, track, blobs))  # It may download, and so may each task.
        repeated = splits_repeated(split_store(), track, slug, found.recipe) if found.recipe else {}
        for other, count in repeated.items():
            click.echo(
                f"Warning: this seed repeats {count} of the tasks of {other}. A model that is trained on one "
                "split must not be scored on the other. For new tasks, use another --seed, or none.",
                err=True,
            )
        return replace(found, load=lambda name: patiently(partial(found.load, name)), look=look or found.look)

    with waiting_for_space():
        manifest = split_store().add(slug, track, tasks, progress=progress, **options)
        patiently(partial(index_split, manifest))
    click.echo(f"The split {slug} has {len(manifest.tasks)} tasks and the scorer {manifest.scorer}.")


def add_dealt_split(slug: str, track_name: str, count: int, options: dict[str, Any], *, look: str) -> None:
    set_up_site()

    from benchmark.splits.dealing import new_dealt_split
    from benchmark.tracks import TRACKS
    from leaderboard.base.storage import split_store
    from leaderboard.splits.indexing import index_split

    split_store().put_manifest(
        manifest := new_dealt_split(slug, TRACKS[track_name], count, options, look=look)
    )
    index_split(manifest)
    click.echo(f"The split {slug} deals each run {count} tasks, and has the scorer {manifest.scorer}.")
