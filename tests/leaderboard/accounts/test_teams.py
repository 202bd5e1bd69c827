import pytest

from leaderboard.models import Team
from tests.support.confirming import remove
from tests.support.site import Account


def invitation():
    return f"/teams/join/{Team.objects.get().invitation}/"


@pytest.fixture
def team(alice, bob):
    alice.pages.post("/account/team/", {"name": "lab"})
    bob.pages.post(invitation())


def test_members_share_runs_and_strangers_do_not(alice, bob, team, worker, endpoint):
    run, carol = alice.submit(), Account("carol", endpoint)
    assert [row["id"] for row in bob.api.get("/api/v1/submissions/").json()["results"]] == [run]
    assert [account.act(run, "pause").status_code for account in (carol, bob)] == [404, 200]
    bob.act(run, "resume")
    worker.drain()
    bob.act(run, "publish")
    assert (carol.read(run)["owner"], carol.read(run)["endpoint"]) == ("lab", None)


def test_joining_or_leaving_wipes_no_quota_and_no_attempt(alice, bob, worker, settings):
    settings.SCOUT_HIDDEN_RUNS_PER_MONTH = 3
    private = bob.submit(split="secret")
    worker.drain()
    alice.pages.post("/account/team/", {"name": "lab"})
    bob.pages.post(invitation())
    assert "2 of 3" in alice.pages.get("/account/").text
    assert alice.api.get(f"/api/v1/submissions/{private}/").status_code == 404
    runs = [account.submit(split="secret") for account in (alice, bob)]
    worker.drain(2)
    assert sorted(alice.read(run)["attempt"] for run in runs) == [2, 3]
    assert "Your team has used this month's 3 runs" in alice.try_submit(split="secret").json()["detail"]
    remove(bob, bob)
    assert ["1 of 3" in account.pages.get("/account/").text for account in (alice, bob)] == [True, True]


def test_a_removed_member_loses_the_teams_runs_and_the_way_back(alice, bob, team):
    run, old_link = alice.submit(), invitation()
    assert "Only the team" in remove(bob, alice)
    remove(alice, bob)
    assert "has been replaced" in bob.pages.post(old_link, follow=True).text
    assert bob.api.get(f"/api/v1/submissions/{run}/").status_code == 404


def test_a_leader_who_leaves_hands_over_and_an_unused_team_goes(alice, bob, team):
    remove(alice, alice)
    assert Team.objects.get().leader == bob.user
    remove(bob, bob)
    assert not Team.objects.exists()


@pytest.mark.parametrize(
    ("name", "cause"), [("BOB", "is taken"), ("anonymous", "is taken"), ("<b>", "letters"), ("", "letters")]
)
def test_a_team_cannot_pass_for_someone_else(alice, bob, name, cause):
    assert cause in alice.pages.post("/account/team/", {"name": name}, follow=True).text
    assert not Team.objects.exists()


def test_an_account_cannot_pass_for_a_team(team, client):
    fields = {"username": "Lab", "password1": "a long phrase 1", "password2": "a long phrase 1"}
    assert "This name is taken" in client.post("/accounts/signup/", fields).text
