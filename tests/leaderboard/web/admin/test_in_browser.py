import pytest
from playwright.sync_api import expect

from leaderboard.models import AuditEntry
from tests.support.browser import assert_accessible, screenshots
from tests.support.staff import CENTERS, SOFA, SWAPPED_CHAIRS, add_scored

pytestmark = pytest.mark.slow
NAME = '<img src=x onerror="alert(1)"> chairs'


def sign_in(page, live_server, staff):
    staff.user.set_password("three red sofas")
    staff.user.save()
    page.goto(f"{live_server.url}/admin/")
    page.get_by_label("Username").fill("sam")
    page.get_by_label("Password").fill("three red sofas")
    page.get_by_role("button", name="Log in").click()


def test_rescoring_to_interchangeable_and_back_restores_the_ranks(page, live_server, site, staff, worker):
    for name, predictions in {NAME: SWAPPED_CHAIRS, "sofa": SOFA, "sofa again": SOFA, "all": CENTERS}.items():
        add_scored(site["boxes"], name, predictions)
    reader = page.context.browser.new_page()

    def board():
        reader.goto(f"{live_server.url}/splits/boxes/")
        rows = reader.get_by_role("region", name="Leaderboard").locator("tbody tr").all()
        return [(row.inner_text().split()[0], row.get_by_role("link").first.inner_text()) for row in rows]

    def preview(scorer):
        page.goto(f"{live_server.url}/admin/leaderboard/split/")
        page.get_by_role("link", name="boxes").click()
        page.get_by_role("button", name="Preview a re-scoring").click()
        page.get_by_label("Scorer").select_option(scorer)
        screenshots(page, "rescore-form")
        page.get_by_role("button", name="Preview a re-scoring").click()
        expect(page.locator("#state")).to_contain_text("building")
        worker.do_jobs()
        expect(page.locator("#state")).to_have_text("ready", timeout=30_000)  # It reloads itself.

    def switch(act, ending):
        page.get_by_role("button", name=act).click()
        page.get_by_label("Reason").fill("Chairs of one kind look alike.")
        page.get_by_role("button", name=act).click()
        expect(page.locator("#state")).to_contain_text("switching")
        worker.do_jobs()
        page.reload()
        expect(page.locator("#state")).to_have_text(ending)

    official = board()
    assert official == [("1", "all"), ("2", "sofa"), ("3", "sofa again"), ("4", NAME)]
    interchangeable = [("1", "all"), ("2", NAME), ("3", "sofa"), ("4", "sofa again")]
    sign_in(page, live_server, staff)
    preview("interchangeable")
    expect(page.locator("#changes tbody tr").first.get_by_role("cell")).to_have_text(
        [NAME, "6.25%", "50.00%", "4", "2", "+2"]
    )
    screenshots(page, "preview")
    assert board() == official
    switch("Apply", "current")
    assert board() == interchangeable
    switch("Roll back", "past")
    assert board() == official

    for scorer, ranks in (("interchangeable", interchangeable), ("official", official)):
        preview(scorer)
        switch("Apply", "current")
        assert board() == ranks
    page.get_by_role("link", name="history").click()
    expect(page.get_by_role("region", name="Scorings").locator("tbody tr")).to_have_count(5)
    assert_accessible(page)
    screenshots(page, "history")


def test_a_report_is_sent_answered_and_acted_on(page, live_server, site, staff):
    run = add_scored(site["boxes"], NAME, CENTERS)
    page.goto(f"{live_server.url}/submissions/{run.pk}/report/")
    page.get_by_label("What is wrong").fill("It never moved the camera.\nHow did it see the lamp?")
    screenshots(page, "report")
    page.get_by_role("button", name="Send the report").click()
    expect(page.get_by_role("heading", name="Your report")).to_be_visible()
    receipt = page.url

    sign_in(page, live_server, staff)
    screenshots(page, "admin")
    page.get_by_role("link", name="Operations").first.click()
    screenshots(page, "operations")
    page.get_by_role("link", name="Unanswered reports: 1").click()
    page.locator("#result_list tbody a").click()
    page.get_by_role("button", name="Answer").click()
    page.get_by_label("Answer").fill("You are right.")
    page.get_by_role("button", name="Answer").click()
    page.get_by_role("link", name=NAME, exact=True).click()
    screenshots(page, "submission")
    page.get_by_role("button", name="Export evidence").click()
    page.get_by_label("Reason").fill("For the dispute.")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export evidence").click()
    assert "It never moved the camera." in download.value.path().read_text()

    page.get_by_role("link", name="Cancel").click()
    page.locator("#action-toggle").check()
    page.locator("select[name=action]").select_option(label="Disqualify")
    screenshots(page, "submissions")
    page.get_by_role("button", name="Go").click()
    page.get_by_label("Reason").fill("It read the truth.")
    page.get_by_role("button", name="Disqualify").click()
    page.get_by_role("link", name="Audit log").last.click()
    expect(page.locator("#result_list .field-act")).to_have_text(
        ["disqualify", "export evidence", "answer report"]
    )
    assert set(AuditEntry.objects.values_list("actor_name", flat=True)) == {"sam"}
    page.goto(receipt)
    expect(page.get_by_text("You are right.")).to_be_visible()
    screenshots(page, "answer")
