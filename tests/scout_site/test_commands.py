"""The commands that need no running site."""

import json
import shutil
import signal

import pytest
from PIL import Image

from tests.scenes.tiny_dataset import write_tiny_dataset
from tests.support.endpoint import PLAN, PLAN_SCORES, failure, follow
from tests.support.service import ON_SQLITE
from tests.support.site import KEY, Gate
from tests.support.wire import WIRES


@pytest.mark.parametrize("api", WIRES)
def test_run_writes_the_official_harness_folder_and_score_reads_it(scout, run, tmp_path, api):
    printed = json.loads(run("--json", api=api).stdout)
    assert printed["finished_only"]["macro"] == pytest.approx(PLAN_SCORES)
    folder = tmp_path / "run"
    assert json.loads(scout("score", folder, "--json").stdout) == printed
    assert json.loads((folder / "eight_metrics.json").read_text()) == printed
    trace = [json.loads(line) for line in (folder / "box_room_0/agent_trace.jsonl").read_text().splitlines()]
    assert [line.get("turn", line.get("tool")) for line in trace[:5]] == [
        0,
        "list_entities",
        1,
        "rotate_camera",
        "capture_image",
    ]
    assert "rotate_camera" in json.dumps(trace[2].get("assistant", trace[2])["tool_calls"][0])
    assert json.loads((folder / "box_room_0/token_usage.json").read_text())["total_tokens"] == 4400
    assert not any(KEY.encode() in path.read_bytes() for path in folder.rglob("*.*"))


def test_run_stops_at_a_bad_key_scores_the_unplayed_as_zero_and_resumes(scout, run, endpoint, tmp_path):
    endpoint.reply = lambda request: (
        failure(401, "Expired") if request.seen.turn == 3 else follow(PLAN)(request)
    )
    assert "Expired" in run("--concurrency", 1, status=3).stderr
    partial = scout("score", tmp_path / "run", "--json")
    assert json.loads(partial.stdout)["all_episodes"]["macro"]["all_mean_iou"] == pytest.approx(0.4 / 3)
    assert "no answer, which score the worst: 2" in partial.stderr
    endpoint.reply = follow(PLAN)
    assert "40.00%" in run().stdout
    run()
    assert len(endpoint.requests) == 3 * 4 + 1
    assert not list(tmp_path.rglob("run_error.json"))


def test_run_can_give_up_an_episode_that_the_endpoint_keeps_refusing(run, endpoint):
    def picky(request):
        refuses = request.seen.turn == 3 and request.episode == endpoint.requests[0].episode
        return failure(400, "I would rather not") if refuses else follow(PLAN)(request)

    endpoint.reply = picky
    run(status=3)
    scores = json.loads(run("--end-stuck-episodes", "--json").stdout)
    assert (scores["all_episodes"]["macro"], scores["finished_only"]["episodes"]) == (
        pytest.approx(PLAN_SCORES),
        2,
    )


def test_run_refuses_to_mix_two_experiments_or_to_write_into_other_files(run, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/thesis.tex").touch()
    assert "not empty" in run(status=1).stderr
    (tmp_path / "run/thesis.tex").unlink()
    run("--max-turns", 2)
    assert "max_turns is 2, not 100" in run(status=1).stderr


def test_run_reads_the_official_harness_variables(scout, endpoint, tmp_path):
    variables = {
        "VLM_BASE_URL": endpoint.url,
        "VLM_MODEL": "m",
        "VLM_API_MODE": "chat",
        "REASONING_EFFORT": "low",
    }
    scout(
        "run",
        "--split",
        "boxes",
        "--tasks",
        "box_room_1",
        "--out",
        tmp_path / "run",
        "--no-preflight",
        **variables,
    )
    assert [(request.api, request.body["reasoning_effort"]) for request in endpoint.requests] == [
        ("chat", "low")
    ] * 4


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP], ids=["ctrl-c", "closed-terminal"])
def test_stopping_keeps_the_reply_in_flight_and_a_second_run_cannot_share_the_folder(service, endpoint, stop):
    service.add_boxes(count=1)
    endpoint.reply = gate = Gate(follow(PLAN), turn=2)
    command = (
        f"run --split boxes --out run --api chat --base-url {endpoint.url} --model m --no-preflight".split()
    )
    inherited = signal.signal(stop, signal.SIG_DFL)  # The tests themselves may run under nohup.
    process = service.spawn(*command)
    signal.signal(stop, inherited)
    service.wait(lambda: gate.waiting)
    assert "Another run is writing" in service.run(*command, status=1).stderr
    process.send_signal(stop)
    service.wait(lambda: "Waiting for replies" in service.log)
    gate.open()
    assert process.wait(30) == 130
    service.run(*command)
    assert [request.seen.turn for request in endpoint.requests] == [0, 1, 2, 3]
    assert not (service.home / "scout.sqlite3").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--split", "nope", "--baseline", "random"], 1, "no split named 'nope'"),
        (["--split", "boxes", "--baseline", "nope"], 1, "Choose from: random, marker-1px"),
        (["--split", "boxes", "--baseline", "random", "--tasks", "nope"], 1, "no task named 'nope'"),
        (["--split", "boxes", "--baseline", "random", "--renderer", "nope"], 1, "nope"),
        (["--split", "boxes"], 2, "--base-url"),
        (["--split", "boxes", "--base-url", "nonsense", "--model", "m"], 1, "must start with https://"),
        (
            ["--split", "boxes", "--base-url", "http://h", "--model", "m", "--extra-body", "{"],
            2,
            "not valid JSON",
        ),
    ],
)
def test_a_bad_run_names_the_cause_and_makes_no_folder(scout, tmp_path, arguments, status, cause):
    assert cause in scout("run", "--out", tmp_path / "run", *arguments, status=status).stderr
    assert not (tmp_path / "run").exists()


