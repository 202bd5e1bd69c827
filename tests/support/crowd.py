"""`python -m tests.support.crowd SPLIT COUNT SEED` fills a service's board with runs that have answers."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmark.mapping.survey import to_task_frame


def add_crowd(service, slug, count, *, seed=0):
    command = [sys.executable, "-m", "tests.support.crowd", slug, str(count), str(seed)]
    subprocess.run(command, env=service.environment, cwd=Path(__file__).parents[2], check=True)


def answers_to(rooms, *, seed, run):
    """Each id is put near some target of its group, which the two scorers judge differently."""
    dice = np.random.default_rng([seed, run])
    error_m = dice.uniform(0.01, 0.3)

    def answer(room):
        ids = [target.id for target in sorted(room.targets, key=lambda target: target.group)]
        aims = sorted(room.targets, key=lambda target: (target.group, dice.random()))
        centers = np.mean([(aim.low_m, aim.high_m) for aim in aims], axis=1)
        points = to_task_frame(room, centers + dice.normal(0, error_m, centers.shape))
        return {"predictions": dict(zip(ids, points.tolist(), strict=True)), "finished": True}

    return list(map(answer, rooms))


def _fill(slug, count, seed):
    from django.db import transaction

    from leaderboard.boards.scoring import Marker
    from leaderboard.boards.standings import save_standing
    from leaderboard.models import Episode, Split, Submission, User

    split = Split.objects.get(slug=slug)
    marker, owner = Marker(split.current_scoring), User.objects.get_or_create(username="crowd")[0]
    tasks = marker.tasks_of(Submission(split=split))
    rooms, first = [room for _, room in tasks.values()], split.submissions.count()
    fields = {"split": split, "owner": owner, "model": "m", "origin": "run_here", "status": "done"}
    for index in range(first, first + count):
        answers = dict(zip(tasks, answers_to(rooms, seed=seed, run=index), strict=True))
        with transaction.atomic():
            run = Submission.objects.create(name=f"run {index}", public=True, **fields)
            Episode.objects.bulk_create(
                Episode(submission=run, task_id=pk, state="done", answer=one) for pk, one in answers.items()
            )
            save_standing(marker.scoring, run, marker.tallies(run))


if __name__ == "__main__":
    from scout_site.bootstrap import set_up_site

    set_up_site()
    _fill(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
