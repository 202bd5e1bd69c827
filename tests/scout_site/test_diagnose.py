"""`scout diagnose`, and the named ablations that it plays."""

import json

import numpy as np
import pytest

import scoutkit
from benchmark.mapping.boxing import boxed
from benchmark.mapping.survey import LENS
from benchmark.mapping.timeline import read_timeline
from benchmark.mapping.tour import PLACES, visit
from scenes.base.errors import InputError
from scenes.render import draw_with_ids, open_renderer
from tests.support.endpoint import FINISH, SUBMIT, follow
from tests.support.exchanges import record
from tests.support.rooms import add_box_split, box_room
from tests.support.wire import Say

ONE_ROOM = ("--tasks", "box_room_0")
PRICES = ("--input-price", 1000, "--output-price", 0)  # $1 a reply
SOFA = ("submit_positions", {"predictions": SUBMIT[1]["predictions"][:1]})
SOFA_M = np.array([3, 0, -0.5])


def calls(*pairs):
    return [{"name": name, "arguments": arguments} for name, arguments in pairs]


def marks_of_the_sofa(poses, scale=1.0):
    """Exact marks, from the poses that the model was told."""
    marks = []
    for frame, pose in poses.items():
        offset = (SOFA_M - pose["xyz_m"]) @ np.array(pose["camera_to_task_rotation"])
        pixel = LENS.project(offset[None])[0]
        if ((pixel > 0) & (pixel < 512)).all():
            marks.append({"frame": frame, "pixel_xy": (pixel * scale).tolist()})
    return "triangulate_observations", {"id": "sofa-0", "observations": marks}


@pytest.mark.parametrize("track", ["mapping", "vqa", "driving"])
def test_without_pictures_a_player_gets_none_and_is_told(track):
    whole, _ = scoutkit.make(track).reset(seed=1)
    blind, _ = scoutkit.make(track, ablation="no_pictures").reset(seed=1)
    assert (len(whole["pictures"]), blind["pictures"], blind["text"]) == (1, {}, whole["text"])
    assert "no pictures" in blind["instructions"].removeprefix(whole["instructions"])


def test_without_pictures_even_the_preflight_sends_none(run, endpoint):
    run(*ONE_ROOM, "--ablation", "no-pictures", preflight=True)
    assert len({request.episode for request in endpoint.requests}) == 2
    assert [request for request in endpoint.requests if request.seen.pictures] == []


def test_an_ablation_of_another_track_is_refused_by_name():
    with pytest.raises(InputError, match=r"no ablation named 'fixed_tour'.*no_pictures"):
        scoutkit.make("driving", ablation="fixed_tour")


def test_the_fixed_tour_shows_what_the_tour_baseline_sees_and_cannot_be_left(split_store):
    walker = scoutkit.make("mapping", split="boxes", image_size=64)
    walked = walker.reset(seed=0)[0]["pictures"]
    for place in range(PLACES):
        walked |= walker.step(visit(place))[0]["pictures"]
    toured = scoutkit.make("mapping", split="boxes", image_size=64, ablation="fixed_tour")
    opening, _ = toured.reset(seed=0)
    assert (len(walked), opening["pictures"] == walked) == (97, True)
    refused = toured.step(calls(("capture_image", {}), ("rotate_camera", {"yaw_deg": 9, "pitch_deg": 0})))
    assert ["no such tool" in result["error"] for result in refused[0]["results"]] == [True, True]


def test_marks_in_the_tours_pictures_triangulate_and_the_run_replays(run, scout, endpoint, tmp_path):
    def reply(request):
        told = [json.loads(line) for line in request.seen.texts[-1].splitlines()[1:]]
        return Say([marks_of_the_sofa({pose["path"]: pose for pose in told}), SOFA, FINISH])

    endpoint.reply = reply
    run(*ONE_ROOM, "--ablation", "fixed_tour", "--image-size", 32)
    results = json.loads((tmp_path / "run/box_room_0/turns/000.results.json").read_text())
    assert results[0]["result"]["xyz_m"] == pytest.approx(SOFA_M, abs=1e-3)
    assert results[0]["result"]["observation_count"] >= PLACES
    replayed = scout("score", tmp_path / "run", "--replay").output
    assert ("fixed tour" in replayed, "disagree" in replayed, "25.00%" in replayed) == (True, False, True)


def test_marks_in_a_grid_of_1000_find_the_same_point(split_store):
    environment = scoutkit.make("mapping", split="boxes", ablation="grid_1000")
    opening, _ = environment.reset(seed=0)
    assert "512" not in opening["instructions"] + json.dumps(opening["tools"])
    look = [("set_camera_position", {"x": 0, "y": 1, "z": 0}), ("capture_image", {})]
    start, _, taken, lens = environment.step(
        calls(("get_camera_pose", {}), *look, ("get_camera_intrinsics", {}))
    )[0]["results"]
    poses = {"frame_0000.png": start, taken["path"]: taken["pose"]}
    [fix] = environment.step(calls(marks_of_the_sofa(poses, scale=1000 / 512)))[0]["results"]
    assert (fix["xyz_m"], taken["width"], lens["cx"]) == (pytest.approx(SOFA_M, abs=1e-3), 1000, 500)


