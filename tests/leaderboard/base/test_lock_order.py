"""Acts that touch the same rows, sent at once. Only PostgreSQL can deadlock: SQLite has one lock."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from leaderboard.accounts.teams import remove_member
from leaderboard.base.errors import ConflictError
from leaderboard.models import Listing, Scoring, Team, User
from leaderboard.rescoring import previews, switching
from tests.support.staff import SOFA, add_scored

pytestmark = pytest.mark.database

PAIRS = 10


def at_once(*requests):
    start = threading.Barrier(len(requests))

    def send(request):
        try:
            connection.ensure_connection()
            start.wait()
            return request()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(requests)) as threads:
        return list(threads.map(send, requests))


def ready_preview(split):
    split.refresh_from_db()
    other = next(name for name in split.track.scorers if name != split.current_scoring.scorer)
    preview = previews.start_preview(actor=None, split=split, scorer=other, in_background=False)
    previews.complete(preview)
    return preview


@pytest.mark.parametrize("ending", ["discard", "switch"])
def test_publishing_while_a_preview_is_deleted(site, alice, ending):
    run = add_scored(site["boxes"], "run", SOFA, owner=alice.user)
    for _ in range(PAIRS):
        doomed = ready_preview(site["boxes"])
        rival = previews.start_preview(actor=None, split=site["boxes"], replayed=[run.pk])
        previews.complete(rival)
        switch = switching.plan_apply(actor=None, scoring=rival, reason="Mended.")
        endings = {
            "discard": lambda doomed=doomed: previews.discard_preview(actor=None, scoring=doomed),
            "switch": lambda switch=switch: switching.make_switch(switch),
        }
        published, _ = at_once(lambda: alice.act(run.pk, "publish"), endings[ending])
        assert (published.status_code, Scoring.objects.filter(pk=doomed.pk).exists()) == (200, False)
        assert set(Listing.objects.values_list("standing", flat=True)) == {s.pk for s in run.standings.all()}


def test_a_member_leaves_while_the_leader_removes_them(alice, bob):
    def remove_as(account):
        try:
            return remove_member(user=User.objects.get(pk=account.user.pk), member_id=bob.user.pk) or "done"
        except ConflictError:
            return "too late"

    team = Team.objects.create(name="lab", invitation="x", leader=alice.user)
    for _ in range(PAIRS):
        User.objects.update(team=team)
        assert sorted(at_once(lambda: remove_as(alice), lambda: remove_as(bob))) == ["done", "too late"]
