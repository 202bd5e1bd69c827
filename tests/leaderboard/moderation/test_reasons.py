"""Every field for staff's words says who will read them, and those are the people who can."""

from datetime import timedelta

import pytest
from django import forms
from django.contrib import admin
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from leaderboard.base.storage import split_store
from leaderboard.models import Episode, Job, Report, Split, Submission, Task, Team, User
from leaderboard.moderation.reasons import Audience
from leaderboard.rescoring import previews, switching
from tests.support.dealing import add_dealt, indexed
from tests.support.staff import SOFA, add_scored

WORDS = "Seventeen purple llamas"
READERS = {
    Audience.STAFF: set(),
    Audience.OWNER: {"mail"},
    Audience.TEAM: {"mail", "team"},
    Audience.REPORTER: {"reporter"},
    Audience.PUBLIC: {"anyone"},
}
ACTS = [
    (model, act, name)
    for model, page in admin.site._registry.items()
    for act in page.acts
    for name, field in act.form.base_fields.items()
    if isinstance(field.widget, forms.Textarea)
]


def ready_preview(split, scorer):
    split.refresh_from_db()
    preview = previews.start_preview(actor=None, split=split, scorer=scorer, in_background=False)
    previews.complete(preview)
    return preview


@pytest.fixture
def run(site, alice, bob, settings):
    settings.SCOUT_SENDS_MAIL = True
    team = Team.objects.create(name="lab", invitation="x")
    User.objects.update(team=team, email="lab@example.org")
    run = add_scored(site["boxes"], "run", SOFA, owner=alice.user, team=team)
    Episode.objects.update(ending="endpoint_failed")
    Report.objects.create(submission=run, text="Odd.")
    preview = ready_preview(site["boxes"], "interchangeable")
    switching.make_switch(switching.plan_apply(actor=None, scoring=preview, reason="Earlier."))
    ready_preview(site["boxes"], "official")
    return run


def subject_for(model, act, run):
    if act.name == "lift_ban":
        User.objects.filter(pk=run.owner_id).update(is_active=False)
    if act.name == "publish_tasks":
        Split.objects.filter(hidden=True).update(retired_at=timezone.now())
    if act.name == "next_season":
        return indexed(add_dealt(split_store(), "driving", slug="reasoned"))
    if act.name == "leave_out":
        Split.objects.filter(pk=run.split_id).update(generator_version=1)
        Episode.objects.filter(task__name="box_room_0").update(
            task=Task.objects.create(name="lost", digest="0" * 64)
        )
        run.standings.all().delete()
    if act.name in ("resend", "pause", "resume"):
        status, cause = ("paused", "outage") if act.name == "resume" else ("running", "")
        Submission.objects.update(status=status, cause=cause, quiet_since=timezone.now() - timedelta(hours=1))
        Episode.objects.update(state="running")
    if act.name == "lift_verdict":
        Submission.objects.update(moderation="hidden")
    rows = {User: User.objects.filter(pk=run.owner_id), Split: Split.objects.filter(hidden=True)}
    return next(row for row in rows.get(model, model.objects.all()) if act.applies(row))


@pytest.mark.parametrize(("model", "act", "field"), ACTS, ids=[act.name for _, act, _ in ACTS])
def test_the_admin_site_says_truly_who_will_read_a_reason(
    run, staff, bob, worker, mailoutbox, model, act, field
):
    listing = reverse(f"admin:leaderboard_{model._meta.model_name}_changelist")
    form = {"action": act.name, "_selected_action": subject_for(model, act, run).pk}
    said = staff.pages.post(listing, form).context["form"].fields[field].help_text
    others = {"confirmed": "", "name": "alice", "split": run.split_id, "runs": 1, "task": "lost"}
    staff.pages.post(listing, form | others | {field: WORDS}).close()
    Job.objects.filter(kind="deal").delete()  # It takes long, and is not given the reason.
    worker.do_jobs()
    assert WORDS in staff.api.get("/api/v1/staff/audit/").text

    pages = [f"/submissions/{run.pk}/", "/splits/", "/account/", "/"]
    pages += [f"/splits/{slug}/{tail}" for slug in ("boxes", "secret") for tail in ("", "scorings/")]
    api = [f"/api/v1{path}" for path in (*pages, "/splits/boxes/leaderboard/")]
    texts = {
        "anyone": [Client().get(path).text for path in pages + api],
        "team": [bob.pages.get(path).text for path in pages] + [bob.api.get(path).text for path in api],
        "reporter": [Client().get(report.get_absolute_url()).text for report in Report.objects.all()],
        "mail": [message.body for message in mailoutbox],
    }
    readers = {who for who, seen in texts.items() if any(WORDS in text for text in seen)}
    assert ({"anyone"} if "anyone" in readers else readers) == READERS[said]


def test_the_staff_api_says_what_the_admin_site_says(client, db):
    schema = client.get("/api/v1/schema/").json()
    said = {}
    for path, methods in schema["paths"].items():
        if "/staff/" in path and (body := methods.get("post", {}).get("requestBody")):
            shape = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            fields = schema["components"]["schemas"][shape]["properties"]
            for name in {"reason", "answer"} & {*fields}:
                said[path.split("/")[-2]] = fields[name]["description"]
    in_admin = {act.name: act.form.base_fields[field].help_text for _, act, field in ACTS}
    verdicts = said.pop("moderate")
    for verdict in ("verified", "disqualified", "hidden", ""):
        assert f'"{verdict}": {in_admin[verdict or "lift_verdict"]}' in verdicts
    renamed = {"evidence": "export", "refuse-approval": "refuse"}
    assert said == {route: in_admin[renamed.get(route, route.replace("-", "_"))] for route in said}
    assert len(said) >= 11
