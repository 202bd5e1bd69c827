"""A baseline that needs an extra: who queues it, who claims it, and whom it makes room for."""

from dataclasses import replace
from functools import partial

import pytest

from benchmark.agents.model import AgentModel
from benchmark.track import StandardSplit
from benchmark.tracks import TRACKS
from leaderboard.models import Episode, Picture, Submission
from leaderboard.runs.submitting import submit_baseline
from scenes.base.errors import InputError
from scout_site import demo
from tests.support.agents import Scripted

TRACK = TRACKS["mapping"]


@pytest.fixture
def install(monkeypatch):
    """Puts a quick agent in the tour's place."""

    def put(make=Scripted, *, installed=True, **changes):
        changes = {"load": partial(AgentModel, make, free=True), "is_installed": lambda: installed} | changes
        monkeypatch.setitem(TRACK.agent_baselines, "tour", replace(TRACK.agent_baselines["tour"], **changes))

    return put


@pytest.fixture
def reference(scout, site, monkeypatch):
    monkeypatch.setattr("scout_site.cli.reference.set_up_site", lambda: None)
    return partial(scout, "reference")


def test_the_host_queues_it_on_any_split_and_it_is_ranked(reference, install, worker, client):
    install()
    options = ["--split", "boxes", "--split", "secret", "--baseline"]
    assert "blind, tour" in reference(*options, "tuor", status=1).stderr
    assert "--private does not go" in reference(*options, "tour", "--private", status=2).stderr
    runs = reference(*options, "tour").stdout.split()
    assert (reference(*options, "tour").stdout.split(), Submission.objects.count()) == (runs, 2)
    worker.drain()
    for slug, run in zip(("boxes", "secret"), runs, strict=True):
        [row] = client.get(f"/api/v1/splits/{slug}/leaderboard/").json()["results"]
        assert (row["id"], row["rank"], row["origin"]) == (run, 1, "baseline")
    assert Picture.objects.filter(episode__submission=runs[0]).exists()


def fail_to_load(briefing):
    raise InputError("Cannot load the weights.")


@pytest.mark.parametrize("lack", [{"installed": False}, {"load": fail_to_load}], ids=["extra", "weights"])
def test_a_worker_that_cannot_play_it_leaves_it_for_one_that_can(site, install, worker, lack):
    install(**lack)
    tour, later = (submit_baseline(split=site["boxes"], name=name) for name in ("tour", "random"))
    worker.drain()
    assert not worker.slots.could_claim()
    assert list(tour.episodes.values_list("state", "crashes").distinct()) == [("queued", 0)]
    assert Submission.objects.get(pk=later.pk).status == "done"
    install()
    worker.drain()
    assert Submission.objects.get(pk=tour.pk).status == "done"


def test_it_gives_its_slot_to_a_user_between_turns_and_goes_on_afterwards(site, install, new_worker, alice):
    worker, statuses = new_worker(slots=1), []

    class Interrupted(Scripted):
        def __call__(self, observation):
            if not statuses:
                alice.submit()
                worker.slots.could_claim()  # as the worker's timers do
            statuses.append(Submission.objects.get(owner=alice.user).status)
            return super().__call__(observation)

    install(Interrupted)
    tour = submit_baseline(split=site["boxes"], name="tour")
    worker.drain()
    assert statuses.count("queued") == 1
    assert len(statuses) > 3
    assert set(Episode.objects.values_list("state", flat=True)) == {"done"}
    assert Submission.objects.get(pk=tour.pk).status == "done"


@pytest.mark.parametrize("installed", [True, False])
def test_a_new_site_plays_it_on_one_split_last_and_only_with_the_extra(site, install, monkeypatch, installed):
    install(installed=installed, demo_split="boxes")
    splits = [(TRACK, StandardSplit("boxes", 3)), (TRACK, StandardSplit("secret", 2, hidden=True))]
    monkeypatch.setattr(demo, "standard_splits", lambda: splits)
    demo.add_demo()
    queued = list(Submission.objects.order_by("created_at").values_list("split__slug", "model"))
    assert queued[2 * len(TRACK.baselines) :] == [("boxes", "tour")] * installed
