"""A room's truth and answer in the official harness's run folder."""

from pathlib import Path, PurePosixPath

import msgspec

from benchmark.dialogue import Json
from benchmark.mapping.survey import entity_library
from benchmark.mapping.tools import Number
from benchmark.uploads.files import RunFiles
from benchmark.uploads.trace import TRACE_FILE, ResultLine, read_trace
from scenes.base.errors import InputError
from scenes.base.files import write_json
from scenes.official.ground_truth import GroundTruth, ground_truth_of
from scenes.room import Room

TRUTH_FILE, PREDICTIONS_FILE = "ground_truth.json", "predictions.json"
EPISODE_MARKERS = (TRUTH_FILE, PREDICTIONS_FILE, TRACE_FILE)


class _Position(msgspec.Struct):
    id: str
    xyz_m: tuple[Number, Number, Number]


class _Predictions(msgspec.Struct):
    predictions: list[_Position]


def write_episode(folder: Path, room: Room, answer: Json | None) -> None:
    truth = ground_truth_of(room)
    write_json(folder / TRUTH_FILE, truth)
    write_json(folder / "entity_library.json", entity_library(room))
    if answer is not None:
        categories = {target.id: target.category for target in room.targets}
        rows = [{"id": i, "category": categories[i], "xyz_m": p} for i, p in answer["predictions"].items()]
        write_json(folder / PREDICTIONS_FILE, {"scene": truth["scene"], "predictions": rows})


def read_episodes(files: RunFiles) -> dict[str, tuple[Room, Json | None]]:
    episodes = {}
    for name, folder in files.episode_folders(EPISODE_MARKERS).items():
        room = files.json(folder / TRUTH_FILE, GroundTruth).room(name)
        episodes[name] = room, _stated_answer(files, folder, room)
    return episodes


def stated_predictions(files: RunFiles, folder: PurePosixPath) -> Json | None:
    if (path := folder / PREDICTIONS_FILE) not in files:
        return None
    return {row.id: row.xyz_m for row in files.json(path, _Predictions).predictions}


def _stated_answer(files: RunFiles, folder: PurePosixPath, room: Room) -> Json | None:
    if (predictions := stated_predictions(files, folder)) is None:
        return None
    if unknown := predictions.keys() - {target.id for target in room.targets}:
        path = folder / PREDICTIONS_FILE
        raise InputError(f"{path} names {min(unknown)!r}, which is not in the ground truth beside it.")
    finished = False
    for entry in read_trace(files, folder / TRACE_FILE) if folder / TRACE_FILE in files else ():
        if isinstance(entry, ResultLine):
            finished = entry.tool == "finish_mapping" and entry.value.get("finished") is True
    return {"predictions": predictions, "finished": finished}
