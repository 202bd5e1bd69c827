"""These walk the lists of routes and acts, so that a new one cannot be left open."""

import re

import pytest
from django.contrib import admin
from django.urls import reverse

from leaderboard.audit import record
from leaderboard.models import AuditEntry, Job, Report, Submission, Team, User
from leaderboard.rescoring.previews import start_preview
from tests.support.site import Account
from tests.support.staff import SOFA, add_scored

ACCOUNTS = "/admin/leaderboard/user/"


@pytest.fixture
def rows(site, alice):
    """One row of each kind that staff act on."""
    run = add_scored(site["boxes"], "Alice's secret run", SOFA, owner=alice.user, public=False)
    Report.objects.create(submission=run, text="Odd.")
    start_preview(actor=None, split=site["boxes"], scorer="interchangeable")
    record(actor=None, act="note", subject=run)
    return run


def admin_pages():
    for model, page in admin.site._registry.items():
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        row = model.objects.order_by("pk").last()
        yield page, row, reverse(f"{name}_changelist"), row and reverse(f"{name}_change", args=[row.pk])


def test_only_staff_reach_the_admin_site(client, rows, alice, bob, staff):
    entries = AuditEntry.objects.count()
    for page, row, listing, detail in admin_pages():
        for route in filter(None, [listing, detail]):
            assert staff.pages.get(route).status_code == 200, route
            for outsider in (client, alice.pages, bob.pages, staff.api):
                assert outsider.get(route).url.startswith("/admin/login/")
        for act in getattr(page, "acts", ()):
            form = {"action": act.name, "_selected_action": row.pk}
            assert act.label in staff.pages.post(listing, form).text
            for outsider in (client, alice.pages, bob.pages):
                response = outsider.post(listing, form | {"confirmed": "", "reason": "Because."})
                assert response.url.startswith("/admin/login/")
    assert AuditEntry.objects.count() == entries


def test_only_staff_reach_the_staff_api(client, rows, alice, bob, staff):
    ids = {
        "scorings": rows.split.scorings.last().pk,
        "submissions": rows.pk,
        "accounts": "alice",
        "reports": Report.objects.get().pk,
        "audit": AuditEntry.objects.first().pk,
    }
    paths = client.get("/api/v1/schema/").json()["paths"]
    routes = [(path, method) for path in paths if "/staff/" in path for method in paths[path]]
    assert len(routes) > 20
    entries = AuditEntry.objects.count()
    for path, method in routes:
        route = re.sub(r"{\w+}", str(ids.get(path.split("/")[4])), path)
        codes = [
            reader.generic(method, route, '{"reason": "Because."}', "application/json").status_code
            for reader in (client, staff.pages, alice.api, bob.api)
        ]
        assert codes == [401, 401, 403, 403], route
        assert method != "get" or staff.api.get(route).status_code == 200, route
    assert AuditEntry.objects.count() == entries


def test_staff_cannot_raise_their_own_rights(staff, endpoint):
    from django.contrib.auth.models import Permission

    root = Account("root", endpoint, staff=True).user
    staff.user.user_permissions.set(Permission.objects.all())
    password = dict.fromkeys(["password1", "password2"], "three red sofas") | {"usable_password": "true"}
    attempts = {
        f"{staff.user.pk}/change/": {"username": "sam", "is_staff": "on", "is_superuser": "on"},
        f"{root.pk}/change/": {"username": "root", "email": "sam@example.org"},
        f"{root.pk}/password/": password,
        f"{root.pk}/delete/": {"post": "yes"},
        "add/": {"username": "mole", **password},
    }
    assert {staff.pages.post(ACCOUNTS + route, form).status_code for route, form in attempts.items()} == {403}
    assert staff.pages.get("/admin/auth/group/").status_code == 404
    assert staff.post("staff/accounts/root/ban/", {"reason": "A coup."}).status_code == 409
    assert list(User.objects.filter(is_superuser=True, is_active=True)) == [root]


def test_staff_do_no_favours_for_themselves_or_their_team(rows, staff):
    User.objects.update(team=(team := Team.objects.create(name="lab", invitation="x")))
    Submission.objects.update(team=team)
    grant = {"split": "secret", "runs": 9}
    favours = {
        "accounts/sam/grant": grant,
        "accounts/alice/grant": grant,
        f"submissions/{rows.pk}/moderate": {"verdict": "verified"},
        f"submissions/{rows.pk}/leave-out": {"task": "box_room_0"},
        f"submissions/{rows.pk}/retry": {},
    }
    for route, fields in favours.items():
        assert "Ask a colleague" in staff.post(f"staff/{route}/", {"reason": "Mine.", **fields}).text


def test_a_superusers_changes_to_accounts_are_logged_without_passwords(site, endpoint):
    root = Account("root", endpoint, staff=True).pages
    password = dict.fromkeys(["password1", "password2"], "three red sofas") | {"usable_password": "true"}
    root.post(f"{ACCOUNTS}add/", {"username": "ada", **password})
    ada = f"{ACCOUNTS}{User.objects.get(username='ada').pk}/"
    root.post(f"{ada}change/", {"username": "ada", "is_staff": "on"})
    assert User.objects.filter(username="ada", is_staff=True, is_active=True).exists()
    root.post(f"{ada}password/", password)
    root.post(f"{ada}change/", {"username": "ada", "is_staff": "on", "email": "ada@example.org"})
    assert list(
        AuditEntry.objects.order_by("id").values_list("actor_name", "act", "subject_name", "details")
    ) == [
        ("root", "add account", "ada", {}),
        ("root", "edit account", "ada", {"is_staff": [False, True]}),
        ("root", "set password", "ada", {}),
        ("root", "edit account", "ada", {"email": "changed"}),
    ]


def test_no_filter_spells_out_a_secret(rows, staff):
    for query in (
        "sealed_secrets__startswith=g",
        "share_token__startswith=a",
        "owner__password__startswith=p",
    ):
        assert staff.pages.get(f"/admin/leaderboard/submission/?{query}").status_code == 400


def test_an_act_on_several_rows_does_what_it_can_and_names_the_rest(rows, staff, alice):
    unfinished = alice.submit(name="Unfinished")
    form = {"action": "verified", "_selected_action": [rows.pk, unfinished], "confirmed": ""}
    assert "This field is required" in staff.pages.post("/admin/leaderboard/submission/", form).text
    page = staff.pages.post("/admin/leaderboard/submission/", form | {"reason": "Rerun."}, follow=True).text
    assert "Unfinished: This run is queued, so it has no score to verify." in page
    assert Submission.objects.get(moderation="verified") == rows


def test_a_failed_job_can_be_tried_again(rows, staff, worker):
    Job.objects.update(failed=True)
    job = Job.objects.get(kind="preview")
    staff.pages.post(
        "/admin/leaderboard/job/", {"action": "retry", "_selected_action": job.pk, "confirmed": ""}
    )
    worker.do_jobs()
    assert rows.split.scorings.get(scorer="interchangeable").stage == "ready"
