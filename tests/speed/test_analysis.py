"""A full-size run's analysis, page and gallery. Run with `./scout bench -k test_analysis`."""

import random

import numpy as np
import pytest
from msgspec.structs import replace

from benchmark.analysis import VERSION
from benchmark.mapping.survey import to_task_frame
from benchmark.splits import seed_of, task_seeds
from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from leaderboard.models import Analysis, Episode, Standing
from leaderboard.pages.mapping.charts import CHARTS
from leaderboard.services.analysing import analyse_standing, request_missing_analyses
from leaderboard.services.splits import index_split
from tests.leaderboard.test_uploads import try_upload
from tests.speed.test_site import cpu_ms
from tests.support.board import add_rows
from tests.support.endpoint import FINISH
from tests.support.exchanges import capture_from, submit, triangulate
from tests.support.recordings import record_episode

pytestmark = pytest.mark.speed
TRACK = TRACKS["mapping"]


def busy_plan(room, dice):
    """100 turns, each with a picture, a triangulation and a revised position."""
    plan = [[("list_entities", {}), *capture_from(0, 1, 0)]]
    for turn in range(2, 100):
        target = room.targets[turn % len(room.targets)]
        marks = {0: (250, 256), turn: (dice.uniform(300, 500), 256)}
        guess = (to_task_frame(room, target.center_m) + dice.normal(0, 0.05, 3)).tolist()
        plan.append(
            [
                *capture_from(0, dice.uniform(0.5, 1), 0),
                triangulate(target.id, marks),
                submit({target.id: guess}),
            ]
        )
    return [*plan, [FINISH]]


def test_a_run_of_80_rooms_and_8000_turns(alice, worker, shelf, settings):
    made = TRACK.generate_tasks(task_seeds(seed_of("speed"), 4), shelf.blobs, {})
    rooms, dice = [made.load(name) for name in made.names], np.random.default_rng(0)
    tasks = {f"room_{n:03}": replace(rooms[n % 4], name=f"room_{n:03}") for n in range(80)}
    split = index_split(
        shelf.add(
            "eighty", TRACK, lambda blobs: TaskSource(list(tasks), tasks.__getitem__, "interchangeable")
        )
    )
    (settings.SCOUT_HOME / "splits/eighty.json").unlink()
    files = {}
    for room in tasks.values():
        files |= record_episode(room, plan=busy_plan(room, dice))
    run = try_upload(alice, files, split="eighty", public=True).json()["id"]
    worker.do_jobs()
    standing = Standing.objects.get()
    print(f"\nThe analysis: {cpu_ms(lambda: analyse_standing(str(standing.pk)), repeats=3):.0f} ms")
    assert len(Analysis.objects.get().summary["track"]["score_by_turn"]["turns"]) == 101

    def get(path):
        assert alice.pages.get(path).status_code == 200

    pictures = iter(
        [f"/submissions/{run}/episodes/{e.pk}/reconstruction.jpg" for e in Episode.objects.all()[:13]]
    )
    get(first := next(pictures))
    drawn_ms, kept_ms = cpu_ms(lambda: get(next(pictures)), 12), cpu_ms(lambda: get(first))
    print(f"A gallery picture: {drawn_ms:.0f} ms, then {kept_ms:.0f} ms")
    for added in (100, 9_900):
        add_rows(split, [random.random() for _ in range(added)])
        lacking = Standing.objects.filter(analysis=None).values_list("id", flat=True)
        Analysis.objects.bulk_create(Analysis(standing_id=pk, version=VERSION) for pk in lacking)
        page_ms = cpu_ms(lambda: get(f"/submissions/{run}/"), 20)
        routes = [f"/api/v1/splits/eighty/behaviour/{name}/?run={run}" for name in CHARTS]
        figure_ms = max(cpu_ms(lambda route=route: get(route), 10) for route in routes)
        print(
            f"With {Standing.objects.count():,} rows: the page {page_ms:.0f} ms, "
            f"the slowest figure {figure_ms:.0f} ms, finding gaps {cpu_ms(request_missing_analyses):.1f} ms"
        )
