"""Seeded damage to archives and records. The only way out is an InputError."""

import io
import json
import os
import random
from collections import Counter

import msgspec
import pytest

from benchmark.mapping.timeline import read_timeline
from benchmark.runs.settings import RunSettings
from benchmark.tracks import TRACKS
from benchmark.turns.transcript import read_exchanges
from benchmark.uploads.archive import read_archive
from scenes.base.errors import InputError
from tests.support.recordings import APIS, PACKERS, record_episode

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 150))
TRACK = TRACKS["mapping"]
ODD_VALUES = [
    *(None, True, 0, -1, 10**400, 2**63, 1e308, 5e-324, float("nan"), float("-inf"), 511.99999),
    *(
        "",
        "\0",
        "\ud800",
        "sofa-0",
        "frame_0000.png",
        "finish_mapping",
        "submit_positions",
        "{}",
        "[",
        "null",
    ),
    *([], [[]], [None], [{}], [1, 2], [1, 2, 3], {}, {"error": None}, {"error": []}, {"id": []}),
]


def damaged(dice, data):
    data = bytearray(data)
    for _ in range(dice.choice([1, 1, 2, 8])):
        at, length = dice.randrange(len(data) + 1), dice.choice([1, 1, 2, 4, 60])
        data[at : at + length] = dice.choice([dice.randbytes(length), b"\xff" * length, bytes(length), b""])
    return bytes(data)


def mutated(dice, value):
    """One thing inside is replaced, dropped or doubled, also inside arguments that are written as text."""
    if isinstance(value, str) and value.startswith('{"'):
        return json.dumps(mutated(dice, json.loads(value)))
    if not (isinstance(value, dict | list) and value) or dice.random() < 0.04:
        return dice.choice(ODD_VALUES)
    keys = list(value) if isinstance(value, dict) else range(len(value))
    [key] = dice.choices(keys, [len(json.dumps(value[key])) ** 0.5 for key in keys])
    value, roll = value.copy(), dice.random()
    if roll < 0.05:
        del value[key]
    elif roll < 0.1 and isinstance(value, list):
        value.insert(key, value[key])
    else:
        value[key] = mutated(dice, value[key])
    return value


@pytest.mark.parametrize("kind", PACKERS)
def test_damaged_archives_are_read_or_refused(room, kind):
    whole, dice, outcomes = PACKERS[kind](record_episode(room)), random.Random(kind), Counter()
    for _ in range(ROUNDS):
        try:
            list(read_archive(io.BytesIO(damaged(dice, whole)), "run", lambda path: path.name != "run"))
            outcomes["read"] += 1
        except InputError:
            outcomes["refused"] += 1
    assert outcomes["refused"] > ROUNDS / 10


@pytest.mark.parametrize("api", APIS)
def test_damaged_records_are_refused_at_once_or_replay_into_what_a_site_can_store(read_upload, room, api):
    settings = RunSettings("boxes", "", "mapping", 1, "official", TRACK.budgets, "mock", api, "", {})
    ours = msgspec.to_builtins(settings)
    ours["budgets"] |= {
        "picture_size_px": 256,
        "without_tools": ["get_camera_pose"],
        "prompts": {"opening": "Go"},
    }
    whole = record_episode(room, api=api) | {"scout_run.json": json.dumps(ours).encode()}
    paths, dice, outcomes = [path for path in whole if "truth" not in path], random.Random(api), Counter()
    for _ in range(ROUNDS):
        [path] = dice.choices(paths, [10 if "trace" in path else 1 for path in paths])
        if dice.random() < 0.15:
            data = damaged(dice, whole[path])
        elif "trace" in path:
            lines = mutated(dice, list(map(json.loads, whole[path].splitlines())))
            data = "\n".join(map(json.dumps, lines if isinstance(lines, list) else [lines])).encode()
        else:
            data = json.dumps(mutated(dice, json.loads(whole[path]))).encode()
        try:
            run = read_upload(whole | {path: data})
            run.fits(room.name, room)
        except InputError as error:
            str(error).encode()
            outcomes["refused"] += 1
            continue
        replayed = run.replay(room.name, room)
        receipts, results = [t.receipt for t in replayed.turns], [t.results for t in replayed.turns]
        read_timeline(room, read_exchanges(run.about.api, receipts, results))
        TRACK.scorers["official"].tally(room, replayed.answer)
        json.dumps(results, allow_nan=False)
        stored = [replayed.answer, replayed.discrepancies, run.about.model, run.about.unranked]
        assert b"\\u0000" not in msgspec.json.encode(stored).replace(b"\\\\", b"")
        outcomes["named" if replayed.discrepancies else "clean"] += 1
    assert min(outcomes[key] for key in ("refused", "named", "clean")) > ROUNDS / 20
