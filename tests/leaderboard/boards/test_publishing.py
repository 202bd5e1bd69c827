import pytest
from django.test import Client

from leaderboard.models import Submission, Team, User
from tests.support.endpoint import failure


@pytest.fixture
def run(alice, worker):
    run = alice.submit()
    worker.drain()
    return run


def patch(account, run, **body):
    return account.api.patch(f"/api/v1/submissions/{run}/", body, content_type="application/json")


def rows(split="boxes"):
    return Client().get(f"/api/v1/splits/{split}/leaderboard/").json()["results"]


def statuses(client, run):
    paths = (f"/submissions/{run}/", f"/api/v1/submissions/{run}/")
    return {client.get(path).status_code for path in paths}


def test_the_owner_edits_the_details_and_bad_ones_change_nothing(alice, run):
    details = {
        "name": "New",
        "description": "Two\nlines",
        "paper_url": "https://example.org/p",
        "open_weights": True,
    }
    assert patch(alice, run, **details).json().items() >= details.items()
    for field, bad in [
        ("code_url", "javascript:alert(1)"),
        ("paper_url", "ftp://example.org/p"),
        ("name", ""),
        ("description", "x" * 2001),
        ("public", True),
    ]:
        response = patch(alice, run, **{"open_weights": False, field: bad})
        assert (response.status_code, list(response.json())) == (400, [field])
    assert patch(alice, run, code_url="").json().items() >= details.items()


def test_only_the_owner_and_teammates_can_act(alice, bob, run):
    def attempts():
        acts = [bob.act(run, act) for act in ("publish", "share", "withdraw")]
        acts += [patch(bob, run, name="Mine"), bob.api.delete(f"/api/v1/submissions/{run}/share/")]
        return {response.status_code for response in acts}

    assert attempts() == {404}
    alice.act(run, "publish")
    assert attempts() == {403}
    for act in ("describe", "publish", "share", "unshare", "withdraw"):
        assert bob.pages.post(f"/submissions/{run}/{act}/", {"name": "Mine"}).status_code == 404
    team = Team.objects.create(name="lab", invitation="x")
    User.objects.update(team=team)
    Submission.objects.update(team=team)
    assert attempts() == {200}


def test_an_anonymous_run_names_nobody_until_its_owner_says_so(alice, run):
    alice.act(run, "publish", anonymous=True)
    alice.api.generic("POST", f"/api/v1/submissions/{run}/publish/")  # With no body, the choice stands.
    for path in (f"/submissions/{run}/", f"/api/v1/submissions/{run}/", "/api/v1/splits/boxes/leaderboard/"):
        text = Client().get(path).text
        assert ("Anonymous" in text, "alice" in text) == (True, False)
    alice.act(run, "publish", anonymous=False)
    assert rows()[0]["owner"] == "alice"


def test_no_form_but_its_own_changes_whether_a_run_is_anonymous(alice, run):
    for anonymous in (True, False):
        alice.act(run, "share", anonymous=anonymous)
        for act in ("publish", "share", "describe", "withdraw"):
            alice.pages.post(f"/submissions/{run}/{act}/", {"name": "Run"})
            assert alice.read(run)["anonymous"] == anonymous
        page = alice.pages.get(f"/submissions/{run}/").text
        assert (page.count("-name/"), 'name="anonymous"' in page) == (1, False)
    assert patch(alice, run, anonymous=True).json()["anonymous"]


def test_a_private_link_works_until_it_is_revoked(alice, run):
    link, reviewer = alice.act(run, "share").json()["share_url"], Client()
    assert alice.act(run, "share").json()["share_url"] == link
    assert statuses(reviewer, run) == {404}
    assert reviewer.get(link).url == f"/submissions/{run}/"
    assert (statuses(reviewer, run), rows()) == ({200}, [])
    assert reviewer.get(f"/api/v1/submissions/{run}/").json()["share_url"] is None
    alice.api.delete(f"/api/v1/submissions/{run}/share/")
    assert alice.act(run, "share").json()["share_url"] != link
    assert (statuses(reviewer, run), reviewer.get(link).status_code) == ({404}, 404)


def test_a_private_link_to_a_paused_run_hides_the_endpoint_and_its_words(alice, worker, endpoint):
    endpoint.after_preflight(lambda request: failure(401, "ask gpu7.lab.internal"))
    run, reviewer = alice.submit(), Client()
    worker.drain()
    assert "gpu7" in alice.read(run)["reason"]
    reviewer.get(alice.act(run, "share").json()["share_url"])
    for path in (f"/submissions/{run}/", f"/submissions/{run}/progress/", f"/api/v1/submissions/{run}/"):
        text = reviewer.get(path).text
        assert ("paused" in text, "gpu7" in text, f":{endpoint.port}" in text) == (True, False, False)


def test_a_withdrawn_run_is_gone_for_readers_and_its_attempt_still_counts(alice, run, worker):
    reviewer = Client()
    alice.act(run, "publish", transcripts=True)
    reviewer.get(alice.act(run, "share").json()["share_url"])
    assert alice.act(run, "withdraw").json()["withdrawn_at"]
    assert (rows(), statuses(reviewer, run), alice.pages.get(f"/submissions/{run}/").status_code) == (
        [],
        {404},
        200,
    )
    later = alice.submit()
    worker.drain()
    assert alice.read(later)["attempt"] == 2
    back = alice.act(run, "publish").json()
    assert (back["withdrawn_at"], back["public_transcripts"], back["share_url"]) == (None, False, None)
    assert [row["id"] for row in rows()] == [run]


def test_transcripts_of_a_hidden_split_cannot_be_published(alice):
    run = alice.submit(split="secret")
    response = alice.act(run, "publish", transcripts=True)
    assert (response.status_code, alice.read(run)["public"]) == (409, False)
