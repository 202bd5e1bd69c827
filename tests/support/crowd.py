"""`python -m tests.support.crowd SPLIT COUNT` fills a service's board with runs that have stored answers."""

import subprocess
import sys
from pathlib import Path


def add_crowd(service, slug, count):
    command = [sys.executable, "-m", "tests.support.crowd", slug, str(count)]
    subprocess.run(command, env=service.environment, cwd=Path(__file__).parents[2], check=True)


def _fill(slug, count):
    import numpy as np
    from django.db import transaction

    from benchmark.mapping.survey import to_task_frame
    from leaderboard.models import Episode, Split, Submission, User
    from leaderboard.services.scoring import Marker
    from leaderboard.services.standings import save_standing

    split, dice = Split.objects.get(slug=slug), np.random.default_rng(count)
    marker, owner = Marker(split.current_scoring), User.objects.get_or_create(username="crowd")[0]

    def answer(room, error_m):
        """Each id is put near some target of its group, which the two scorers judge differently."""
        targets = sorted(room.targets, key=lambda target: target.group)
        aims = sorted(room.targets, key=lambda target: (target.group, dice.random()))
        points = np.array([aim.center_m for aim in aims]) + dice.normal(0, error_m, (len(aims), 3))
        predictions = dict(zip([t.id for t in targets], to_task_frame(room, points).tolist(), strict=True))
        return {"predictions": predictions, "finished": True}

    fields = {"split": split, "owner": owner, "model": "m", "origin": "run_here", "status": "done"}
    for index in range(count):
        error_m = dice.uniform(0.01, 0.3)
        answers = {pk: answer(room, error_m) for pk, (_, room) in marker.tasks.items()}
        with transaction.atomic():
            run = Submission.objects.create(name=f"run {index}", public=True, **fields)
            Episode.objects.bulk_create(
                Episode(submission=run, task_id=pk, state="done", answer=one) for pk, one in answers.items()
            )
            save_standing(marker.scoring, run, marker.tallies(answers))


if __name__ == "__main__":
    from scout_site.bootstrap import set_up_site

    set_up_site()
    _fill(sys.argv[1], int(sys.argv[2]))
