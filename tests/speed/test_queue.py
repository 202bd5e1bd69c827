"""What a worker does each second, and a claim, as the site fills. SCOUT_TEST_STACK=postgres works too."""

import pytest
from django.db import connection

from leaderboard.background import jobs
from leaderboard.boards import scoring
from leaderboard.models import Episode, Standing, Submission, User
from leaderboard.queue import crashes, endings, leases
from leaderboard.queue.sweeping import relays_last_seen, sweep
from leaderboard.queue.waiting_line import waiting_line
from scenes.render import DEFAULT_LOOK
from tests.settings import STACK
from tests.speed.measuring import family_cpu_s, in_turns
from tests.support.board import add_run, add_split
from tests.support.queueing import claim
from workers.job_kinds import JOB_KINDS

pytestmark = pytest.mark.speed

REPEATS = 50


def create(rows):
    """In batches, since PostgreSQL ends a transaction that is kept waiting."""
    rows = list(rows)
    return type(rows[0]).objects.bulk_create(rows, batch_size=500)


def add_finished_runs(split, count):
    """Copies of one, since scoring each would take minutes."""
    first, tasks = add_run(split, "first", [0.5] * split.task_count), list(split.tasks.all())
    (row,) = first.standings.values(*(f.attname for f in Standing._meta.concrete_fields if not f.primary_key))
    runs = create(
        Submission(split=split, owner=first.owner, origin="run_here", status="done") for _ in range(count - 1)
    )
    create(Standing(**row | {"submission_id": run.pk}) for run in runs)
    create(
        Episode(submission_id=run, task=task, state="done")
        for run in split.submissions.values_list("pk", flat=True)
        for task in tasks
    )


def add_waiting_runs(split, count):
    """Half of each has been played."""
    tasks = list(split.tasks.all())
    for number in range(count):
        owner = User.objects.create(username=f"{split.slug}-{number}")
        run = Submission.objects.create(split=split, owner=owner, origin="run_here", status="running")
        create(
            Episode(submission=run, task=task, state="done" if 2 * index < len(tasks) else "queued")
            for index, task in enumerate(tasks)
        )


def each_second():
    sweep()
    crashes.holdings()
    relays_last_seen()
    assert waiting_line(DEFAULT_LOOK)
    jobs.jobs_are_due(JOB_KINDS)


def claim_and_let_go():
    lease = claim()
    leases.renew([lease])
    endings.hand_back(lease)
    scoring.request_scoring(only=lease.submission.pk)


def cost_ms(action):
    """With the database server's share, if there is one."""

    def server_s():
        return family_cpu_s(STACK.postgres._process.pid) if STACK.postgres else 0

    before_s = server_s()
    (ours_ms,) = in_turns([action], rounds=REPEATS)
    return ours_ms + 1e3 * (server_s() - before_s) / REPEATS


def test_the_sweep_and_a_claim_as_the_site_fills(transactional_db, figures):
    actions = {"A worker's searches each second": each_second, "A claim and its end": claim_and_let_go}
    add_finished_runs(add_split("few", tasks=3), 100)
    add_waiting_runs(add_split("short", tasks=10), 4)
    small = [cost_ms(action) for action in actions.values()]
    add_finished_runs(add_split("many", tasks=3), 10_000)
    Submission.objects.filter(status="running").update(status="cancelled")
    add_waiting_runs(add_split("long", tasks=5_000), 4)
    if STACK.postgres:
        connection.cursor().execute("ANALYZE")  # as it does by itself within a minute
    for (what, action), before in zip(actions.items(), small, strict=True):
        what = f"{what}, 10,000 runs and queued episodes beside 100 and 20, {connection.vendor}"
        figures.add(what, cost_ms(action), "ms", peer=before)
