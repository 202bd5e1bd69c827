"""An owner goes from a row of a hidden board to the turn that cost it points."""

import json
import re

import pytest
from playwright.sync_api import expect

from leaderboard.models import Episode
from tests.support.browser import assert_accessible, screenshots, sign_in
from tests.support.dealing import WORDS, add_dealt, guesser, indexed, play_all
from tests.support.endpoint import FINISH
from tests.support.wire import Say

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)


@pytest.fixture
def open_run(page, live_server, alice, worker, endpoint, split_store):
    def open_from_the_board(track, player=guesser):
        split, endpoint.reply = indexed(add_dealt(split_store, track, slug=f"one_{track}", count=1)), player
        alice.submit(split=split.slug, public=True)
        play_all(worker)
        sign_in(page, live_server, alice)
        page.goto(live_server.url + split.get_absolute_url())
        expect(page.get_by_text("Each run is dealt fresh tasks")).to_be_visible()
        screenshots(page, f"dealt-board-{track}")
        page.get_by_role("region", name="Leaderboard").get_by_role("link", name="Mock run").click()
        screenshots(page, f"dealt-run-{track}")
        episode = Episode.objects.scored().get()
        return episode, episode.task.load(split.track)

    return open_from_the_board


def is_drawn(picture):
    picture.scroll_into_view_if_needed()
    expect(picture).not_to_have_js_property("naturalWidth", 0)


def careless_marker(request):
    """Marks the list's first object where it is not, in its second reply, and submits that in its third."""
    results = [json.loads(each["content"]) for each in request.body["messages"] if each["role"] == "tool"]
    if not results:
        step, capture = ("set_camera_position", {"x": 0, "y": 0.5, "z": 0}), ("capture_image", {})
        return Say([("list_entities", {}), capture, step, capture])
    if len(results) == 4:
        listing, first, _, second = results
        marks = [{"frame": frame["path"], "pixel_xy": [x, 256]} for frame, x in ((first, 256), (second, 300))]
        lost = listing["entities"][0]["id"]
        return Say([("triangulate_observations", {"id": lost, "observations": marks})])
    guess = {key: results[4][key] for key in ("id", "xyz_m")}
    return Say([("submit_positions", {"predictions": [guess]}), FINISH])


def test_to_the_turn_that_misplaced_an_object(page, open_run):
    episode, _ = open_run("mapping", careless_marker)
    [lost] = episode.answer["predictions"]
    is_drawn(page.locator(".rebuilt img").first)
    page.locator("#episodes").get_by_role("link", name="room_000").click()
    page.locator(".verdicts").get_by_text(lost, exact=True).click()
    expect(page).to_have_url(re.compile("/turns/2/"))
    expect(page.locator(".transcript")).to_contain_text("triangulate_observations")
    assert_accessible(page)


def test_to_a_question_that_was_answered_wrongly(page, open_run):
    _, frame = open_run("vqa")
    number, wrong = next(
        (n, question) for n, question in enumerate(frame.questions, 1) if question.answer != "B"
    )
    page.get_by_role("link", name="Only the wrong ones").click()
    is_drawn(page.locator(".asked img").first)
    expect(page.locator(".asked").first).to_contain_text(WORDS)
    page.go_back()
    page.locator("#episodes").get_by_role("link", name="frame_000").click()
    page.locator(f'.turns a[href$="/turns/{number}/"]').click()
    expect(page.locator(".transcript")).to_contain_text(wrong.explanation)


def test_to_the_decision_that_ended_a_drive(page, open_run):
    episode, _ = open_run("driving")
    page.locator("#episodes").get_by_role("link", name="scenario_000").click()
    page.locator(".turns a").last.click()
    expect(page).to_have_url(re.compile(f"/turns/{episode.turns.count()}/"))
    expect(page.locator(".transcript")).to_contain_text(WORDS)
    is_drawn(page.locator("main img:visible").first)
