import json

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmark.dialogue import Ending
from leaderboard.accounts.erasing import request_missed_erasure
from leaderboard.models import AuditEntry, Episode, Submission, Upload, User
from leaderboard.queue.sweeping import sweep
from leaderboard.runs.quota import attempts_of
from tests.support.confirming import remove
from tests.support.site import KEY, Account, Gate
from tests.support.waiting import join, wait_until

pytestmark = pytest.mark.database


def delete(account, **fields):
    return account.pages.post("/account/delete/", {"name": account.user.username, **fields})


def everything_stored():
    return json.dumps([list(model.objects.values()) for model in apps.get_models()], default=str)


def upload_copy(account, run, **fields):
    packed = b"".join(account.api.get(f"/api/v1/submissions/{run}/download/").streaming_content)
    form = {"split": "boxes", "name": "Copy", "file": SimpleUploadedFile("run.zip", packed), **fields}
    return Upload.objects.get(pk=account.api.post("/api/v1/submissions/", form).json()["id"])


def test_it_takes_the_name_and_the_password(alice):
    alice.user.set_password("a long phrase 1")
    alice.user.save()
    alice.pages.force_login(alice.user)
    assert "That is not your password" in delete(alice, password="wrong").text
    assert "This account is alice" in delete(alice, name="bob", password="a long phrase 1").text
    assert User.objects.get().is_active
    assert delete(alice, password="a long phrase 1").status_code == 302
    assert not User.objects.get().is_active


def test_the_person_and_their_private_runs_go_and_a_cited_row_stays(site, endpoint, worker, client):
    zelda = Account("zelda", endpoint)
    User.objects.update(email="z@example.org", confirmed_email="z@example.org", first_name="Zed", github_id=7)
    zelda.submit(name="Top secret", split="secret")
    worker.drain()
    zelda.submit(name="Top secret")
    worker.drain()
    cited = zelda.submit(name="Cited", public=True)
    worker.drain()
    link = zelda.act(cited, "share").json()["share_url"]
    (other_browser := type(client)()).force_login(zelda.user)
    before = client.get("/api/v1/splits/boxes/leaderboard/").json()["results"]
    page = zelda.pages.get("/account/delete/").text
    assert ("2 private runs" in page, "1 published run<" in page) == (True, True)

    delete(zelda)
    assert zelda.api.get("/api/v1/submissions/").status_code == 401
    assert client.get(link).status_code == 404
    worker.do_jobs()
    assert not Session.objects.exists()
    assert other_browser.get("/account/").status_code == 302
    assert [word for word in ("zelda", "z@example", "Zed", "Top secret") if word in everything_stored()] == []
    byline = f"Deleted account {zelda.user.pk}"
    assert client.get("/api/v1/splits/boxes/leaderboard/").json()["results"] == [
        before[0] | {"owner": byline}
    ]
    assert all(byline in client.get(path).text for path in ("/splits/boxes/", f"/submissions/{cited}/"))
    assert sorted(attempts_of(zelda.user, site["boxes"])) == [1, 2]


def test_a_run_in_play_stops_and_is_erased_once_its_worker_has_let_go(alice, endpoint, worker):
    endpoint.reply = gate = Gate(endpoint.reply, turn=0)
    alice.submit(concurrency=1)
    playing = worker.start()
    wait_until(lambda: gate.waiting)
    delete(alice)
    worker.do_jobs()
    assert list(Submission.objects.values_list("status", "sealed_secrets")) == [("cancelled", "")]
    gate.open()
    join(playing)
    request_missed_erasure()
    worker.do_jobs()
    assert (Submission.objects.count(), len(endpoint.requests)) == (0, 1)


@pytest.mark.slow
def test_a_team_keeps_its_runs_and_resumes_them_with_its_own_key(alice, bob, endpoint, worker):
    alice.pages.post("/account/team/", {"name": "lab"})
    bob.pages.post(f"/teams/join/{User.objects.get(username='alice').team.invitation}/")
    run = alice.submit()
    delete(alice)
    request_missed_erasure()
    worker.drain()
    assert (bob.read(run)["status"], endpoint.requests) == ("paused", [])
    assert "no longer stored" in bob.act(run, "resume").text
    assert (
        bob.act(run, "resume", api_key="sk-test-bobs-own-key-000", base_url=endpoint.url).status_code == 200
    )
    request_missed_erasure()
    worker.drain()
    assert bob.read(run)["status"] == "done"
    assert not any(KEY in str(request.headers) for request in endpoint.requests)

    remove(bob, bob)
    request_missed_erasure()
    worker.do_jobs()
    assert not Submission.objects.exists()


