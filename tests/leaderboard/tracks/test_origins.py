"""An episode's page traces each position back to the call that set it."""

import re

import pytest
from playwright.sync_api import expect

from benchmark.mapping.timeline import read_timeline
from leaderboard.tracks.mapping.origins import origins
from tests.support.browser import assert_accessible, screenshots
from tests.support.endpoint import FINISH, follow
from tests.support.exchanges import capture_from, record, submit, triangulate
from tests.support.watched_episode import SOFA_MARKS, address_of

expect.set_options(timeout=60_000)

LOOK = capture_from(0, -0.6, 0)
GOOD, BAD = triangulate("sofa-0", SOFA_MARKS), triangulate("sofa-0", SOFA_MARKS | {1: (92.3, 334.1)})
SOFA, FAR = (3, 0, -0.5), (40, 0, 0)


@pytest.fixture
def misplaced(room):
    """The bad triangulation's point, rounded as a model might round it."""
    exchanges, _ = record(room, [LOOK, [BAD]])
    return [round(at, 2) for at in exchanges[1].results[0].value["xyz_m"]]


def trace(room, *plan, scored=None):
    exchanges, environment = record(room, [LOOK, *plan])
    predictions = scored or environment.answer()["predictions"]
    return {row["id"]: row for row in origins(room, read_timeline(room, exchanges), exchanges, predictions)}


def test_the_source_is_what_was_submitted_whatever_was_checked_or_sent_again_later(room, misplaced):
    send = submit({"sofa-0": misplaced})
    sofa = trace(room, [GOOD, BAD], [submit({"sofa-0": SOFA})], [GOOD, send], [BAD, GOOD], [send])["sofa-0"]
    assert sofa["set_by"] == {"turn": 4, "call": 1}
    assert sofa["source"].items() >= {"turn": 2, "call": 1, "is_same": True}.items()


def test_numbers_that_no_triangulation_of_the_object_gave_are_told_apart(room):
    found = trace(room, [BAD, GOOD], [submit({"sofa-0": (3, 0, 0), "lamp-3": SOFA, "chair-1": (1, 1, 1)})])
    assert found["sofa-0"]["source"] == {
        **{"turn": 2, "call": 1, "id": "sofa-0"},
        **{"gap_m": pytest.approx(0.5, abs=0.01), "is_same": False},
    }
    assert found["lamp-3"]["source"].items() >= {"id": "sofa-0", "is_same": True}.items()
    assert found["chair-1"]["source"] is None
    edited = trace(room, [GOOD], [submit({"sofa-0": (1, 1, 1)})], scored={"sofa-0": SOFA, "lamp-3": SOFA})
    assert [(row["set_by"], row["source"]) for row in edited.values()] == [(None, None)] * 2


def test_a_rejected_position_is_reported_and_leaves_the_earlier_one(room):
    malformed = [
        ("submit_positions", {"predictions": rows}) for rows in ([{"id": "lamp-3"}, 7, {"id": []}], "lamp-3")
    ]
    found = trace(room, [submit({"sofa-0": SOFA})], [submit({"sofa-0": FAR, "stool-9": SOFA}), *malformed])
    assert {entity: (row["set_by"], row["rejected_by"]) for entity, row in found.items()} == {
        "sofa-0": ({"turn": 2, "call": 0}, {"turn": 3, "call": 0, "why": "too far"}),
        "lamp-3": (None, {"turn": 3, "call": 1, "why": "refused"}),
    }


@pytest.mark.slow
def test_choosing_an_object_shows_the_mark_that_misplaced_it_at_an_address_to_share(
    page, live_server, alice, worker, endpoint, misplaced
):
    sent = submit({"sofa-0": misplaced, "lamp-3": FAR, "chair-1": (2, 1.5, -0.7)})
    endpoint.after_preflight(follow([[("list_entities", {})], LOOK, [BAD], [sent], [GOOD], [FINISH]]))
    run = alice.submit()
    worker.drain()
    alice.act(run, "publish", transcripts=True)
    story, marks, caption = (page.locator(part) for part in (".story", ".origin li", ".caption"))

    def assert_the_bad_mark_is_shown():
        expect(story).to_contain_text("submitted in turn 4, from the triangulation in turn 3.")
        expect(story).to_contain_text("triangulated again in turn 5")
        expect(marks).to_have_text(
            ["70 px off turn 3 submitted", re.compile("^0 px off"), re.compile("^0 px off")]
        )
        expect(caption).to_contain_text("the mark is 70 px off")
        expect(page.locator(".call[open]")).to_contain_text("92.3")
        expect(page).to_have_url(re.compile(r"/turns/3/\?object=sofa-0$"))

    page.goto(live_server.url + address_of(run))
    page.get_by_role("button", name="sofa-0").click()
    assert_the_bad_mark_is_shown()
    expect(marks.locator("img")).to_have_count(3)
    screenshots(page, "episode-object")
    assert_accessible(page)
    for address in (page.url, f"{live_server.url}{address_of(run)}?object=sofa-0"):
        page.goto(address)
        assert_the_bad_mark_is_shown()
    marks.filter(has_text="turn 5").click()
    expect(caption).to_contain_text("the mark is 0 px off")
    expect(page).to_have_url(re.compile(r"/turns/5/\?object=sofa-0$"))

    page.get_by_role("button", name="lamp-3 rejected").click()
    expect(story).to_contain_text("in turn 4 was rejected as too far from the start")
    expect(page.locator(".call[open]")).to_contain_text("1 rejected")
    page.get_by_role("button", name="chair-1").click()
    expect(story).to_contain_text("with no triangulation before it")
