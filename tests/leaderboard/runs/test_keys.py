"""Whose key a run holds, where it may go, and who may act on the run."""

from uuid import uuid4

import pytest

from leaderboard.models import Submission, Team, User
from leaderboard.runs import owner_acts
from tests.support.confirming import remove
from tests.support.endpoint import MockEndpoint
from tests.support.site import KEY, Account
from tests.support.walking import routes

BOBS_KEY = "sk-test-bobs-own-key-000"
PRICES = {"prices": {"input": 1, "output": 1}}


@pytest.fixture(autouse=True)
def _team(alice, bob):
    User.objects.update(team=Team.objects.create(name="lab", invitation="x", leader=alice.user))


def paused(account, **fields):
    run = account.submit(**fields)
    account.act(run, "pause")
    return run


def stored(run):
    return Submission.objects.get(pk=run).endpoint(with_secrets=True)


def take_over(account, run, key=BOBS_KEY, **more):
    address = Submission.objects.get(pk=run).base_url
    return account.act(run, "resume", base_url=address, api_key=key, **more)


def poll(account, run):
    return account.act(run, "relay", relay=str(uuid4()), holding=[])


def test_a_teammates_server_on_another_port_never_receives_the_key(alice, bob, worker):
    run = paused(alice)
    with MockEndpoint() as bobs:
        assert bob.act(run, "resume", base_url=bobs.url).status_code == 400
        assert bob.act(run, "resume", base_url=bobs.url, headers={}).status_code == 200
        worker.drain()
        assert bobs.requests
        assert not any(KEY in str(request.headers) for request in bobs.requests)


@pytest.mark.parametrize("secret", [{}, {"api_key": "", "headers": {"X-Key": KEY}}])
def test_any_change_of_address_needs_the_key_again(alice, bob, endpoint, secret):
    run = paused(alice, endpoint=secret)
    for url in (f"{endpoint.url}/other", f"{endpoint.url}?to=me", endpoint.url.replace("http", "https")):
        assert "another address" in alice.act(run, "resume", base_url=url).text
        assert "another address" in bob.pages.post(f"/submissions/{run}/resume/", {"base_url": url}).text
    assert bob.act(run, "resume", base_url=endpoint.url).status_code == 200
    assert KEY in stored(run).secrets


def test_a_key_is_not_sent_to_an_address_that_a_teammate_chose(alice, bob, endpoint):
    run = paused(alice)
    bob.act(run, "resume", base_url=f"{endpoint.url}/bobs", api_key="")
    for meanwhile in (lambda: alice.act(run, "resume"), lambda: remove(bob, bob)):
        meanwhile()
        alice.act(run, "pause")
        assert f"would go to {endpoint.url}/bobs" in alice.act(run, "resume", api_key=KEY).text
    assert alice.act(run, "resume", api_key=KEY, base_url=endpoint.url).status_code == 200


@pytest.mark.parametrize("given", [{"api_key": BOBS_KEY}, {"headers": {"X-Forward-To": BOBS_KEY}}])
def test_the_secrets_of_two_accounts_are_never_mixed(alice, bob, endpoint, given):
    run = paused(alice, endpoint={"headers": {"X-Gate": "gate"}, "base_url": f"{endpoint.url}?key=query"})
    bob.act(run, "resume", base_url=endpoint.url, **given)
    assert set(stored(run).secrets) == {BOBS_KEY}


def test_only_a_keys_owner_raises_the_cap_on_it(alice, bob):
    run = paused(alice, max_cost_usd=20, endpoint=PRICES)
    for cap in (21, None):
        assert "Only alice can raise" in bob.act(run, "resume", max_cost_usd=cap).text
    for account, cap in [(bob, 19), (alice, 30)]:
        assert account.act(run, "resume", max_cost_usd=cap).status_code == 200
        account.act(run, "pause")
    assert take_over(bob, run, max_cost_usd=None).status_code == 200


def test_a_teammate_cannot_raise_the_cap_on_anothers_relay(alice, bob, endpoint):
    run = paused(alice, max_cost_usd=20, relay=True, endpoint=PRICES | {"api_key": ""})
    for body in ({}, {"api_key": ""}, {"base_url": f"{endpoint.url}/other"}):
        assert bob.act(run, "resume", max_cost_usd=None, **body).status_code == 403


