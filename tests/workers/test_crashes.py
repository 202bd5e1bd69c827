"""Work that keeps killing its worker is set aside, and what was merely beside it goes on."""

import pytest

from leaderboard.background import jobs
from leaderboard.models import Episode, Job, Submission
from leaderboard.queue.crashes import MAX_ISOLATIONS
from tests.support.endpoint import PLAN, PLAN_SCORES, follow
from tests.support.queueing import lose_leases, skip_preflights
from tests.support.site import KEY
from workers.isolation import FIRST_ISOLATION_S, Isolation
from workers.job_kinds import JobKind
from workers.job_slots import JobSlots
from workers.slots import Slots

pytestmark = pytest.mark.database


class Life:
    """One worker from its start to its death. It claims as a real one does, and never gets a reply."""

    def __init__(self, database, renderer, clock):
        self._clock, isolation = clock, Isolation(database)
        self._slots = Slots(database, renderer, count=16, isolation=isolation)
        self._jobs = JobSlots(database, {"test": JobKind(lambda subject: None)}, isolation=isolation)

    def dies_of(self, is_deadly, *, after_s=0):
        """False if nothing deadly is claimed for minutes."""
        dies_at = float("inf")
        for _ in range(120 if after_s else 30):
            claimed = [slot.lease.episode for slot in iter(self._slots._claim, None)]
            if any(map(is_deadly, [*claimed, *iter(self._jobs._claim, None)])):
                dies_at = min(dies_at, self._clock.now + after_s)
            if self._clock.now >= dies_at:
                lose_leases()
                return True
            self._clock.now += FIRST_ISOLATION_S
        return False


@pytest.fixture
def life(site, database, renderer, monkeypatch):
    clock = type("Clock", (), {"now": 0.0, "monotonic": lambda self: self.now})()
    monkeypatch.setattr("workers.isolation.time", clock)
    return lambda: Life(database, renderer, clock)


@pytest.mark.parametrize("culprit_is_first", [True, False])
@pytest.mark.parametrize("after_s", [0, 10])
def test_a_deadly_episode_fails_its_own_run_and_charges_no_neighbour(
    alice, bob, life, worker, culprit_is_first, after_s
):
    runs = {account: account.submit() for account in ([alice, bob] if culprit_is_first else [bob, alice])}
    skip_preflights()
    jobs.request_job("test", "innocent")
    deadly, deaths = Episode.objects.scored().filter(submission=runs[alice]).first(), 0
    while alice.read(runs[alice])["status"] != "failed":
        assert life().dies_of(lambda work: work == deadly, after_s=after_s)
        deaths += 1
    assert deaths == 2 + MAX_ISOLATIONS + bool(after_s)
    assert "set aside" in alice.read(runs[alice])["reason"]
    assert {*Episode.objects.values_list("faults", flat=True), Job.objects.get(kind="test").tries} == {0}
    worker.drain()
    assert bob.read(runs[bob])["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert not Episode.objects.filter(submission=runs[bob], crashes__gt=0).exists()


def test_a_deadly_job_is_given_up_and_charges_no_neighbour(alice, life, database):
    run, given_up = alice.submit(), []
    for subject in ("innocent", "deadly"):
        jobs.request_job("test", subject)
    for _ in range(2 + MAX_ISOLATIONS):
        assert life().dies_of(lambda work: getattr(work, "subject", "") == "deadly")
    JobSlots(database, {"test": JobKind(lambda subject: None, given_up.append)}).work_while_there_is_work()
    assert (given_up, list(Job.objects.values_list("subject", "failed"))) == (["deadly"], [("deadly", True)])
    assert (alice.read(run)["status"], Episode.objects.get(task=None).faults) == ("running", 0)


def test_a_run_that_was_set_aside_can_be_resumed(alice, life, worker, endpoint):
    endpoint.reply, run = follow(PLAN), alice.submit()
    while Submission.objects.get().status != "failed":
        assert life().dies_of(lambda work: True)
    alice.act(run, "resume", api_key=KEY)
    worker.drain()
    assert alice.read(run)["status"] == "done"
