import json
import lzma
import os
import pickle
from collections import defaultdict
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenes.base.errors import InputError
from scenes.datasets.paths import Folder
from scenes.datasets.pickles import read_pickle
from scenes.traffic.importing import find_scenarios, import_scenario

STEPS = 30


def track(kind, x, length, steps=range(STEPS)):
    return {
        "type": kind,
        "steps": list(steps),
        "xy": [[5000 + x + step, -300.0] for step in steps],
        "heading": [7.0] * len(steps),
        "velocity": [[3.0, 4.0]] * len(steps),
        "size": [length, 2.0, 1.5],
    }


def log():
    tracks = {
        "7": track("VEHICLE", 0, 1.7),
        "8": track("VEHICLE", 20, 6.0, steps=[2, 3, 9]),
        "9": track("TRAFFIC_CONE", 30, 0.3, steps=range(19)),
        "10": track("PEDESTRIAN", 40, 0.5),
    }
    features = {
        "1": {"type": "LANE_SURFACE_STREET", "polyline": [[5000, -300], [5050, -300]]},
        "2": {"type": "ROAD_LINE_PASSING_DOUBLE_YELLOW", "polyline": [[5000, -298], [5050, -298]]},
        "3": {"type": "CROSSWALK", "polygon": [[5010, -304], [5013, -304], [5013, -296], [5010, -296]]},
        "4": {"type": "STOP_SIGN"},
        "5": {"type": "LANE_FREEWAY", "polyline": [[0, 0], [50, 0]]},
    }
    return {"length": STEPS, "dt": 0.1, "ego_id": "7", "tracks": tracks, "map": features}


def as_scenarionet(reduced):
    def state(it):
        def spread(values, dtype=np.float64):
            full = np.zeros((STEPS, *np.shape(values)[1:]), dtype)
            full[it["steps"]] = values
            return full

        ones = np.ones(len(it["steps"]))
        return {
            "position": np.asfortranarray(spread(np.column_stack([it["xy"], ones]))),
            "heading": spread(it["heading"], ">f4"),
            "velocity": spread(it["velocity"], np.float32),
            "valid": spread(ones, bool),
            "length": spread(it["size"][0] * ones[:, None]),
        }

    metadata = {"sdc_id": np.str_("7"), "ts": np.arange(STEPS) / 10, "types": {"VEHICLE"}}
    return {
        "length": np.int64(STEPS),
        "metadata": metadata | {"counts": defaultdict(int), "lights": np.array(["GO", None])},
        "tracks": {name: {"type": it["type"], "state": state(it)} for name, it in reduced["tracks"].items()},
        "map_features": {
            int(name): {key: value if key == "type" else np.array(value) for key, value in it.items()}
            for name, it in reduced["map"].items()
        },
    }


@pytest.fixture
def load(tmp_path):
    def load(data, name="sd_one.json"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
        return import_scenario(tmp_path / name)

    return load


def test_a_log_gets_stock_models_and_keeps_its_gaps(load):
    scenario = load(lzma.compress(json.dumps(log()).encode()), "sd_adv_one.json.xz")
    assert (scenario.safety_critical, load(log()).safety_critical) == (True, False)
    ego = scenario.ego_at(4)
    assert (ego.x_m, ego.y_m, ego.speed_mps, ego.size_m) == (4, 0, 5, (4.515, 1.852, 1.19))
    assert [(actor.kind, actor.color) for actor in scenario.actors] == [
        ("pedestrian", "white"),
        ("pickup", "grey"),
    ]
    assert [step for step in range(STEPS) if scenario.actors[1].at(step)] == [2, 3, 9]
    assert [feature.kind for feature in scenario.road.features] == [
        "lane",
        "yellow_double",
        "asphalt",
        "crossing",
    ]


def test_the_order_of_keys_and_the_spelling_of_numbers_change_nothing(load):
    respelled = json.loads(json.dumps(log(), sort_keys=True), parse_int=float)
    assert load(json.dumps(respelled).encode("utf-16")) == load(log())


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_a_pickle_gives_the_same_scenario_as_its_json(load, protocol):
    assert load(pickle.dumps(as_scenarionet(log()), protocol), "sd_one.pkl") == load(log())


def test_a_pickle_that_names_a_function_is_refused_and_it_is_not_called(load, tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with pytest.raises(InputError, match=r"asks to run 'posix\.mkdir'"):
        load(pickle.dumps(as_scenarionet(log()) | {"extra": Maker()}), "sd_one.pkl")
    assert not (tmp_path / "made").exists()


PICKLED = pickle.dumps(as_scenarionet(log()))


@given(st.integers(0, 900), st.binary(max_size=3))
def test_a_damaged_pickle_is_read_or_refused(place, damage):
    with suppress(InputError):
        assert read_pickle(PICKLED[:place] + damage + PICKLED[place + 1 :], where="it") is not None


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda it: it.update(ego_id="8"), "must be a track that has every step"),
        (lambda it: it.update(dt=0.5), "steps last 0.5 s"),
        (lambda it: it.update(length=9999), r"<= 250 - at `\$.length`"),
        (lambda it: it.update(length=20), "past the length"),
        (lambda it: it["tracks"]["8"]["xy"].pop(), "one xy, heading and velocity"),
        (lambda it: it["tracks"]["8"].update(type="vehicle"), "not one of VEHICLE"),
        (lambda it: it["tracks"]["8"].update(heading=[0, float("nan"), 0]), r"heading\[1\]"),
        (lambda it: it["map"]["1"]["polyline"].append([1e7, 0]), "past the limit of 5,000 m"),
    ],
)
def test_a_faulty_log_is_refused_by_its_cause(load, change, said):
    change(faulty := log())
    with pytest.raises(InputError, match=said):
        load(faulty)


def test_what_is_cut_short_or_too_large_is_refused(load, monkeypatch):
    with pytest.raises(InputError, match="Cannot read"):
        load(lzma.compress(json.dumps(log()).encode())[:-30], "a.json.xz")
    with pytest.raises(InputError, match="cut short"):
        load(PICKLED[:-30], "a.pkl")
    monkeypatch.setattr("scenes.traffic.logs.MAX_POINTS", 100)
    with pytest.raises(InputError, match="limit of 100 points"):
        load(PICKLED, "a.pkl")
    monkeypatch.setattr("scenes.traffic.logs.MAX_BYTES", 1 << 20)
    with pytest.raises(InputError, match="limit of 1 MB"):
        load(lzma.compress(b" " * (2 << 20), preset=0), "a.json.xz")


def test_scenarios_are_found_at_any_depth_without_indexes_or_litter(tmp_path):
    for name in ("a/sd_v1.0-x.pkl", "b.JSON.XZ", "dataset_summary.pkl", "._b.json.xz", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list(find_scenarios(Folder(tmp_path))) == ["b", "sd_v1.0-x"]
    (tmp_path / "b.json").touch()
    with pytest.raises(InputError, match="both be the task b"):
        find_scenarios(Folder(tmp_path))
