"""Publishing a run of 80 episodes, with every job that it sets off, on a small board and a large one."""

import random
import statistics

import pytest
from django.db import connection

from benchmark.splits import SplitStore
from leaderboard.boards.board import with_ranks
from leaderboard.boards.rank_ranges import compare_top
from leaderboard.boards.ranks import COMPARED, current_ranges
from leaderboard.boards.scoring import score_if_complete
from leaderboard.models import Analysis, Episode, Job, Submission
from leaderboard.splits.indexing import index_split
from tests.speed.measuring import cpu_ms
from tests.support.board import add_varied_rows
from tests.support.rooms import BOXES, add_box_split

pytestmark = pytest.mark.speed

ROUNDS = 5
# On 100 rows even the worst run is compared with all the rest, which would flatter the large board.
PAST_THE_TOP = 115


def ended_run(split, owner, dice, *, error_m):
    def answer():
        guesses = {name: [dice.gauss(x, error_m) for x in center] for name, (center, _) in BOXES.items()}
        return {"predictions": guesses, "finished": True}

    fields = {"name": "new", "model": "m", "origin": "run_here", "status": "running"}
    run = Submission.objects.create(split=split, owner=owner, **fields)
    Episode.objects.bulk_create(
        Episode(submission=run, task=task, state="done", ending="finished", answer=answer())
        for task in split.tasks.all()
    )
    return run


def test_publishing_on_10000_rows_beside_100(alice, worker, tmp_path, monkeypatch, figures):
    dice, boards, split_store = random.Random(), {}, SplitStore(tmp_path)
    monkeypatch.setattr("leaderboard.models.splits.split_store", lambda: split_store)
    for size in (100, PAST_THE_TOP, 10_000):
        boards[size] = index_split(add_box_split(split_store, f"of-{size}", count=80))
        add_varied_rows(boards[size], size, dice)
        compare_top(boards[size].pk)
    if connection.vendor == "postgresql":  # as its own background process would have
        connection.cursor().execute("ANALYZE")

    def costs_ms(split, *, in_the_top):
        run = ended_run(split, alice.user, dice, error_m=0.005 if in_the_top else 5)
        scoring_ms = cpu_ms(lambda: (score_if_complete(run.pk), worker.do_jobs()))
        publishing_ms = cpu_ms(lambda: (alice.act(run.pk, "publish"), worker.do_jobs()))
        (row,) = with_ranks([run.standings.get()])
        assert (row.rank <= COMPARED, bool(row.rank_range)) == (in_the_top, in_the_top)
        assert Analysis.objects.get(standing=row.standing).summary
        assert current_ranges(split.current_scoring_id)
        assert not Job.objects.exists()
        return publishing_ms, scoring_ms + publishing_ms

    for in_the_top, small, where in ((True, 100, "in"), (False, PAST_THE_TOP, "below")):
        rounds = [
            [ms for size in (small, 10_000) for ms in costs_ms(boards[size], in_the_top=in_the_top)]
            for _ in range(ROUNDS)
        ]
        small_alone, small_whole, alone, whole = map(statistics.median, zip(*rounds, strict=True))
        what = f"Publishing {where} the top 100, on 10,000 rows beside {small}"
        figures.add(what, alone, "ms", peer=small_alone, at_most=2)
        figures.add(f"{what}, scoring and analysis included", whole, "ms", peer=small_whole, at_most=2)
