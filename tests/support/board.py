import msgspec
from django.db import transaction

from benchmark.scores.metrics import POOLINGS, Tally, summarize
from leaderboard.boards.columns import fields_from_tallies
from leaderboard.boards.standings import listings_of, save_standing, sort_keys_of
from leaderboard.models import Listing, SortKey, Split, Standing, Submission, Team, Turn, User


def tally(score, *, finished=True, targets=40, submitted=36):
    hits = {"gt0": min(submitted, 2 * score * targets), "gt50": score * targets, "gt90": score**3 * targets}
    sums = {"targets": targets, "submitted": submitted, "error_m": submitted * 0.3 * (1 - score) ** 3}
    hits |= {f"within_{cm}cm": score ** (20 / cm) * submitted for cm in (5, 10, 20)}
    return Tally(finished, sums | hits | {"mean_iou": score * targets})


def add_split(slug, *, tasks, hidden=False, scorer="official"):
    """A split that has rows in the database and no rooms, for boards of any size."""
    split = Split.objects.create(
        slug=slug, track_name="mapping", protocol_version=1, hidden=hidden, task_count=tasks
    )
    for number in range(tasks):
        split.tasks.create(name=f"{slug}_room_{number:02}")
    split.current_scoring = split.scorings.create(scorer=scorer, version=split.track.scorers[scorer].version)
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
                **fields_from_tallies(split.current_scoring, {"one": one}),
            )
        )
    _store(standings, scoring)


@transaction.atomic
def add_varied_rows(split, count, dice):
    """A board as people fill one: many owners and models, dearer runs mostly better, no two orders alike."""
    track, names = split.track, list(split.tasks.values_list("name", flat=True))
    owners = User.objects.bulk_create(User(username=f"{split}-user-{i}") for i in range(count // 20 + 1))
    teams = Team.objects.bulk_create(
        Team(name=f"{split}-lab-{i}", invitation=f"{split}-{i}") for i in range(count // 100 + 1)
    )

    def pattern(level):
        tallies = {name: tally(level * dice.uniform(0.5, 1.5)) for name in names}
        return (
            tallies,
            summarize(track.metrics, list(tallies.values())),
            fields_from_tallies(split.current_scoring, tallies),
        )

    def near(values):
        return {key: value * dice.uniform(0.8, 1.2) for key, value in values.items()}

    def row(number):
        tallies, scores, fields = dice.choice(patterns)
        scores = {scope: old | {p: near(old[p]) for p in POOLINGS} for scope, old in scores.items()}
        headline, model = split.headline.overall(scores), f"model-{dice.randrange(12)}"
        run = Submission(
            split=split,
            name=f"{model} {dice.choice(['base', 'tuned', 'with tools', 'low effort'])} {number}",
            model=model,
            provider=dice.choice(["OpenAI", "Anthropic", "Google", "self-hosted"]),
            origin=dice.choice(["run_here", "uploaded"]),
            owner=dice.choice(owners),
            team=dice.choice(teams) if dice.random() < 0.2 else None,
            anonymous=dice.random() < 0.05,
            open_weights=dice.random() < 0.3,
            rankable=dice.random() > 0.02,
            attempt=dice.randint(1, 9),
            public=True,
            status="done",
        )
        bounds = {pooling: [0.9 * headline, 1.1 * headline] for pooling in POOLINGS}
        return Standing(
            scoring=split.current_scoring,
            submission=run,
            public=True,
            ranked=run.rankable,
            submitted_at=run.created_at,
            sort_key=-headline,
            cost_per_task_usd=10 ** dice.gauss(3 * headline - 1, 0.4),
            seconds_per_task=dice.uniform(60, 3000),
            tokens_per_task=dice.uniform(1e5, 5e6),
            scores=scores,
            intervals=dict.fromkeys(scores, bounds),
            measures=near(fields["measures"]),
            tallies=msgspec.to_builtins(tallies),
        )

    patterns = [pattern(dice.uniform(0.02, 0.6)) for _ in range(min(count, 100))]
    for start in range(0, count, 500):
        standings = list(map(row, range(start, min(count, start + 500))))
        Submission.objects.bulk_create(standing.submission for standing in standings)
        _store(standings, split.current_scoring)


def _store(standings, scoring):
    Standing.objects.bulk_create(standings)
    SortKey.objects.bulk_create(key for standing in standings for key in sort_keys_of(standing, scoring))
    Listing.objects.bulk_create(one for standing in standings for one in listings_of(standing, scoring))
