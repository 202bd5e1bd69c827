"""Questions and their pictures as a MetaVQA question file. One frame is in memory at a time."""

import hmac
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import TypeAlias

from benchmark.dialogue import Json
from benchmark.metavqa.marking import DEFAULT_MARKING, Marking
from benchmark.splits import Manifest, SplitStore
from benchmark.vqa.frame import Question, QuestionFrame
from benchmark.vqa.generating import frame_renderer, generate_frame
from benchmark.vqa.photographs import Photographs, frame_name
from benchmark.vqa.records import record_of
from benchmark.vqa.shots import Generated
from scenes.base.drafts import require_new_folder
from scenes.base.errors import InputError
from scenes.blobs import Blobs, Digest
from scenes.datasets.paths import Folder

QUESTIONS_FILE = "questions.json"
# A separate file, and not JSON, because readers take every key of a JSON file here for a question.
ABOUT_FILE, FORMAT = "scout_export.toml", 1

Item: TypeAlias = tuple[str, Question, Callable[[Digest], bytes]]
"""A frame's name, one of its questions, and a way to get the picture."""


def fresh_questions(seed: bytes, blobs: Blobs, marking: Marking = DEFAULT_MARKING) -> Iterator[Item]:
    """Endless questions that are in no split: a split's seeds are HMACs of four bytes, and these of more."""
    renderer = frame_renderer(blobs)
    for index in count():
        name = f"train_{index:06d}"
        own_seed = hmac.digest(seed, name.encode(), "sha256")
        yield from _items(name, generate_frame(own_seed, name, renderer, marking, place=index))


def photographed_questions(
    folder: Path, options: Json, seed: bytes, split_store: SplitStore
) -> Iterator[Item]:
    """On a nuScenes folder, from scenes that are in no split."""
    photographs = Photographs(Folder(folder), options, seed)
    manifests = map(split_store.manifest, split_store.slugs())
    photos = photographs.for_training(
        [name for each in manifests if each.track == "vqa" for name in each.tasks]
    )
    return (item for photo in photos for item in _items(frame_name(photo), photographs.ask(photo)))


def _items(name: str, generated: Generated) -> Iterator[Item]:
    return ((name, question, generated.pictures.__getitem__) for question in generated.questions)


def questions_of(split_store: SplitStore, manifest: Manifest) -> Iterator[Item]:
    if manifest.hidden:
        raise InputError(f"The split {manifest.slug} is hidden, and is never exported.")
    if manifest.track != "vqa":
        raise InputError(f"The split {manifest.slug} is of the {manifest.track} track, and has no questions.")
    frames: Iterator[tuple[str, QuestionFrame]] = (
        (name, split_store.task(manifest, name)) for name in manifest.tasks
    )
    return ((name, question, split_store.blobs.get) for name, frame in frames for question in frame.questions)


def marking_of(split_store: SplitStore, manifest: Manifest) -> Marking:
    frame: QuestionFrame = split_store.task(manifest, next(iter(manifest.tasks)))
    return frame.marking or DEFAULT_MARKING


def export(items: Iterable[Item], out: Path, marking: Marking = DEFAULT_MARKING) -> int:
    """Returns how many it wrote. The question file gets its name only once it is whole."""
    require_new_folder(out)
    out.mkdir(parents=True, exist_ok=True)
    written, draft = 0, out / f"{QUESTIONS_FILE}.partial"
    with draft.open("w") as file:
        file.write("{")
        for name, question, load in items:
            picture = f"obs/{name}/{question.picture[:16]}.jpg"
            if not (path := out / picture).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(load(question.picture))
            record = json.dumps(record_of(question, world=name, picture=picture))
            file.write(f"{',' if written else ''}\n{json.dumps(question.id)}: {record}")
            written += 1
        file.write("\n}\n")
    about = {"format": FORMAT, "questions": written, **marking.options}
    (out / ABOUT_FILE).write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in about.items()))
    draft.replace(out / QUESTIONS_FILE)
    return written
