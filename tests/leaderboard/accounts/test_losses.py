"""Whatever cannot be undone first says what will be lost."""

from itertools import product

import pytest
from django.contrib import admin
from django.db import transaction
from django.urls import reverse

from leaderboard.accounts.deleting import delete_account
from leaderboard.models import ApiToken, Report, Scoring, Split, Submission, Team, User
from leaderboard.rescoring.previews import start_preview
from leaderboard.runs.orphans import abandoned_runs
from tests.support.browser import assert_accessible, screenshots
from tests.support.confirming import agreement_on, losses_on
from tests.support.staff import SOFA, add_scored
from tests.support.walking import routes


@pytest.fixture
def team(alice, bob):
    team = Team.objects.create(name="lab", invitation="x", leader=bob.user)
    User.objects.filter(pk__in=[alice.user.pk, bob.user.pk]).update(team=team)
    return team


@pytest.fixture
def thesis(site, team, alice):
    return add_scored(site["boxes"], "The thesis", SOFA, owner=alice.user, team=team, public=False)


def leave_path(account):
    return f"/account/team/members/{account.user.pk}/remove/"


def irreplaceable():
    runs = Submission.objects.exclude(pk__in=abandoned_runs()).exclude(status="cancelled")
    found = {
        "run": runs.values_list("id"),
        "key": runs.exclude(sealed_secrets="").values_list("id"),
        "link": runs.exclude(share_token=None).values_list("share_token"),
        "anonymity": runs.filter(anonymous=True).values_list("id"),
        "member": User.objects.filter(deleted_at=None).values_list("id", "team"),
        "invitation": Team.objects.values_list("invitation"),
        "token": ApiToken.objects.values_list("id"),
        "scoring": Scoring.objects.values_list("id"),
        "split": Split.objects.values_list("id", "hidden", "retired_at"),
    }
    return {(kind, row) for kind, rows in found.items() for row in rows}


def test_no_single_click_on_any_page_loses_anything(alice, bob, thesis):
    run = bob.submit(public=True)
    bob.act(run, "share", anonymous=True)
    blanks = {"pk": [run], "member_id": [alice.user.pk, bob.user.pk], "token_id": [bob.user.tokens.get().pk]}
    before, asked = irreplaceable(), []
    for template, names in routes():
        if template.startswith(("/api/", "/admin/", "/accounts/logout/")):
            continue
        for values in product(*(blanks.get(name, [1]) for name in names)):
            url = template % dict(zip(names, values, strict=True))
            with transaction.atomic():
                response = bob.pages.post(url)
                assert before - irreplaceable() == set(), url
                if not response.streaming and losses_on(response):
                    bob.pages.post(url, agreement_on(response))
                    assert before - irreplaceable(), url
                    asked.append(url)
                transaction.set_rollback(True)
    assert len(asked) >= 8


def test_no_single_click_in_the_admin_site_loses_anything(site, staff, bob, thesis):
    bob.submit()
    Report.objects.create(submission=thesis, text="Odd.")
    start_preview(actor=None, split=site["boxes"], scorer="interchangeable")
    before = irreplaceable()
    for model, page in admin.site._registry.items():
        listing = reverse(f"admin:leaderboard_{model._meta.model_name}_changelist")
        for act, row in product(page.acts, model.objects.all()):
            staff.pages.post(listing, {"action": act.name, "_selected_action": row.pk})
            assert irreplaceable() == before, act.name


def test_the_last_member_is_told_of_a_deleted_teammates_runs_however_they_go(alice, bob, staff, thesis):
    stale = bob.pages.post(leave_path(bob))
    assert "The thesis" not in losses_on(stale)
    delete_account(actor=alice.user, user=alice.user)
    pages = [
        bob.pages.post(leave_path(bob), agreement_on(stale)),
        bob.pages.get("/account/delete/"),
        staff.pages.post("/admin/leaderboard/user/", {"action": "delete", "_selected_action": bob.user.pk}),
    ]
    for page in pages:
        assert "1 private run of deleted accounts will be erased" in page.text
        assert ("The thesis" in page.text, "Nobody can ever join lab" in page.text) == (True, True)
    assert not abandoned_runs().exists()


def test_leaving_in_a_browser(alice, bob, thesis, live_server, page):
    bob.submit()
    delete_account(actor=alice.user, user=alice.user)
    session = {"name": "sessionid", "value": bob.pages.cookies["sessionid"].value, "url": live_server.url}
    page.context.add_cookies([session])
    page.goto(f"{live_server.url}/account/")
    page.get_by_role("button", name="Leave").click()
    assert "The key that bob gave to 1 open run is erased" in page.locator("#losses").inner_text()
    assert_accessible(page)
    screenshots(page, "leave")
    page.get_by_role("button", name="Leave the team").click()
    page.get_by_role("button", name="Start a team").wait_for()
    assert list(abandoned_runs()) == [thesis]
