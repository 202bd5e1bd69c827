"""Stepping through an episode in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from leaderboard.models import Episode, Split, Submission
from tests.leaderboard.uploads.test_uploads import try_upload
from tests.support.browser import assert_accessible, screenshots
from tests.support.recordings import record_run, without
from tests.support.watched_episode import MARKUP, SOFA_MARKS, WORDS, address_of, talk

expect.set_options(timeout=60_000)


@pytest.fixture
def run(alice, worker, endpoint):
    endpoint.after_preflight(talk)
    run = alice.submit()
    worker.drain()
    alice.act(run, "publish", transcripts=True)
    return run


def drawn_at(shape):
    return [float(at) for at in shape.get_attribute("data-at").split(",")]


def test_a_reader_steps_through_an_episode_by_keyboard(page, live_server, run):
    page.goto(f"{live_server.url}/submissions/{run}/")
    page.get_by_role("link", name="box_room_0", exact=True).click()
    transcript, caption, seen = (page.locator(part) for part in (".transcript", ".caption", ".seen .screen"))
    expect(page.locator(".words")).to_have_text(WORDS)
    expect(page.locator(".call code").last).to_have_text(MARKUP)
    expect(caption).to_have_text("frame_0000.png · the opening picture · as sent")
    before = page.locator("canvas").evaluate("(canvas) => canvas.toDataURL()")

    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile("/turns/3/$"))
    expect(transcript).to_contain_text("sofa-0: rays 11° apart")
    for number, mark in SOFA_MARKS.items():
        expect(caption).to_contain_text(f"frame_000{number}.png")
        assert drawn_at(seen.locator(".mark").first) == list(mark)
        assert drawn_at(seen.locator(".centre:not(.faint)")) == pytest.approx(mark, abs=0.1)
        page.keyboard.press("Shift+ArrowRight")
    expect(seen.locator("text").last).to_have_text(MARKUP)
    assert page.locator("canvas").evaluate("(canvas) => canvas.toDataURL()") != before
    assert page.locator('img[src="x"]').count() == 0

    page.keyboard.press("End")
    expect(page.locator(".standing")).to_contain_text("40.00%")
    expect(page.locator(".verdicts li")).to_have_text(
        [re.compile("sofa-0.*100.00%"), re.compile("60.00% · 50.0 cm")]
    )
    expect(page.locator(".missed")).to_have_text("Not submitted: chair × 2.")  # noqa: RUF001
    page.locator(".pair").scroll_into_view_if_needed()
    expect(page.locator(".pair img")).to_have_js_property("naturalWidth", 1024)
    page.get_by_role("button", name="sofa-0").press("Enter")
    expect(transcript.locator(".call[open]")).to_contain_text("max_parallax_deg")
    expect(caption).to_contain_text("the mark is 0 px off")
    assert_accessible(page)
    screenshots(page, "episode")
    page.get_by_role("button", name="Close").click()

    expect(page).to_have_url(re.compile("/turns/3/$"))
    page.reload()
    expect(page.locator(".transport [role=status]")).to_have_text("Turn 3 of 5")
    page.get_by_role("button", name="Play").click()
    expect(transcript).to_contain_text("2 of 4 submitted")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_the_turns_can_be_read_without_javascript(browser, live_server, run):
    page = browser.new_page(java_script_enabled=False)
    page.goto(live_server.url + address_of(run))
    page.get_by_role("link", name="Next turn").click()
    expect(page.locator(".transcript")).to_contain_text("forward 0, right 0.6, up 0")


@pytest.mark.slow
def test_the_states_without_turns_pictures_or_a_connection(page, live_server, alice, worker, split_store):
    traced, untraced = (
        try_upload(alice, files).json()["id"]
        for files in (record_run(split_store), without(record_run(split_store), "agent_trace"))
    )
    worker.do_jobs()
    session = alice.pages.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    page.goto(live_server.url + address_of(untraced))
    expect(page.locator(".standing")).to_contain_text("25.00%")
    expect(page.locator(".pair img")).to_be_visible()
    screenshots(page, "episode-predictions")

    page.goto(live_server.url + address_of(traced))
    expect(page.locator(".caption")).to_contain_text("redrawn")
    expect(page.locator(".film img")).to_have_count(1)
    page.route("**/turns/2/panel/", lambda route: route.abort(), times=1)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".transcript")).to_contain_text("could not be loaded")
    assert len(page.problems) == 1
    page.problems.clear()

    page.goto("about:blank")  # It may still be fetching pictures.
    Split.objects.update(look="habitat")
    page.goto(f"{live_server.url}{address_of(traced)}turns/3/")
    expect(page.locator(".seen .screen")).to_contain_text("cannot draw this split's look")
    expect(page.locator(".seen .mark")).to_have_count(1)
    screenshots(page, "episode-undrawable")
    page.get_by_role("link", name="Try it").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("No room to play yet")
    assert_accessible(page)
    screenshots(page, "play-empty")

    Submission.objects.update(status="running")
    Episode.objects.update(state="running", ending="")
    for run, state in [(traced, "is not over"), (untraced, "No turns yet")]:
        page.goto(live_server.url + address_of(run))
        expect(page.locator("main")).to_contain_text(state)
        assert_accessible(page)
        screenshots(page, f"episode-{state.replace(' ', '-').lower()}")
