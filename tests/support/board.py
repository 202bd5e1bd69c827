import msgspec
from django.db import transaction

from benchmark.metrics import Tally, summarize
from leaderboard.columns import fields_from_tallies
from leaderboard.models import SortKey, Split, Standing, Submission, Turn, User
from leaderboard.services.standings import save_standing, sort_keys_of


def tally(score, *, finished=True, targets=40, submitted=36):
    hits = {"gt0": min(submitted, 2 * score * targets), "gt50": score * targets, "gt90": score**3 * targets}
    sums = {"targets": targets, "submitted": submitted, "error_m": submitted * 0.3 * (1 - score) ** 3}
    return Tally(finished, sums | hits | {"mean_iou": score * targets})


def add_split(slug, *, tasks, hidden=False, scorer="official"):
    """A split that has rows in the database and no rooms, for boards of any size."""
    split = Split.objects.create(
        slug=slug, track_name="mapping", protocol_version=1, hidden=hidden, task_count=tasks
    )
    for number in range(tasks):
        split.tasks.create(name=f"{slug}_room_{number:02}")
    split.current_scoring = split.scorings.create(scorer=scorer, version=1)
    split.save()
    return split


@transaction.atomic
def add_run(split, name, scores, *, owner="rows", replies=(), **fields):
    """A finished run, with a score or a Tally for each task. `replies` are the fields of its turns."""
    user = User.objects.get_or_create(username=owner)[0] if owner else None
    fields = {"model": name, "origin": "run_here", "status": "done", "public": True, "attempt": 1} | fields
    run, tasks = Submission.objects.create(split=split, name=name, owner=user, **fields), split.tasks.all()
    for task, reply in zip(tasks, replies, strict=False):
        episode = run.episodes.create(task=task, state="done")
        Turn.objects.create(episode=episode, number=0, played=True, **{"seconds": 1} | reply)
    tallies = [score if isinstance(score, Tally) else tally(float(score)) for score in scores]
    save_standing(split.current_scoring, run, dict(zip([task.name for task in tasks], tallies, strict=True)))
    return run


@transaction.atomic
def add_rows(split, headlines, *, ranked=True, public=True):
    """Many finished runs at once, named "run 0", "run 1" and so on, and submitted in that order."""
    owner, _ = User.objects.get_or_create(username="rows")
    fields = {"split": split, "owner": owner, "model": "m", "origin": "run_here", "status": "done"}
    runs = Submission.objects.bulk_create(
        Submission(name=f"run {i}", public=public, rankable=ranked, **fields) for i in range(len(headlines))
    )
    track, scoring, names = split.track, split.current_scoring, split.tasks.values_list("name", flat=True)
    standings = []
    for number, (run, headline) in enumerate(zip(runs, headlines, strict=True)):
        one = tally(headline, targets=1, submitted=1)
        standings.append(
            Standing(
                scoring=scoring,
                submission=run,
                public=public,
                ranked=ranked,
                submitted_at=run.created_at,
                sort_key=-headline,
                cost_per_task_usd=(number * 37 % 101) / 10 or None,
                scores=summarize(track.metrics, [one]),
                tallies=msgspec.to_builtins(dict.fromkeys(names, one)),
                **fields_from_tallies(track, {"one": one}),
            )
        )
    for standing in Standing.objects.bulk_create(standings):
        SortKey.objects.bulk_create(sort_keys_of(standing, track))
