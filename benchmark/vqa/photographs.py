"""Questions on a nuScenes folder. A scene's name alone says whether it is for splits or for training."""

import hashlib
import hmac
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

from benchmark.dialogue import Json
from benchmark.metavqa.marking import Marking
from benchmark.vqa.shots import Generated, Shot, ask_about
from benchmark.vqa.sighting import sight
from scenes.base.errors import InputError
from scenes.datasets.paths import Folder
from scenes.nuscenes.layout import find_layout
from scenes.nuscenes.photos import FRONT, Photo, read_photos
from scenes.nuscenes.tables import Tables
from scenes.rooms.dice import Dice

SPLIT_SEED = b""  # The annotations are public, so a secret seed would hide nothing.
BUSY_OBJECTS = 4  # With fewer, there is nothing to put in order or to choose among.


def is_for_splits(scene: str) -> bool:
    """True of a quarter. It must never change, or one release would train on another's tests."""
    return hashlib.sha256(scene.encode()).digest()[-1] % 4 == 0


def frame_name(photo: Photo) -> str:
    return f"{photo.scene}_{photo.moment:02d}_{photo.camera}"


def scene_of(frame_name: str) -> str:
    return frame_name.rsplit("_", 2)[0]


class Photographs:
    """`options` are those of `scenes import`."""

    def __init__(self, folder: Folder, options: Json, seed: bytes = SPLIT_SEED) -> None:
        self._folder, self._options, self._seed = folder, options, seed
        self._marking = Marking.of(options)
        self._layout = find_layout(folder.root, options.get("batch"))
        self._tables = Tables(self._layout.tables)

    def for_a_split(self) -> dict[str, Photo]:
        """By default one from each scene and camera, as intervals take frames to be independent."""
        count = str(self._options.get("count", "")).strip()
        if count and not (count.isdecimal() and len(count) < 10 and int(count)):
            raise InputError(f"--count must be a whole number above 0, and not {count!r}.")
        if not (clips := self._clips(lambda scene: "all_scenes" in self._options or is_for_splits(scene))):
            raise InputError(
                f"Every scene of {self._layout.tables} is one of those that are kept for training. "
                "If you will not train on them, add --all-scenes."
            )
        photos = islice(_in_turn(clips), int(count)) if count else (next(clip, None) for clip in clips)
        if not (chosen := {frame_name(photo): photo for photo in photos if photo}):
            raise InputError(f"No picture of {self._layout.tables} shows an object well enough to ask about.")
        return dict(sorted(chosen.items()))

    def for_training(self, split_frames: Collection[str]) -> Iterator[Photo]:
        """`split_frames` names the tasks of the splits at hand, which --all-scenes may have made."""
        taken = set(map(scene_of, split_frames))
        if not (clips := self._clips(lambda scene: not is_for_splits(scene) and scene not in taken)):
            raise InputError(
                f"Every scene of {self._layout.tables} is kept for splits, so none is left to train on. "
                "Use a larger part of nuScenes."
            )
        return _in_turn(clips)

    def ask(self, photo: Photo) -> Generated:
        for path in (*self._tables.paths, photo.path):
            self._folder.fetch(path)
        name, shot = frame_name(photo), Shot(photo.pixels(), *sight(photo), "real")
        return ask_about(shot, name, Dice(self._lot(name)), self._marking)

    def _clips(self, is_wanted: Callable[[str], bool]) -> list[Iterator[Photo]]:
        """For each scene and camera, its photographs in the order in which they are taken up."""
        photos = read_photos(self._layout, self._options.get("camera", FRONT).split(","), is_wanted)
        clips = defaultdict[tuple[str, str], list[Photo]](list)
        for photo in sorted(photos, key=lambda photo: self._lot(frame_name(photo))):
            clips[photo.scene, photo.camera].append(photo)
        return [_busy_first(clip) for clip in clips.values()]

    def _lot(self, name: str) -> bytes:
        return hmac.digest(self._seed, name.encode(), "sha256")


def _busy_first(photos: Sequence[Photo]) -> Iterator[Photo]:
    """Leaves out those with nothing to mark."""
    quiet = []
    for photo in photos:
        if (objects := len(sight(photo)[2])) >= BUSY_OBJECTS:
            yield photo
        elif objects:
            quiet.append(photo)
    yield from quiet


def _in_turn(clips: Sequence[Iterator[Photo]]) -> Iterator[Photo]:
    waiting = deque(clips)
    while waiting:
        if photo := next(clip := waiting.popleft(), None):
            yield photo
            waiting.append(clip)
