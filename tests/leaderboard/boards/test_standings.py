"""What is stored for a row, and the ranks that are derived from it."""

import random

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from benchmark.scores.metrics import Tally
from leaderboard.boards.rank_ranges import compare_top
from leaderboard.boards.ranks import current_ranges, ranks_of
from leaderboard.boards.standings import sync_standings
from leaderboard.models import Standing
from tests.support.board import add_rows, add_run, add_split, tally

pytestmark = pytest.mark.database

WOBBLE = [0.03, -0.03] * 5


def usage(tokens):
    return {"input_tokens": tokens, "output_tokens": 10}


def around(mean, sign=1):
    return [mean + sign * step for step in WOBBLE]


def change(run, **fields):
    with transaction.atomic():
        vars(run).update(fields)
        run.save()
        sync_standings(run)


def test_coverage_error_and_spending_are_pooled_over_tasks(db):
    def room(targets, submitted, error_m):
        own = {"error_m": error_m, "within_20cm": submitted * 0.6}
        return Tally(True, tally(0, targets=targets, submitted=submitted).sums | own)

    rooms = [room(10, 10, 1.0), room(30, 5, 2.0), room(10, 0, 0.0)]
    replies = [
        {"cost_usd": 1.0, "seconds": 30, "usage": usage(100)},
        {"cost_usd": 2.0, "seconds": 50, "usage": usage(3_000_000_000)},
    ]
    row = add_run(add_split("three", tasks=3), "run", rooms, replies=replies).standings.get()
    near = {"within_5cm": 0, "within_10cm": 0, "within_20cm": 9 / 50}
    assert row.measures == pytest.approx({"coverage": 15 / 50, "center_error_m": 3 / 15} | near)
    assert (row.cost_per_task_usd, row.seconds_per_task, row.tokens_per_task) == (1.5, 40, 1_500_000_060)
    assert row.intervals["all_episodes"] == {"macro": None, "micro": None}


def test_a_measure_that_an_older_scorer_did_not_count_is_unknown(db):
    old = Tally(True, {key: value for key, value in tally(0.5).sums.items() if "within" not in key})
    measures = add_run(add_split("one", tasks=1), "run", [old]).standings.get().measures
    assert (measures["coverage"], measures["within_5cm"]) == (0.9, None)


def test_what_is_not_known_is_not_zero(db):
    replies = [{"cost_usd": 1.0, "seconds": 0, "usage": usage(5)}, {"seconds": 0}]
    run = add_run(add_split("two", tasks=2), "run", [tally(0, submitted=0)] * 2, replies=replies)
    row = run.standings.get()
    assert (row.cost_per_task_usd, row.seconds_per_task, row.tokens_per_task) == (None, None, None)
    assert row.measures["center_error_m"] is None


def test_any_rows_get_the_ranks_that_counting_gives(db):
    split, dice = add_split("one", tasks=1), random.Random(0)
    for options in ({}, {"ranked": False}, {"public": False}, {}):
        add_rows(split, [dice.randrange(8) / 8 for _ in range(20)], **options)
    Standing.objects.filter(sort_key=-0.5).update(submitted_at=split.created_at)
    for row in Standing.objects.all():
        Standing.objects.filter(pk=row.pk).update(tie_key=dice.randrange(-1, 2))
    rows = sorted(
        Standing.objects.all(), key=lambda row: (row.sort_key, row.tie_key, row.submitted_at, row.pk)
    )
    truth = {row.pk: rank for rank, row in enumerate((r for r in rows if r.public and r.ranked), 1)}
    for count in (1, 2, 9, 30, 80):
        ids = [row.pk for row in dice.sample(rows, count)]
        assert ranks_of(split.current_scoring_id, ids) == {pk: truth[pk] for pk in ids if pk in truth}


def test_rank_ranges_follow_the_board_and_are_never_stale(worker):
    split = add_split("ten", tasks=10)
    scoring = split.current_scoring_id
    first = add_run(split, "first", around(0.7))
    add_run(split, "second", around(0.501))
    add_run(split, "third", around(0.5, -1))
    add_run(split, "reads the truth", around(0.9), rankable=False)
    assert current_ranges(scoring) is None
    worker.do_jobs()
    assert list(current_ranges(scoring).ranges.values()) == [[1, 1], [2, 3], [2, 3]]
    assert current_ranges(scoring).lead == pytest.approx([0.199] * 3)

    change(first, moderation="disqualified")
    assert current_ranges(scoring) is None
    worker.do_jobs()
    assert list(current_ranges(scoring).ranges.values()) == [[1, 2], [1, 2]]


def test_a_range_that_reaches_past_the_compared_rows_is_left_open(db):
    split = add_split("five", tasks=5)
    add_rows(split, [1] + [0] * 104)
    compare_top(split.pk)
    assert list(current_ranges(split.current_scoring_id).ranges.values()) == [[1, 1]] + [[2, None]] * 99


def test_publishing_writes_its_own_row_and_asks_for_a_job(db):
    split = add_split("one", tasks=1)
    add_rows(split, [0.5] * 30)
    run = add_run(split, "mine", [0.9], public=False)
    run.public, before = True, list(Standing.objects.exclude(submission=run).values())
    with CaptureQueriesContext(connection) as queries:
        sync_standings(run)
    writes = [query["sql"].split('"')[1] for query in queries if query["sql"][:6] in ("UPDATE", "INSERT")]
    assert set(writes) == {f"leaderboard_{table}" for table in ("standing", "sortkey", "listing", "job")}
    assert list(Standing.objects.exclude(submission=run).values()) == before
