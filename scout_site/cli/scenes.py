import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scenes.errors import InputError
from scout_site.bootstrap import set_up_site
from scout_site.cli.options import renderer_option
from scout_site.home import scout_home
from scout_site.processes import unwind_on_sigterm

if TYPE_CHECKING:
    from benchmark.track import TaskSource, Track
    from scenes.blobs import Blobs

split_option = click.option("--split", "slug", required=True, help="The new split's name, such as sample.")
track_option = click.option("--track", default="mapping")


@click.group()
def scenes() -> None:
    """Make splits, and look at their scenes."""


@scenes.command("import")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@split_option
@track_option
@click.option("--scorer", help="For mapping: official (the default) or interchangeable.")
def import_(folder: Path, slug: str, track: str, scorer: str | None) -> None:
    """Make a public split from the dataset in FOLDER, which holds assets/ and benchmark/."""
    _add_split(slug, track, lambda chosen, blobs: chosen.import_tasks(folder, blobs), scorer=scorer)


@scenes.command()
@split_option
@click.option("--count", type=click.IntRange(1, 10_000), required=True, help="How many tasks.")
@track_option
@click.option("--seed", help="Any text. The same seed gives the same tasks. Without it, a random one.")
@click.option("--hidden", is_flag=True, help="Show nobody but staff its tasks or per-task scores.")
def generate(slug: str, count: int, track: str, seed: str | None, hidden: bool) -> None:
    """Make a split of generated tasks."""
    from benchmark.splits import seed_of, task_seeds

    if hidden and seed is not None and len(seed) < 32:
        raise InputError("A hidden split's seed must be too long to guess: 32 characters or more, or none.")
    seeds = task_seeds(secrets.token_bytes(32) if seed is None else seed_of(seed), count)
    _add_split(slug, track, lambda chosen, blobs: chosen.generate_tasks(seeds, blobs), hidden=hidden)


def _add_split(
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


@scenes.command()
@click.argument("split")
@click.argument("task")
@click.option(
    "--poses",
    type=click.Path(path_type=Path),
    required=True,
    help='JSON such as {"view.png": {"x": 0, "y": 0, "z": 1.45, "yaw_deg": 90, "pitch_deg": -12}}.',
)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@renderer_option
def render(split: str, task: str, poses: Path, out: Path, renderer: str) -> None:
    """Draw TASK of SPLIT from world poses, as 512 px PNGs."""
    from benchmark.splits import Shelf
    from benchmark.tracks import TRACKS
    from scenes.camera import Lens
    from scenes.files import write_atomically
    from scenes.poses import read_poses
    from scenes.render import open_renderer
    from scenes.render.pictures import to_png

    shelf = Shelf(scout_home())
    manifest = shelf.manifest(split)
    scene, views = TRACKS[manifest.track].scene_of(shelf.task(manifest, task)), read_poses(poses)
    drawer = open_renderer(renderer, shelf.blobs)
    for name, pose in views.items():
        write_atomically(out / name, to_png(drawer.draw(scene, pose, Lens())))
        click.echo(out / name)