def test_score_names_what_is_wrong_with_a_folder(scout, run, tmp_path):
    assert "holds no episodes" in scout("score", tmp_path, status=1).stderr
    run()
    assert "no scorer named" in scout("score", tmp_path, "--scorer", "kind", status=1).stderr
    shutil.copytree(tmp_path / "run", tmp_path / "other")
    assert "more than one run" in scout("score", tmp_path, status=1).stderr
    (tmp_path / "run/box_room_1/predictions.json").write_text(
        '{"predictions": [{"id": "x", "xyz_m": [1, 2]}]}'
    )
    assert (
        "box_room_1/predictions.json has the wrong shape" in scout("score", tmp_path / "run", status=1).stderr
    )
    (tmp_path / "run/box_room_0/ground_truth.json").unlink()
    assert "box_room_0/ground_truth.json" in scout("score", tmp_path / "run", status=1).stderr


def test_score_forgives_a_trace_cut_off_by_a_crash_but_not_a_mistyped_one(scout, run, tmp_path):
    run()
    trace = tmp_path / "run/box_room_0/agent_trace.jsonl"
    whole = trace.read_bytes()
    trace.write_bytes(whole[:-9])
    assert json.loads(scout("score", tmp_path / "run", "--json").stdout)["finished_only"]["episodes"] == 2
    trace.write_bytes(whole.strip() + b",")
    assert "Line 9 of" in scout("score", tmp_path / "run", status=1).stderr


def test_render_draws_each_pose_and_refuses_a_name_that_leaves_the_folder(scout, tmp_path):
    pose, poses = {"x": 0, "y": 0, "z": 1, "yaw_deg": 0, "pitch_deg": -12}, tmp_path / "poses.json"
    command = ["scenes", "render", "boxes", "box_room_0", "--poses", poses, "--out", tmp_path / "out"]
    poses.write_text(json.dumps({"a.png": pose, "../b.png": pose}))
    assert "no folder" in scout(*command, status=1).stderr
    assert not (tmp_path / "out").exists()
    poses.write_text(json.dumps({"a.png": pose}), encoding="utf-8-sig")
    scout(*command)
    with Image.open(tmp_path / "out/a.png") as picture:
        red, green, _ = picture.getpixel((256, 256))
        assert (picture.size, red > green + 30) == ((512, 512), True)


@pytest.fixture
def _no_site(service):
    """A site on a database server would put the mark of its storage among the blobs."""
    service.environment |= ON_SQLITE


@pytest.mark.usefixtures("_no_site")
def test_a_broken_import_leaves_nothing_and_a_split_never_changes(service, tmp_path):
    dataset = write_tiny_dataset(tmp_path / "dataset")
    truth = max(dataset.rglob("ground_truth.json"))
    whole = truth.read_bytes()
    truth.write_bytes(whole[:50])
    assert str(truth) in service.run("scenes", "import", dataset, "--split", "tiny", status=1).stderr
    assert (service.split_store.slugs(), list(service.home.glob("blobs/*"))) == ([], [])
    truth.write_bytes(whole)
    assert "scorer official" in service.run("scenes", "import", dataset, "--split", "tiny").stdout
    assert (
        "never changes" in service.run("scenes", "generate", "--split", "tiny", "--count", 1, status=1).stderr
    )


def test_the_same_seed_gives_the_same_split_and_a_warning(service):
    generate = "scenes", "generate", "--count", 1, "--seed", 7, "--level", "easy"
    first, second = (service.run(*generate, "--split", slug).stderr for slug in ("one", "two"))
    assert "Warning" not in first
    assert "repeats 1 of the tasks of one" in second
    one, two = map(service.split_store.manifest, ("one", "two"))
    assert (one.tasks, one.scorer) == (two.tasks, "interchangeable")


@pytest.mark.usefixtures("_no_site")
def test_a_split_that_is_stopped_halfway_leaves_nothing(service):
    process = service.spawn("scenes", "generate", "--split", "long", "--count", 500)
    service.wait(lambda: any(service.home.glob("blobs/*/*")))
    process.terminate()
    assert (process.wait(30), service.split_store.slugs(), list(service.home.glob("blobs/*"))) == (
        143,
        [],
        [],
    )


@pytest.mark.parametrize("name", ["DATABASE_URL", "SCOUT_LEASE_S"])
def test_a_malformed_setting_is_named(service, name):
    assert name in service.run("token", "ada", status=1, **{name: "junk"}).stderr