def test_a_teams_last_member_leaves_no_key_in_a_run_that_they_took_over(alice, bob, endpoint, worker):
    alice.pages.post("/account/team/", {"name": "lab"})
    bob.pages.post(f"/teams/join/{User.objects.get(username='alice').team.invitation}/")
    run = alice.submit()
    delete(alice)
    assert (
        bob.act(run, "resume", api_key="sk-test-bobs-own-key-000", base_url=endpoint.url).status_code == 200
    )
    delete(bob)
    assert list(Submission.objects.values_list("status", "sealed_secrets")) == [("cancelled", "")]
    worker.do_jobs()
    assert not Submission.objects.exists()


def test_a_cited_row_stays_though_staff_were_retrying_it(alice, staff, worker, client):
    run = alice.submit(public=True)
    worker.drain()
    Episode.objects.scored().update(ending=Ending.ENDPOINT_FAILED)
    assert staff.post(f"staff/submissions/{run}/retry/", {"reason": "An outage."}).status_code == 200
    delete(alice)
    worker.do_jobs()
    sweep()
    worker.do_jobs()
    assert [row["id"] for row in client.get("/api/v1/splits/boxes/leaderboard/").json()["results"]] == [run]


@pytest.mark.slow
def test_uploaded_files_go_unless_a_run_that_stays_has_them(alice, bob, worker, split_store):
    run = alice.submit(public=True)
    worker.drain()
    alice.act(run, "publish", transcripts=True)
    private, published, bobs = (
        upload_copy(alice, run),
        upload_copy(bob, run, public=True),
        upload_copy(bob, run),
    )
    worker.do_jobs()
    for account in (alice, bob):
        delete(account)
    worker.do_jobs()
    assert list(Upload.objects.all()) == [published]
    assert bobs.file_digests == published.file_digests
    assert all(map(split_store.blobs.has, published.file_digests.values()))
    assert not any(map(split_store.blobs.has, private.file_digests.values()))


def test_a_submission_that_was_on_its_way_is_refused(alice, endpoint, site, monkeypatch):
    from leaderboard.runs import submitting

    monkeypatch.setattr(submitting, "check_cap", lambda *given, **more: delete(alice))
    assert (alice.try_submit().status_code, Submission.objects.count()) == (403, 0)


def test_staff_delete_others_but_not_staff_and_the_last_superuser_stays(alice, staff, endpoint):
    root = Account("root", endpoint, staff=True)
    assert "only superuser" in delete(root).text
    assert "Only a superuser" in staff.post("staff/accounts/root/delete/", {"reason": "A coup."}).text
    form = {"action": "delete", "_selected_action": alice.user.pk, "confirmed": "", "reason": "She asked."}
    assert (
        "That is not this account" in staff.pages.post("/admin/leaderboard/user/", form | {"name": "x"}).text
    )
    page = staff.pages.post("/admin/leaderboard/user/", form | {"name": "alice"}, follow=True)
    assert (page.request["PATH_INFO"], "Deleted account" in page.text) == ("/admin/leaderboard/user/", False)
    assert list(AuditEntry.objects.values_list("actor_name", "act", "subject_name")) == [
        ("sam", "delete account", "alice")
    ]


def test_nothing_brings_a_deleted_account_back(alice, staff):
    from leaderboard.accounts.tokens import ensure_account
    from leaderboard.moderation.moderating import lift_ban
    from scenes.base.errors import InputError

    delete(alice)
    with pytest.raises(InputError, match="deleted"):
        lift_ban(actor=staff.user, user=alice.user, reason="By mistake.")
    with pytest.raises(InputError, match="cannot name an account"):
        ensure_account(name=alice.user.username, staff=False)


def test_a_change_of_password_does_not_undo_a_deletion_that_overtakes_it(alice, staff, monkeypatch):
    def delete_first(user, password):
        staff.post("staff/accounts/alice/delete/", {"reason": "Spam."})
        user.password = "a hash"

    monkeypatch.setattr(User, "set_password", delete_first)
    alice.pages.post(
        "/account/password/", dict.fromkeys(["new_password1", "new_password2"], "three red sofas")
    )
    alice.user.refresh_from_db()
    assert (alice.user.is_active, alice.user.has_usable_password()) == (False, False)
