"""How hard, how sound and how cheap fresh `standard` homes are. See docs/rooms.md.

HOMES_SEED repeats a run's homes. With HOMES_FOLDER as well, a run that was stopped goes on where it was.
"""

import os
import secrets
import statistics
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from benchmark.mapping.environment import draw_frame
from benchmark.mapping.explorers.teacher import teacher_for
from benchmark.runs.local import LocalRun
from benchmark.scores.statistics import estimate
from benchmark.splits import SplitStore, seed_of, task_seeds
from benchmark.splits.checking import check_split
from benchmark.tracks import TRACKS
from benchmark.vision import loading
from scenes.camera import Pose
from scenes.datasets.paths import Folder
from scenes.render import open_renderer
from scenes.room import START_PITCH_DEG
from tests.shared_data import shared
from tests.speed.measuring import cpu_ms, in_turns
from tests.support.explorers import play

MAPPING = TRACKS["mapping"]
MEAN_IOU = MAPPING.metrics[0]
SEED = os.environ.get("HOMES_SEED") or secrets.token_hex(4)
VIEWS = 16  # of each home, for the cost of a capture

pytestmark = [pytest.mark.speed, pytest.mark.timeout(0)]
needs_vision = pytest.mark.skipif(
    not loading.is_installed(), reason="needs `uv sync --inexact --extra vision`"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    print(f"\nHOMES_SEED={SEED}")
    return Path(os.environ.get("HOMES_FOLDER") or tmp_path_factory.mktemp("homes")) / SEED


@pytest.fixture(scope="module")
def store(folder):
    return SplitStore(folder)


def homes(store, count):
    """A shorter split is the start of a longer one."""
    seeds = task_seeds(seed_of(SEED), count)
    return store.add(f"homes-{count}", MAPPING, partial(MAPPING.generate_tasks, seeds, options={}))


def apartments(store):
    source = partial(MAPPING.import_tasks, Folder(shared("data/official-sample")), options={})
    return store.add("sample", MAPPING, source, scorer="interchangeable")


def played(store, manifest, baseline, count=None):
    """The tallies of the split's first tasks, by name."""
    names = manifest.names[:count]
    run = LocalRun(
        store, manifest, baseline, Path(store.place, baseline, manifest.slug), budgets=MAPPING.budgets
    )
    tallies = run.play(open_renderer("cpu", store.blobs), tasks=names, concurrency=1).tallies
    return {name: tallies[name] for name in names}


def percent(what, tallies):
    """Mean IoU, which is also printed with its interval."""
    found = estimate(MEAN_IOU, tallies, "macro")
    interval = "" if found.low is None else f" ({found.low:.1%} to {found.high:.1%})"
    print(f"{what}: {found.value:.1%}{interval} on {len(tallies)}")
    return 100 * found.value


@needs_vision
def test_tour_scores_as_it_does_in_real_apartments(store, figures):
    sample, manifest = apartments(store), homes(store, 48)
    tallies = played(store, manifest, "tour")
    houses = {name: each for name, each in tallies.items() if store.task(manifest, name).kind == "house"}
    singles = {name: each for name, each in tallies.items() if name not in houses}
    ours, real = percent("Homes", tallies), percent("Sample apartments", played(store, sample, "tour"))
    figures.add("tour in 48 homes, beside the sample apartments", ours, "%", peer=real)
    figures.add("The gap between those", abs(ours - real), "points", limit=5)
    figures.add("tour in the single rooms", percent("Single rooms", singles), "%", limit=30)
    figures.add("tour in the houses", percent("Houses", houses), "%")


@needs_vision
def test_exploring_pays(store, figures):
    manifest = homes(store, 48)
    ours, tour = (percent(name, played(store, manifest, name, 16)) for name in ("detector", "tour"))
    figures.add("detector in 16 homes, beside tour", ours, "%", peer=tour)
    figures.add("detector's score over tour's", ours / tour, "times", floor=1.5)


@needs_vision
def test_detector_in_real_apartments(store, figures):
    score = percent("Sample apartments", played(store, apartments(store), "detector"))
    figures.add("detector in the sample apartments", score, "%", floor=30)


@needs_vision
def test_what_detector_costs(tmp_path, figures):
    """In a new store, so that nothing is resumed. A single room takes the most detections."""
    store = SplitStore(tmp_path)
    play_one = partial(played, store, homes(store, 1), "detector")
    figures.add("detector in one room, with loading", cpu_ms(play_one) / 1e3, "s", limit=120)


def test_the_teacher_is_worth_imitating(store, figures):
    manifest, renderer = homes(store, 24), open_renderer("cpu", store.blobs)
    rooms = {name: store.task(manifest, name) for name in manifest.names}
    tallies = {name: play(teacher_for(room, renderer), room, renderer).tally for name, room in rooms.items()}
    figures.add("The teacher in 24 homes", percent("The teacher", tallies), "%", floor=55)


def test_homes_are_sound_and_fair(store, figures):
    found = check_split(store, homes(store, 200), open_renderer("cpu", store.blobs))
    for finding in found:
        print(finding.summary, *finding.faults, finding.figures, sep="\n  ")
    by_name = {finding.name: finding.figures for finding in found}
    figures.add("Faults that scenes check finds in 200 homes", sum(len(f.faults) for f in found), "", limit=0)
    figures.add("The 4 px marker", 100 * by_name["marker"]["mean_iou"], "%", floor=45)
    figures.add("The blind guesser, at its best", 100 * max(by_name["blind"].values()), "%", limit=2)


def test_making_and_storing_a_home(tmp_path, figures):
    """In a new store, and with the stock of clutter still to be built if this test runs alone."""
    figures.add("Generating a home", cpu_ms(partial(homes, SplitStore(tmp_path), 80)) / 80e3, "s", limit=0.7)
    files = [path.stat() for path in tmp_path.rglob("*") if path.is_file()]
    figures.add("80 homes on disk", sum(512 * file.st_blocks for file in files) / 1e6, "MB", limit=100)


def test_a_capture_beside_a_sample_apartments(store, figures):
    """Each view faces a random target from 2 m off, at eye height and from any side."""
    renderer, random = open_renderer("cpu", store.blobs), np.random.default_rng(list(SEED.encode()))

    def view_of(room, target):
        yaw = random.uniform(-np.pi, np.pi)
        x_m, y_m = target.center_m[:2] - 2 * np.array([np.cos(yaw), np.sin(yaw)])
        return Pose(x_m, y_m, room.start.z, np.degrees(yaw), START_PITCH_DEG)

    def captures(manifest, name):
        room = store.task(manifest, name)
        poses = [view_of(room, target) for target in random.choice(room.targets, VIEWS)]
        return lambda: [draw_frame(renderer, room, pose, size_px=384) for pose in poses]

    generated, real = (
        [captures(manifest, name) for name in manifest.names]
        for manifest in (homes(store, 10), apartments(store))
    )
    each_ms = [ms / VIEWS for ms in in_turns([*generated, *real], rounds=5)]
    ours, peer = statistics.mean(each_ms[: len(generated)]), statistics.mean(each_ms[len(generated) :])
    figures.add("A capture in a home, beside a sample apartment", ours, "ms", peer=peer, at_most=1.5)
