"""Choosing a renderer through the real commands."""

import json

import pytest

from scenes.render.gl.context import may_have_gpu
from tests.scenes.render.studio import need_gl
from tests.support.endpoint import PLAN, follow
from tests.support.rooms import add_box_split

# A real driver that reports no error and draws nothing: Mesa, told to skip rasterising.
BROKEN_GL = {"SCOUT_RENDERER": "gl", "LP_NO_RAST": "true"}


@pytest.fixture
def mesa():
    need_gl()
    if may_have_gpu():
        pytest.skip("only Mesa's software driver can be broken on purpose")


def test_check_passes_a_sound_driver_and_fails_a_broken_one(service, mesa):
    assert service.run("scenes", "check", "--renderer", "gl").stdout.startswith("pass  renderer  The gl ")
    assert "the picture is black" in service.run("scenes", "check", status=1, **BROKEN_GL).stdout


def test_a_run_records_its_renderer_and_does_not_start_on_a_broken_one(service, mesa):
    service.add_boxes(count=1)
    command = ["run", "--split", "boxes", "--baseline", "marker-1px", "--out", out := service.folder / "run"]
    assert "fails its proof" in service.run(*command, status=1, **BROKEN_GL).stderr
    assert not out.exists()
    service.run(*command, "--renderer", "gl")
    assert json.loads((out / "box_room_0/run_info.json").read_text())["renderer"] == "gl"


@pytest.mark.slow
def test_a_worker_that_cannot_draw_takes_no_work_and_is_not_restarted(service, endpoint, mesa):
    service.add_boxes(count=1)
    endpoint.reply = follow(PLAN)
    sound, service.environment = service.environment, service.environment | BROKEN_GL
    service.serve()
    service.sign_in()
    run = service.submit(endpoint)
    service.wait(lambda: "The worker cannot draw" in service.log)
    assert (service.read(run)["status"], endpoint.requests) == ("queued", [])
    service.environment = sound
    service.spawn("worker", "--renderer", "gl")
    service.wait_for(run, "done")
    assert (service.log.count("the picture is black"), "Starting another" in service.log) == (1, False)


@pytest.mark.parametrize(
    "command",
    [
        "run --split pinned --baseline random --out out",
        "scenes render pinned box_room_0 --poses poses.json --out out",
        "scenes check --split pinned",
    ],
)
def test_a_split_is_not_drawn_in_another_look(service, command):
    add_box_split(service.split_store, "pinned", count=1, look="habitat")
    pose = {"x": 0, "y": 0, "z": 1, "yaw_deg": 0, "pitch_deg": 0}
    (service.folder / "poses.json").write_text(json.dumps({"view": pose}))
    assert "Use --renderer habitat." in service.run(*command.split(), status=1).stderr
    assert not (service.folder / "out").exists()


@pytest.mark.slow
def test_a_host_can_pin_a_look_and_gets_no_split_without_the_simulator(service):
    service.run("scenes", "generate", "--split", "pinned", "--count", 1, "--look", "habitat")
    assert service.split_store.manifest("pinned").look == "habitat"
    command = ["scenes", "import-ai2thor", "FloorPlan1", "--split", "thor"]
    assert "never downloads" in service.run(*command, status=1, SCOUT_AI2THOR_BUILD="").stderr
    assert service.split_store.slugs() == ["pinned"]
