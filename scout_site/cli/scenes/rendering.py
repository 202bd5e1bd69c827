from pathlib import Path

import click

from benchmark.home import home_split_store
from scout_site.cli.options import renderer_option


@click.command()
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
    from benchmark.tracks import TRACKS
    from scenes.base.files import write_atomically
    from scenes.camera import Lens
    from scenes.geometry.poses import read_poses
    from scenes.render import open_renderer, require_look
    from scenes.render.pictures import to_png

    split_store = home_split_store()
    manifest = split_store.manifest_with_tasks(split)
    scene, views = TRACKS[manifest.track].scene_of(split_store.task(manifest, task)), read_poses(poses)
    drawer = open_renderer(renderer, split_store.blobs)
    require_look(drawer, manifest.look)
    for name, pose in views.items():
        write_atomically(out / name, to_png(drawer.draw(scene, pose, Lens())))
        click.echo(out / name)
