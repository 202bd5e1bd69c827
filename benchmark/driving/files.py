"""A scenario and its drive in a run folder."""

from pathlib import Path, PurePosixPath
from typing import Literal

import msgspec
from msgspec.structs import replace

from benchmark.dialogue import Json
from benchmark.driving.scoring import drive_of
from benchmark.uploads.files import RunFiles
from benchmark.uploads.trace import TRACE_FILE
from scenes.base.files import write_json
from scenes.traffic.scenario import Road, Scenario

SCENARIO_FILE, DRIVE_FILE = "scenario.json", "drive.json"
EPISODE_MARKERS = (SCENARIO_FILE, DRIVE_FILE, TRACE_FILE)


class _Stated(msgspec.Struct):
    actions: list[Literal["A", "B", "C", "D", "E", "F", "G", "H"] | None]


def as_kept(scenario: Scenario) -> Scenario:
    """The corridor needs no map, which is most of a logged scenario's size."""
    return replace(scenario, road=Road()) if scenario.rule == "corridor" else scenario


def write_episode(folder: Path, scenario: Scenario, answer: Json | None) -> None:
    write_json(folder / SCENARIO_FILE, as_kept(scenario))
    if answer is not None:
        drive = drive_of(scenario, answer)
        path = [[round(value, 3) for value in car.footprint[:3].tolist()] for car in drive.cars]
        write_json(folder / DRIVE_FILE, {"actions": drive.choices, "end": drive.end, "x_y_heading": path})


def read_episodes(files: RunFiles) -> dict[str, tuple[Scenario, Json | None]]:
    if not any(path.name in (SCENARIO_FILE, DRIVE_FILE) for path in files.paths()):
        return {}
    return {
        name: (files.json(folder / SCENARIO_FILE, Scenario), stated_answer(files, folder))
        for name, folder in files.episode_folders(EPISODE_MARKERS).items()
    }


def stated_answer(files: RunFiles, folder: PurePosixPath) -> Json | None:
    path = folder / DRIVE_FILE
    return {"actions": files.json(path, _Stated).actions} if path in files else None
