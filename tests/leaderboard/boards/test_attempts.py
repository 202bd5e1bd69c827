"""On a dealt split, a row gives the mean of its owner's finished attempts with that model."""

import pytest

from leaderboard.models import Submission, Team, User
from tests.support.dealing import play_all
from tests.support.endpoint import FINISH, SUBMIT
from tests.support.wire import Say

pytestmark = pytest.mark.database


@pytest.fixture
def attempt(fresh, worker, endpoint, settings):
    """Plays a run that scores 0.4 if it is lucky, and otherwise 0."""
    settings.SCOUT_HIDDEN_RUNS_PER_MONTH = 10

    def play(account, *, lucky=False, split="fresh", **fields):
        endpoint.requests.clear()
        endpoint.after_preflight(lambda request: Say([SUBMIT, FINISH] if lucky else [FINISH]))
        run = account.submit(split=split, **fields)
        play_all(worker)
        return run

    return play


def means(client, split="fresh"):
    rows = client.get(f"/api/v1/splits/{split}/leaderboard/").json()["results"]
    return {
        r["id"]: (r["finished_attempts"], r["mean_of_attempts"] and round(r["mean_of_attempts"], 6))
        for r in rows
    }


def test_private_attempts_count_and_other_models_and_owners_do_not(attempt, alice, bob, client):
    attempt(alice, endpoint={"model": "MOCK"})
    attempt(alice, endpoint={"model": "other"})
    hers, his = attempt(alice, lucky=True, public=True), attempt(bob, public=True)
    assert means(client) == {hers: (2, 0.2), his: (1, 0)}
    assert client.get("/splits/fresh/").text.count("attempts 20.00%") == 1
    assert "attempts 20.00%" not in client.get("/splits/fresh/?pooling=micro").text
    assert "Mean of 2 finished attempts 20.00%" in client.get(f"/submissions/{hers}/").text
    assert b",2,0.2" in client.get("/splits/fresh/leaderboard.csv").getvalue()

    User.objects.update(team=(team := Team.objects.create(name="lab", invitation="x")))
    Submission.objects.filter(pk__in=[hers, his]).update(team=team)
    assert means(client)[hers] == (3, round(0.4 / 3, 6))


def test_no_mean_links_an_anonymous_run_to_its_owner(attempt, alice, client):
    unnamed, named = attempt(alice), attempt(alice, lucky=True, public=True)
    Submission.objects.filter(pk=unnamed).update(anonymous=True)
    assert means(client) == {named: (2, 0.2)}  # While it is private, calling it anonymous hides nothing.
    alice.act(unnamed, "publish")
    assert means(client) == {named: (1, 0.4), unnamed: (None, None)}


def test_a_fixed_split_keeps_private_scores_private(attempt, alice, client):
    attempt(alice, split="secret")
    run = attempt(alice, split="secret", lucky=True, public=True)
    assert means(client, "secret") == {run: (None, None)}
