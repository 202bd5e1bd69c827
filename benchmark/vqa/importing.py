"""A MetaVQA question file and its pictures, as frames."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PurePosixPath
from string import ascii_uppercase
from typing import Annotated

import msgspec

from benchmark.clients.loose_json import printable
from benchmark.one_question import storable
from benchmark.uploads.files import RunFiles
from benchmark.vqa.frame import MAX_QUESTIONS, Domain, Question, QuestionFrame
from benchmark.vqa.kinds import SCORED_TYPES, UNSCORED
from benchmark.vqa.pictures import DAMAGE, as_jpeg
from benchmark.vqa.records import plain, read_records
from scenes.base.errors import InputError
from scenes.base.files import convert, read_bytes
from scenes.blobs import Blobs, Digest
from scenes.datasets.paths import Folder
from scenes.nuscenes.layout import table_sets

INLINE_LETTER = re.compile(r"\(([A-Z])\)")
FIRST_RECORD_BYTES = 1 << 16


class _Record(msgspec.Struct):
    question: Annotated[str, msgspec.Meta(min_length=1)]
    answer: str
    type: str
    obs: str | list[str]
    options: dict[str, str | int] | None = None
    domain: Domain = "unknown"
    explanation: str | None = None
    world: str | list[str] = ""


class QuestionFile:
    """Questions that share a `world`, or else a picture, make a frame."""

    def __init__(self, folder: Folder, name: str | None) -> None:
        self._folder, self._path = folder, _question_file(folder, name)
        self._pictures = {folder.name_of(path) for path in folder.find("", "*")}
        self._given_paths: dict[str, str] = {}  # what the file calls each picture
        path = PurePosixPath(self._path)
        text = RunFiles({path: lambda: read_bytes(folder.fetch(self._path))}).text(path)
        groups = defaultdict[str, list[tuple[Question, str]]](list)
        for key, fields in read_records(text, self._path).items():
            if fields.get("type") != UNSCORED:
                where = f"Question {printable(key, 50)!r} of {self._path}"
                record = convert(fields, _Record, where=where)
                picture = self._locate(record.obs, where)
                groups[str(record.world or picture)].append((_question(key, record, where), picture))
        parts = [g[i : i + MAX_QUESTIONS] for g in groups.values() for i in range(0, len(g), MAX_QUESTIONS)]
        self.frames = {f"frame_{index:03d}": part for index, part in enumerate(parts)}

    def load(self, name: str, blobs: Blobs, *, size_px: int) -> QuestionFrame:
        self._folder.fetch(self._path)
        pictures = {picture for _, picture in self.frames[name]}
        digests = {picture: self._store(picture, blobs, size_px) for picture in sorted(pictures)}
        return QuestionFrame([msgspec.structs.replace(q, picture=digests[p]) for q, p in self.frames[name]])

    def _store(self, picture: str, blobs: Blobs, size_px: int) -> Digest:
        data = read_bytes(path := self._folder.fetch(self._folder.root / picture))
        try:
            jpeg = as_jpeg(data, size_px=size_px, verify=True)
        except DAMAGE as error:
            raise InputError(f"{path} cannot be used as a PNG, JPEG or WebP picture: {error}.") from error
        return blobs.put(jpeg)

    def _locate(self, obs: str | list[str], where: str) -> str:
        """MetaVQA's paths begin on its authors' machine, so this takes the longest ending found here."""
        if len(given_paths := [obs] if isinstance(obs, str) else obs) != 1:
            raise InputError(f"{where} has {len(given_paths)} pictures in `obs`, and must have one.")
        parts = PurePosixPath(given_paths[0].replace("\\", "/")).parts
        endings = ("/".join(parts[start:]) for start in range(max(len(parts) - 20, 0), len(parts)))
        given_path = printable("/".join(parts).replace("//", "/"), 1_000)
        if not (found := next((ending for ending in endings if ending in self._pictures), None)):
            raise InputError(f"{where} needs the picture {given_path}, which is not in {self._folder.root}.")
        if (other := self._given_paths.setdefault(found, given_path)) != given_path:
            raise InputError(f"{found} could be {other} or {given_path}. Keep the pictures in their folders.")
        return found


def is_nuscenes(folder: Folder, batch: str | None) -> bool:
    """Tools leave JSON files of their own beside the tables, so only one of questions comes before them."""
    files = [path for path in folder.root.glob("*.json") if path.is_file()]
    chosen = (batch in (path.name, path.stem) if batch else _has_questions(path) for path in files)
    return not any(chosen) and bool(table_sets(folder.root))


def _has_questions(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return b'"obs"' in file.read(FIRST_RECORD_BYTES)
    return False


def _question_file(folder: Folder, name: str | None) -> Path:
    paths = [p for p in folder.find("", "*.json") if p.parent == folder.root and not p.name.startswith(".")]
    if len(chosen := [path for path in paths if name in (None, path.name, path.stem)]) == 1:
        return chosen[0]
    if not paths:
        raise InputError(
            f"{folder.root} has no question file, and no nuScenes tables such as v1.0-mini/sample_data.json. "
            "Put one JSON file beside its pictures, or unpack nuScenes' archives there."
        )
    raise InputError(f"Choose a question file with --batch: {', '.join(path.stem for path in paths)}.")


def _question(key: str, record: _Record, where: str) -> Question:
    if record.type not in SCORED_TYPES:
        raise InputError(f"{where} has the type {printable(record.type, 50)!r}, which MetaVQA does not have.")
    given = record.options or _inline_options(record.question)
    options = {letter: plain(storable(str(text))) for letter, text in sorted(given.items())}
    if len(options) < 2 or "".join(options) != ascii_uppercase[: len(options)]:
        raise InputError(f"{where} needs two or more options, lettered from A.")
    if (answer := record.answer.strip().upper()) not in options:
        raise InputError(f"{where} has the answer {printable(record.answer, 50)!r}, which is no option.")
    if storable(key) != key:
        raise InputError(f"{where} has an id that is not text.")
    text, why = storable(record.question), storable(record.explanation or "")
    return Question(key, record.type, record.domain, text, options, answer, "", why)


def _inline_options(text: str) -> dict[str, str]:
    """Early files have their options only in the question."""
    _, *parts = INLINE_LETTER.split(text)
    return {letter: option.strip(" \n;.") for letter, option in zip(parts[::2], parts[1::2], strict=True)}
