"""Who is told of a verdict, and how long it lasts."""

import pytest
from django.test import Client

from leaderboard.models import Episode, Report
from scout_site.cli.status import describe
from tests.support.staff import SOFA, add_scored, shown


@pytest.fixture
def run(site, alice):
    return add_scored(site["boxes"], "Mine", SOFA, owner=alice.user).pk


def rule(staff, run, verdict):
    staff.post(f"staff/submissions/{run}/moderate/", {"verdict": verdict, "reason": "We looked."})


def test_an_owner_cannot_take_a_disqualification_out_of_sight(run, alice, staff, client):
    def change(**details):
        return alice.api.patch(f"/api/v1/submissions/{run}/", details, "application/json")

    rule(staff, run, "disqualified")
    tries = [alice.act(run, "withdraw"), change(name="Other"), change(anonymous=True)]
    tries += [alice.act(run, act, anonymous=True) for act in ("publish", "share")]
    assert [answer.status_code for answer in tries] == [409] * 5
    page = alice.pages.post(f"/submissions/{run}/describe/", {"name": "Other"}, follow=True).text
    assert ("stays on the board" in page, "Withdraw</button>" in page) == (True, False)
    assert change(name="Mine", description="We disagree.").status_code == 200
    assert shown(client) == [(None, "Mine", 0.25)]
    rule(staff, run, "")
    assert alice.act(run, "withdraw").status_code == 200


@pytest.mark.parametrize(
    ("verdict", "public", "readers_get"),
    [("verified", True, ""), ("disqualified", True, "We looked."), ("hidden", False, None)],
)
def test_an_owner_sees_the_verdict_wherever_the_run_is_shown(run, alice, staff, verdict, public, readers_get):
    rule(staff, run, verdict)
    state = alice.read(run)
    assert (state["moderation"], state["moderation_reason"]) == (verdict, "We looked.")
    assert state["public"] is public
    status = describe(state, alice.api.get("/api/v1/splits/boxes/").json())
    assert f"{verdict.capitalize()} by staff. We looked." in status
    assert f">{verdict}" in alice.pages.get("/account/").text
    assert "We looked." in alice.pages.get(f"/submissions/{run}/").text
    assert Client().get(f"/api/v1/submissions/{run}/").json().get("moderation_reason") == readers_get


@pytest.mark.parametrize(("verdict", "after"), [("verified", ""), ("disqualified", "disqualified")])
def test_a_retry_ends_a_verification_and_no_other_verdict(run, alice, staff, verdict, after):
    Episode.objects.update(ending="endpoint_failed")
    rule(staff, run, verdict)
    assert staff.post(f"staff/submissions/{run}/retry/", {"reason": "Ours."}).status_code == 200
    assert alice.read(run)["moderation"] == after


def test_the_answer_form_shows_the_report_and_the_earlier_answer(run, staff):
    report = Report.objects.create(submission_id=run, text="<b>Odd</b>\nindeed")
    staff.post(f"staff/reports/{report.pk}/answer/", {"answer": "Not so."})
    page = staff.pages.post(
        "/admin/leaderboard/report/", {"action": "answer", "_selected_action": report.pk}
    ).text
    assert ("&lt;b&gt;Odd&lt;/b&gt;<br>indeed" in page, "Not so." in page) == (True, True)
