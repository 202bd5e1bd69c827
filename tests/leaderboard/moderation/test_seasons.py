"""Seasons of a hidden split, and the host's reference runs."""

import itertools

import pytest

from leaderboard.models import AuditEntry, Split, Submission
from leaderboard.splits.indexing import index_split
from tests.support.endpoint import PLAN, failure, follow
from tests.support.rooms import add_box_split
from tests.support.site import KEY, Account

NAMES = (f"season{number}x" for number in itertools.count())  # The store outlives each test.


@pytest.fixture
def host(scout, site, monkeypatch):
    """Commands run beside the site that the test has set up."""
    for module in ("seasons", "reference"):
        monkeypatch.setattr(f"scout_site.cli.{module}.set_up_site", lambda: None)
    monkeypatch.setattr("scout_site.cli.seasons.unwind_on_sigterm", lambda: None)
    return scout


def test_a_retired_split_keeps_its_board_lets_runs_finish_and_takes_no_more(host, alice, worker, client):
    run = alice.submit(split="secret", public=True)
    host("season", "retire", "secret", "--reason", "Worn out")
    refusal = alice.try_submit(split="secret")
    assert (refusal.status_code, "is retired" in refusal.text) == (409, True)
    worker.drain()
    assert [row["id"] for row in client.get("/api/v1/splits/secret/leaderboard/").json()["results"]] == [run]
    assert client.get("/api/v1/splits/secret/manifest/").status_code == 403
    assert list(AuditEntry.objects.values_list("act", "reason")) == [("retire split", "Worn out")]


def test_tasks_are_published_only_when_no_run_could_still_use_them(host, alice, client):
    run = alice.submit(split="secret")
    assert "Retire secret before" in host("season", "publish", "secret", status=1).stderr
    host("season", "retire", "secret")
    assert "under way (1)" in host("season", "publish", "secret", status=1).stderr
    Submission.objects.filter(pk=run).update(status="failed", cause="ours")
    host("season", "publish", "secret")
    assert "hidden_room_0" in client.get("/api/v1/splits/secret/manifest/").json()["tasks"]
    assert not Submission.objects.get().rankable  # It could be resumed, now with the answers in hand.


def test_the_next_season_has_new_hidden_rooms_and_baselines_and_is_made_once(host, split_store):
    old = index_split(add_box_split(split_store, next(NAMES), count=1, hidden=True))
    for _ in range(2):
        assert f"{old}-2 is open, with 1 tasks" in host("season", "next", old).stdout
    new = Split.objects.get(slug=f"{old}-2")
    assert (new.hidden, new.retired_at, bool(Split.objects.get(pk=old.pk).retired_at)) == (True, None, True)
    assert len(new.tasks.get().load(new.track).targets) >= 35
    assert new.submissions.count() == len(new.track.baselines)
    assert sorted(AuditEntry.objects.values_list("act", flat=True)) == ["retire split", "start season"]
    assert "never hidden" in host("season", "next", "boxes", status=1).stderr


def test_a_reference_model_runs_on_several_splits_outside_quotas(host, endpoint, worker, settings, alice):
    settings.SCOUT_HIDDEN_RUNS_PER_MONTH = settings.SCOUT_PUBLIC_RUNS_PER_MONTH = 0
    admin = Account("admin", endpoint, staff=True)
    model = ["--api", "chat", "--base-url", endpoint.url, "--model", "m", "--max-pictures", 3]

    def start(*splits, owner="admin", **options):
        where = [word for slug in splits for word in ("--split", slug)]
        return host("reference", *where, "--owner", owner, *model, VLM_API_KEY=KEY, **options)

    assert "no split named 'oficial'" in start("secret", "oficial", status=1).stderr
    assert "no staff account" in start("secret", owner="alice", status=1).stderr
    runs = start("secret", "boxes").stdout.split()
    assert (start("secret", "boxes").stdout.split(), Submission.objects.count()) == (runs, 2)
    endpoint.reply = lambda r: failure(401, "Expired") if r.seen.turn == 2 else follow(PLAN)(r)
    worker.drain()
    endpoint.reply = follow(PLAN)
    assert [admin.act(run, "resume").status_code for run in runs] == [200, 200]
    worker.drain()
    assert [(alice.read(run)["split"], alice.read(run)["status"]) for run in runs] == [
        ("secret", "done"),
        ("boxes", "done"),
    ]


def test_only_staff_change_seasons_in_the_admin_site(alice, endpoint, worker, split_store):
    admin = Account("admin", endpoint, staff=True)
    old = index_split(add_box_split(split_store, next(NAMES), count=1, hidden=True))
    for account, hidden in ((alice, [True]), (admin, [False, True])):
        for act in ("next_season", "publish_tasks"):
            form = {"action": act, "_selected_action": old.pk, "confirmed": "1", "reason": "Worn out"}
            account.pages.post("/admin/leaderboard/split/", form)
            worker.do_jobs()
        seasons = Split.objects.filter(slug__startswith=old.slug).order_by("id")
        assert [split.hidden for split in seasons] == hidden
