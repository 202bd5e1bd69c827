"""A submission's page in a real browser."""

import pytest
from django.template import engines
from playwright.sync_api import expect

from leaderboard.boards.analysing import request_missing_analyses
from leaderboard.models import Analysis, Submission
from tests.support.browser import assert_accessible, load_figures, screenshots, sign_in

pytestmark = pytest.mark.slow
NAME = '<img src=x onerror="alert(1)"> %{y} & co'
expect.set_options(timeout=60_000)


@pytest.fixture
def run(alice, worker):
    run = alice.submit()
    worker.drain()
    return run


def test_an_owner_edits_shares_publishes_and_withdraws(page, live_server, alice, run):
    sign_in(page, live_server, alice)
    page.goto(address := f"{live_server.url}/submissions/{run}/")
    page.get_by_label("Name", exact=True).fill(NAME)
    page.get_by_label("Description").fill("<script>alert(1)</script>")
    page.get_by_label("Link to the paper").fill("javascript:alert(1)")
    page.get_by_role("button", name="Save the details").click()
    expect(page.locator(".errorlist")).to_contain_text("starting with https://")
    page.get_by_label("Link to the paper").fill("https://example.org/paper")
    page.get_by_role("button", name="Save the details").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(NAME)
    expect(page.locator(".description")).to_have_text("<script>alert(1)</script>")

    page.get_by_role("button", name="Make it anonymous").click()
    page.get_by_role("button", name="Make a link").click()
    link = page.get_by_label("The link").input_value()
    assert load_figures(page) == ["drawn"] * 8
    assert_accessible(page)
    screenshots(page, "submission-owner")
    reviewer = page.context.browser.new_page()
    reviewer.goto(link)
    reviewer.get_by_role("heading", name="Reconstructions").scroll_into_view_if_needed()
    expect(reviewer.locator(".rebuilt img").first).to_have_js_property("naturalWidth", 768)
    assert "alice" not in reviewer.content()
    page.get_by_role("button", name="Revoke").click()
    page.get_by_role("button", name="Revoke the link").click()
    expect(page.get_by_role("alert")).to_contain_text("no longer works")
    assert reviewer.reload().status == 404

    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#progress")).to_contain_text("rank 1")
    reviewer.goto(address)
    expect(reviewer.locator("main")).to_contain_text("Scores only")
    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator("#owner summary")).to_contain_text("withdrawn")
    assert reviewer.reload().status == 404


def test_diagnostics_arrive_by_themselves_and_a_picture_is_asked_for_again(
    page, live_server, alice, run, worker
):
    alice.act(run, "publish", transcripts=True)
    Analysis.objects.all().delete()
    page.route("**/reconstruction.jpg", lambda route: route.fulfill(status=503))
    page.goto(f"{live_server.url}/submissions/{run}/")
    expect(page.get_by_role("status").first).to_contain_text("being worked out")
    request_missing_analyses()
    worker.do_jobs()
    expect(page.locator(".tiles")).to_contain_text("0 of 3 rooms")
    page.locator(".rebuilt").first.scroll_into_view_if_needed()
    expect(page.locator(".rebuilt img").first).to_have_js_property("naturalWidth", 768)
    assert all("503" in problem for problem in page.problems)
    page.unroute_all()
    page.goto("about:blank")
    page.problems.clear()


def test_names_stay_text_in_figures_of_several_runs(page, live_server, alice, run, worker):
    alice.submit()
    worker.drain()
    Submission.objects.update(name="<b>R&amp;D</b> %{y}", public=True)
    runs = list(Submission.objects.all())
    source = '{% extends "base.html" %}{% block main %}{% include "_behaviour.html" %}{% endblock %}'
    html = engines["django"].from_string(source).render({"split": runs[0].split, "submissions": runs})
    page.route("**/figures", lambda route: route.fulfill(body=html, content_type="text/html"))
    page.goto(f"{live_server.url}/figures")
    assert load_figures(page) == ["drawn"] * 8
    expect(page.locator(".legendtext, .annotation-text").filter(has_text=runs[0].name)).to_have_count(2 * 7)


def test_a_long_run_lists_its_episodes_a_page_at_a_time(alice, monkeypatch):
    monkeypatch.setattr("leaderboard.web.pages.runs.submission.EPISODES_PER_PAGE", 2)
    run = alice.submit()
    for path in (f"/submissions/{run}/", f"/submissions/{run}/progress/"):
        first, second = (alice.pages.get(path, {"page": number}).text for number in (1, 2))
        assert ["box_room_1" in first, "box_room_2" in first, "box_room_2" in second] == [True, False, True]
        assert 'href="?page=2#episodes"' in first