GOINGS = {
    "leaves": lambda alice, bob, staff: remove(bob, bob),
    "is removed": lambda alice, bob, staff: remove(alice, bob),
    "deletes the account": lambda alice, bob, staff: bob.pages.post("/account/delete/", {"name": "bob"}),
    "is deleted": lambda alice, bob, staff: staff.post("staff/accounts/bob/delete/", {"reason": "Asked."}),
    "is banned": lambda alice, bob, staff: staff.post("staff/accounts/bob/ban/", {"reason": "Spam."}),
}


@pytest.mark.parametrize("how", GOINGS)
def test_a_key_goes_with_its_owner_and_other_keys_stay(alice, bob, staff, how):
    taken_over, alices, bobs = paused(alice), paused(alice), bob.submit()
    assert take_over(bob, taken_over).status_code == 200
    bob.act(alices, "resume")
    GOINGS[how](alice, bob, staff)
    gone = Submission.objects.filter(pk__in=[taken_over, bobs])
    assert list(gone.values_list("status", "sealed_secrets")) == [("paused", "")] * 2
    assert (alice.read(alices)["status"], stored(alices).api_key) == ("queued", KEY)
    assert take_over(alice, taken_over, KEY).status_code == 200


def test_leaving_keeps_the_key_of_a_run_from_before_the_team(bob):
    run = bob.submit()
    Submission.objects.update(team=None)
    remove(bob, bob)
    assert (bob.read(run)["status"], stored(run).api_key) == ("queued", KEY)


def test_a_former_member_and_the_team_do_not_spend_each_others_keys(alice, bob):
    run = bob.submit()
    remove(bob, bob)
    for giver, other in ((alice, bob), (bob, alice)):
        assert take_over(giver, run).status_code == 200
        other.act(run, "pause")
        assert "outside your team" in other.act(run, "resume").text


def test_a_resume_on_its_way_does_not_bring_an_erased_key_back(alice, bob, monkeypatch):
    run = paused(bob)
    monkeypatch.setattr(owner_acts, "check_endpoint", lambda *given, **more: remove(bob, bob))
    assert "no longer stored" in alice.act(run, "resume").text
    assert Submission.objects.get().sealed_secrets == ""


def test_an_account_without_approval_is_sent_no_hidden_task(alice, bob, endpoint):
    run = paused(alice, split="secret")
    relayed = alice.submit(split="secret", relay=True, endpoint={"api_key": ""})
    User.objects.update(approved=False)
    own = {"base_url": f"{endpoint.url}/mine", "api_key": BOBS_KEY}
    assert [bob.act(run, "resume", **own).status_code, poll(bob, relayed).status_code] == [403, 403]
    assert "hidden split needs" in bob.pages.post(f"/submissions/{run}/resume/", own).text
    assert alice.act(run, "resume").status_code == 403
    assert poll(alice, relayed).status_code == 200  # It was under way.
    assert (bob.read(run)["status"], bob.act(run, "cancel").status_code) == ("paused", 200)


def test_no_route_lets_a_reader_change_a_run(alice, staff, endpoint):
    run = paused(alice, relay=True, endpoint={"api_key": ""})
    link, carol = alice.act(run, "share").json()["share_url"], Account("carol", endpoint)
    carol.pages.get(link)
    before, tried = Submission.objects.values().get(), set()
    answer = {
        "body": "{}",
        "status": 200,
        "trouble": None,
        "seconds": 1,
        "request_id": "",
        "retry_after_s": 0,
    }
    bodies = [{}, {"name": "Mine"}, {"relay": str(uuid4()), "holding": []}, answer]
    for template, names in routes():
        if not template.startswith(("/submissions/%", "/api/v1/submissions/%")) or "report" in template:
            continue
        url = template % (dict.fromkeys(names, 1) | dict.fromkeys(["pk", "request_id", "episode_id"], run))
        for reader in (carol, staff):
            if url.startswith("/api/"):
                for send in (reader.api.post, reader.api.patch, reader.api.delete):
                    tried |= {send(url, body, "application/json").status_code for body in bodies}
            else:
                reader.pages.post(url, {"name": "Mine"})
    assert (Submission.objects.values().get(), min(tried), 403 in tried) == (before, 400, True)
