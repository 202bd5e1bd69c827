"""Plays a baseline in a generated room, and draws the room beside its answer. The home page shows the pair.

python docs/examples/reconstruction.py static/mapping
"""

import math
import tempfile
from pathlib import Path

import click
import numpy as np
from PIL import Image

from benchmark.clients.scripted import ScriptedModel
from benchmark.episode import play
from benchmark.mapping.matching import match
from benchmark.mapping.reconstruction import Reconstructor
from benchmark.runs.folder_log import FolderLog
from benchmark.splits import SplitStore, task_seeds
from benchmark.tracks import TRACKS
from scenes.camera import Lens, Pose
from scenes.render import Renderer
from scenes.room import Room

LENS = Lens(1440, 1440, horizontal_fov_rad=1.1)  # twice the size that is saved


def overview(room: Room, renderer: Renderer) -> Pose:
    """Of twelve places around the objects, the one that shows the most of them."""
    middle = np.mean([target.center_m for target in room.targets], axis=0)

    def pose_at(yaw_deg: float) -> Pose:
        x, y = middle[:2] - 2.2 * np.array([math.cos(math.radians(yaw_deg)), math.sin(math.radians(yaw_deg))])
        return Pose(float(x), float(y), room.start.z + 0.4, yaw_deg, -22.0)

    def objects_seen(pose: Pose) -> int:
        return int((np.bincount(renderer.object_ids(room.scene, pose, Lens()).ravel()) > 150).sum())

    return max(map(pose_at, range(0, 360, 30)), key=objects_seen)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seed", default="home")
@click.option("--index", default=1, help="Which of the seed's rooms.")
def draw(folder: Path, seed: str, index: int) -> None:
    track = TRACKS["mapping"]
    with tempfile.TemporaryDirectory() as scratch:
        blobs = SplitStore(Path(scratch)).blobs
        rooms = track.generate_tasks(task_seeds(seed.encode(), index + 1), blobs, {})
        room, painter = rooms.load(rooms.names[index]), Reconstructor(blobs)
        player = ScriptedModel(track.baselines["marker-16px"].script(room, painter.renderer))
        environment = track.environment(room, painter.renderer, track.budgets)
        answer = play(environment, player, FolderLog(Path(scratch) / "episode")).answer
        matches, pose = match(room, answer["predictions"], rooms.scorer), overview(room, painter.renderer)
        pictures = {
            "room": painter.renderer.draw(room.scene, pose, LENS),
            "reconstruction": painter.draw(room, matches, pose, LENS),
        }
    for name, pixels in pictures.items():
        Image.fromarray(pixels).reduce(2).save(folder / f"{name}.webp", quality=85)


if __name__ == "__main__":
    draw()