def test_pages_read_marks_in_the_protocols_grid_and_know_the_tours_frames(split_store):
    room = box_room("room", split_store.blobs)
    marks = [{"frame": f"frame_000{index}.png", "pixel_xy": [250, 500]} for index in (0, 9)]
    exchanges, _ = record(room, [[("triangulate_observations", {"id": "sofa-0", "observations": marks})]])
    timeline = read_timeline(room, exchanges, ["fixed_tour", "grid_1000"])
    assert (len(timeline.frames), timeline.steps[0].triangulations[0].marks[0].pixel_xy) == (97, (128, 256))


def test_only_targets_that_show_are_boxed(split_store):
    def changed_px(**options):
        room = box_room("room", split_store.blobs, **options)
        rgb, ids = draw_with_ids(open_renderer("cpu", split_store.blobs), room.scene, room.start, LENS)
        return (boxed(rgb, ids, room.targets) != rgb).any(axis=2), ids

    changed, ids = changed_px()
    rows, columns = np.nonzero(ids == 1)
    assert changed[rows.min(), columns.min() : columns.max()].all()
    assert not changed[round(rows.mean()), round(columns.mean())]
    assert not changed_px(walled_in=["sofa-0", "chair-1", "chair-2", "lamp-3"])[0].any()


@pytest.fixture
def diagnose(scout, split_store, endpoint, tmp_path):
    """The model finds two objects if they are boxed, none without pictures, and else one."""
    add_box_split(split_store, "six", count=6)

    def reply(request):
        told = request.seen.instructions
        found = [] if not request.seen.pictures else [SUBMIT] if "box round it" in told else [SOFA]
        return Say([*found, FINISH])

    endpoint.reply, endpoint.keeps_bodies = reply, False

    def invoke(*options, **settings):
        where = ["--split", "six", "--out", tmp_path / "why", "--api", "chat", "--base-url", endpoint.url]
        return scout("diagnose", *where, "--model", "m", "--no-preflight", *options, **settings)

    return invoke


def test_each_ablation_is_paired_with_the_full_task(diagnose, endpoint):
    report = json.loads(diagnose("--json", "--limit", 5).stdout)
    gaps = {run["name"]: run["difference"] and round(run["difference"]["value"], 6) for run in report["runs"]}
    assert gaps == {
        "full": None,
        "no_pictures": -0.25,
        "fixed_tour": 0,
        "boxed_targets": 0.15,
        "grid_1000": 0,
    }
    assert (report["tasks"], len(endpoint.requests)) == (5, 25)
    assert "Targets boxed and named. " in diagnose("--limit", 5).stdout
    assert len(endpoint.requests) == 25


def test_a_clear_gap_is_explained_and_an_unclear_one_is_not(diagnose, split_store):
    add_box_split(split_store, "many", count=40)
    chosen = "no_pictures,grid_1000"
    said = diagnose("--split", "many", "--ablation", chosen).stdout
    assert "No pictures. It uses the pictures." in said
    assert "Marks in a 0-1000 grid. Nothing shows" in said


def test_one_cap_covers_every_run_and_only_whole_pairs_are_reported(diagnose, endpoint):
    options = ("--json", "--ablation", "boxed_targets,no_pictures", *PRICES)
    assert "--max-cost-usd" in diagnose(*options, status=2).stderr
    capped = diagnose(*options, "--max-cost-usd", 8, status=3)
    report = json.loads(capped.stdout)
    assert (len(endpoint.requests), report["tasks"], "$8.00" in capped.stderr) == (8, 2, True)
    assert [run["score"]["value"] for run in report["runs"]] == pytest.approx([0.25, 0.4, 0])
    assert "Too few tasks" in report["runs"][1]["meaning"]
    resumed = diagnose(*options, "--max-cost-usd", 18)
    assert (len(endpoint.requests), json.loads(resumed.stdout)["tasks"]) == (18, 6)
    assert "Cost so far: $18.00." in resumed.stderr


def test_an_ablation_that_the_settings_rule_out_is_skipped_unless_it_was_named(diagnose, endpoint):
    endpoint.reply = follow([[FINISH]])
    options = ("--keep-pictures", 5, "--limit", 1)
    assert "Skipping fixed_tour. The fixed tour needs 97" in diagnose(*options).stderr
    assert "needs 97" in diagnose(*options, "--ablation", "fixed_tour", status=1).stderr
    assert len(endpoint.requests) == 4
