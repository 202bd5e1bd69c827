"""The game's server side: a model's rules, on public rooms only, with nothing stored."""

import io

import numpy as np
import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from msgspec.structs import replace
from PIL import Image

from benchmark.mapping.environment import draw_frame
from leaderboard.models import Split
from leaderboard.tracks.mapping.opening import opening_of
from scenes.geometry.lighting import Lighting
from scenes.scene import store_scene
from tests.support.endpoint import FINISH, PLAN_SCORES, SUBMIT
from tests.support.exchanges import record
from tests.support.rooms import box
from tests.support.watched_episode import PLAN

ROOM = "/play/boxes/1/"
POSE = {"x": 0, "y": 0, "z": 1, "yaw_deg": 0, "pitch_deg": 0}
pytestmark = pytest.mark.usefixtures("site")


def play(plan, room=ROOM):
    replies = [[{"name": name, "arguments": given} for name, given in reply] for reply in plan]
    client = Client(enforce_csrf_checks=True)
    return client.post(f"{room}calls/", {"replies": replies}, content_type="application/json")


def test_calls_get_a_models_results_and_the_truth_comes_only_at_the_end(room):
    exchanges, _ = record(room, PLAN)
    with CaptureQueriesContext(connection) as queries:
        page = Client().get("/play/")
        answers = [play(PLAN[: n + 1]).json() for n in range(len(PLAN))]
    assert [answer["results"] for answer in answers] == [[r.value for r in e.results] for e in exchanges]
    assert [answer["outcome"] for answer in answers[:-1]] == [None] * 4
    assert answers[-1]["outcome"]["answer"]["mean_iou"] == pytest.approx(PLAN_SCORES["all_mean_iou"])
    assert all(query["sql"].startswith("SELECT") for query in queries)
    assert (page.status_code, "center_m" in page.text, len(page.cookies)) == (200, False, 0)


def test_both_budgets_hold():
    results = play([[("capture_image", {})] * 100]).json()["results"]
    assert ["error" in result for result in results] == [False] * 99 + [True]
    assert play([[SUBMIT]] * 99).json()["outcome"] is None
    assert play([[SUBMIT]] * 100).json()["outcome"]["ending"] == "out_of_turns"
    assert play([[SUBMIT]] * 101).status_code == 400


def test_the_view_is_the_rooms_and_the_reconstruction_is_the_answers(room, renderer):
    assert Client().get(f"{ROOM}view.jpg", POSE).content == draw_frame(
        renderer, room, room.start, size_px=640
    )
    for plan, has_sofa in [([[SUBMIT, FINISH]], True), ([[FINISH]], False)]:
        url = play(plan).json()["outcome"]["reconstruction_url"]
        picture = Image.open(io.BytesIO(Client().get(f"{url}&view=start").content))
        true, rebuilt = np.split(np.asarray(picture, int), 2, axis=1)
        assert (np.abs(true - rebuilt)[300:400, 200:300].mean() < 1) == has_sofa
    assert Client().get(f"{url}x").status_code == 400


def test_the_step_aside_keeps_the_first_object_in_sight(room, split_store):
    def opening(*screens):
        stage = [box((0.8, low, 0), (1, high, 2)) for low, high in screens]
        objects = [[box(target.low_m, target.high_m)] for target in room.targets]
        scene = store_scene(split_store.blobs, stage=stage, objects=objects, lighting=Lighting())
        found = opening_of(replace(room, scene=scene))
        return found["id"], round(found["aside"][1], 1)

    left, right = (0.2, 3), (-3, -0.2)
    assert [opening(left), opening(right)] == [("sofa-0", -0.9), ("sofa-0", 0.9)]
    assert opening(left, right)[0] == "lamp-3"


def test_the_first_object_is_not_too_close_to_be_seen_whole(room):
    beside_the_sofa = replace(room, start=replace(room.start, x=1.2))
    assert (opening_of(room)["id"], opening_of(beside_the_sofa)["id"][:5]) == ("sofa-0", "chair")


def test_a_hidden_split_is_never_played_even_by_staff(admin_client):
    for route in ("", "view.jpg", "rebuilt.jpg"):
        assert admin_client.get(f"/play/secret/1/{route}", POSE).status_code == 404
    assert play([[FINISH]], "/play/secret/1/").status_code == 404
    assert "secret" not in admin_client.get("/play/").text
    assert [Client().get(f"/play/boxes/{n}/").status_code for n in (0, 3, 4)] == [404, 200, 404]


@pytest.mark.parametrize("change", [{"hidden": True}, {"look": "habitat"}])
def test_a_site_with_nothing_to_play_says_so(change):
    Split.objects.update(**change)
    assert "No room to play yet" in Client().get("/play/").text
    assert Client().get(f"{ROOM}view.jpg", POSE).status_code == 404


def test_bad_and_oversized_requests_are_refused_with_their_cause():
    for change in ({"x": "nan"}, {"y": 16}, {"yaw_deg": "inf"}, {"pitch_deg": "up"}):
        response = Client().get(f"{ROOM}view.jpg", POSE | change)
        assert (response.status_code, next(iter(change)) in response.json()["detail"]) == (400, True)
    deep = b'{"replies": [[{"name": "x", "arguments": {"a": ' + b"[" * 100_000
    bodies = {b"{": 400, b'{"replies": []}': 400, b"\xff": 400, deep: 400, b" " * 300_000: 413}
    for body, status in bodies.items():
        assert Client().post(f"{ROOM}calls/", body, content_type="application/json").status_code == status
    assert "1,000 calls" in play([[("get_camera_pose", {})] * 501] * 2).json()["detail"]
