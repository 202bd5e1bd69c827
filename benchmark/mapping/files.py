"""A room's truth and answer in the reference's run folder."""

import json
from pathlib import Path

import msgspec

from benchmark.dialogue import Json
from benchmark.mapping.survey import entity_library
from benchmark.mapping.tools import Number
from scenes.errors import InputError
from scenes.files import read_bytes, read_json, write_json
from scenes.official import ground_truth_of, read_ground_truth
from scenes.room import Room


class _Position(msgspec.Struct):
    id: str
    xyz_m: tuple[Number, Number, Number]


class _Predictions(msgspec.Struct):
    predictions: list[_Position]


def write_episode(folder: Path, room: Room, answer: Json | None) -> None:
    truth = ground_truth_of(room)
    write_json(folder / "ground_truth.json", truth)
    write_json(folder / "entity_library.json", entity_library(room))
    if answer is not None:
        categories = {target.id: target.category for target in room.targets}
        rows = [{"id": i, "category": categories[i], "xyz_m": p} for i, p in answer["predictions"].items()]
        write_json(folder / "predictions.json", {"scene": truth["scene"], "predictions": rows})


def read_episodes(run: Path) -> list[tuple[Room, Json | None]]:
    names = ("ground_truth.json", "predictions.json")
    folders = sorted({path.parent for name in names for path in run.rglob(name)})
    if len({folder.parent for folder in folders}) > 1:
        raise InputError(f"{run} holds more than one run: see {folders[0].parent} and {folders[-1].parent}.")
    rooms = [read_ground_truth(folder / "ground_truth.json") for folder in folders]
    return [(room, _read_answer(folder, room)) for folder, room in zip(folders, rooms, strict=True)]


def _read_answer(folder: Path, room: Room) -> Json | None:
    if not (path := folder / "predictions.json").exists():
        return None
    predictions = {row.id: row.xyz_m for row in read_json(path, _Predictions).predictions}
    if unknown := predictions.keys() - {target.id for target in room.targets}:
        raise InputError(f"{path} names {min(unknown)!r}, which is not in the ground truth beside it.")
    return {"predictions": predictions, "finished": _last_call_finished(folder / "agent_trace.jsonl")}


def _last_call_finished(trace: Path) -> bool:
    lines = read_bytes(trace).splitlines(keepends=True) if trace.exists() else []
    for number, line in reversed(list(enumerate(lines, start=1))):
        try:
            entry = json.loads(line.strip() or "{}")
        except (ValueError, RecursionError) as error:
            if not line.endswith(b"\n") and "Extra data" not in str(error):  # cut off by a crash
                continue
            raise InputError(f"Line {number} of {trace} is not valid JSON: {error}.") from error
        match entry:
            case {"tool": tool, "result": dict(result)}:
                return bool(tool == "finish_mapping" and result.get("finished") is True)
    return False
