"""A site with one of everything on every track, at any size."""

import random
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from uuid import uuid4

import msgspec
from django.conf import settings
from django.db import transaction
from msgspec.structs import replace

from benchmark.clients.loose_json import dump
from benchmark.clients.scripted import ScriptedModel
from benchmark.dialogue import Call, Usage
from benchmark.episode import play
from benchmark.scores.metrics import Tally
from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from leaderboard import models
from leaderboard.accounts import teams
from leaderboard.accounts.tokens import issue_token
from leaderboard.boards.analysing import analyse_standing
from leaderboard.boards.rank_ranges import compare_top
from leaderboard.boards.scoring import score_if_complete
from leaderboard.boards.standings import save_standing
from leaderboard.rescoring import previews
from leaderboard.splits.indexing import index_split
from tests.support.board import add_split
from tests.support.endpoint import FINISH
from tests.support.long_episode import long_plan
from tests.support.site import Account

MODEL = "gpt-4o"
USUAL_TURNS = 10


@dataclass(frozen=True)
class Size:
    tasks: dict[str, int]  # in each track's split
    turns: int  # of the mapping episode that is watched. On the other tracks the task decides.
    rows: int  # on each board, half of them the owner's
    records: int  # accounts, audit entries, reports and failed runs; a tenth of those are the owner's
    splits: int  # besides those that have tasks


@dataclass(frozen=True)
class Site:
    owner: Account
    staff: Account
    runs: dict[str, list[models.Submission]]  # by track: the one that was played, and a rival


@contextmanager
def populated(size, samples, renderer, split_store):
    """`samples` has a few tasks of each track, which the splits repeat. Afterwards all of it is gone."""
    with transaction.atomic():
        owner, staff = Account("olive", None), Account("sam", None, staff=True)
        others = _add_accounts(size, owner.user)
        runs = {}
        for name, tasks in samples.items():
            split = index_split(
                add_repeats(split_store, f"{name}-{uuid4().hex}", name, tasks, size.tasks[name])
            )
            run = add_played_run(split, owner.user, len(tasks), size.turns, renderer)
            runs[name] = [run, _add_rivals(run, size.rows - 1, others)[0]]
        _add_records(size, runs["mapping"][0], others)
        yield Site(owner, staff, runs)
        for run, _ in runs.values():
            (settings.SCOUT_HOME / f"splits/{run.split.slug}.json").unlink()
        transaction.set_rollback(True)


def add_repeats(split_store, slug, track_name, samples, count):
    """A split of `count` tasks that goes round a few samples."""
    track, names = TRACKS[track_name], [f"task_{number:04}" for number in range(count)]
    tasks = {name: _renamed(task, name) for name, task in zip(names, cycle(samples))}
    return split_store.add(slug, track, lambda blobs: TaskSource(names, tasks.get, track.default_scorer))


def _renamed(task, name):
    if hasattr(task, "questions"):
        return replace(task, questions=[replace(q, id=f"{name}-{q.id}") for q in task.questions])
    return replace(task, name=name) if hasattr(task, "name") else task


def plan_of(room, turns):
    """Five or six calls a reply, or over thirty in an episode that is longer than usual."""
    return [*long_plan(room, marks_per_turn=30 if turns > USUAL_TURNS else 1)[: turns - 1], [FINISH]]


def _add_accounts(size, owner):
    teams.found_team(user=owner, name="lab")
    owner.refresh_from_db()
    for _ in range(min(size.records, 20)):
        issue_token(user=owner)
    return models.User.objects.bulk_create(
        models.User(username=f"user-{number}", team=None if number % 100 else owner.team)
        for number in range(size.records)
    )


class _Recording:
    """A turn log in memory."""

    def __init__(self, track, task, turns, renderer, *, with_pictures):
        self.replies, self.results, self.pictures = [], [], {}
        if track.name == "mapping":
            script = ([Call(*call) for call in calls] for calls in plan_of(task, turns))
        else:
            script = track.baselines["random"].script(task, renderer)
        environment = track.environment(task, renderer, track.budgets)
        self.outcome = play(environment, ScriptedModel(script), self, with_pictures=with_pictures)
        self.results = [*self.results[1:], self.outcome.last_results]

    def receipts(self):
        return []

    def picture(self, name):
        return None

    def save_prompt(self, turn, prompt):
        self.results.append(prompt.results)
        self.pictures = {name: (turn, jpeg) for name, jpeg in prompt.pictures.items()} | self.pictures

    def save_reply(self, turn, receipt):
        self.replies.append(replace(receipt, seconds=2.0, usage=Usage(900 * (turn + 1), 80), cost_usd=0.01))
        return receipt

    def save_action(self, turn, action):
        self.replies[turn] = replace(self.replies[turn], action=action)
        return action


def add_played_run(split, owner, distinct, turns, renderer):
    """Each distinct task is played once. The first episode has `turns` and its pictures."""
    track, tasks, run = split.track, list(split.tasks.all()), _run(split, owner, "Played", status="running")
    run.share_token = uuid4()
    run.save()
    watched = _Recording(track, tasks[0].load(track), turns, renderer, with_pictures=True)
    usual = [
        _Recording(track, task.load(track), min(turns, USUAL_TURNS), renderer, with_pictures=False)
        for task in tasks[:distinct]
    ]
    for task, played in zip(tasks, [watched, *islice(cycle(usual), 1, len(tasks))], strict=True):
        outcome = played.outcome
        episode = run.episodes.create(task=task, state="done", ending=outcome.ending, answer=outcome.answer)
        rows = [
            models.Turn.of(r, episode=episode, number=n, played=True) for n, r in enumerate(played.replies)
        ]
        for row, results in zip(rows, played.results, strict=True):
            row.results = dump([result.record() for result in results]) if results else ""
        models.Turn.objects.bulk_create(rows)
        for name, (turn, jpeg) in reversed(played.pictures.items()):
            episode.pictures.create(turn=turn, name=name, digest=renderer.blobs.put(jpeg))
    score_if_complete(run.pk)
    analyse_standing(str(run.standings.get().pk))
    run.refresh_from_db()
    return run


def _add_rivals(run, count, others):
    """Each did as well as `run` on some tasks, and gave no answer to the rest. They have no turns."""
    split, standing, dice = run.split, run.standings.get(), random.Random(count)
    tasks, tally = list(split.tasks.all()), split.current_scoring.code.tally
    tallies = msgspec.convert(standing.tallies, dict[str, Tally])
    missing = {task.name: tally(task.load(split.track), None) for task in tasks}
    owners = [other if number % 2 else run.owner for number, other in zip(range(count), cycle(others))]
    rivals = [_run(split, owner, f"Rival {number}") for number, owner in enumerate(owners)]
    for rival in models.Submission.objects.bulk_create(rivals):
        models.Episode.objects.bulk_create(
            models.Episode(submission=rival, task=task, state="done") for task in tasks
        )
        skill = dice.random()
        scores = {name: (tallies if dice.random() < skill else missing)[name] for name in tallies}
        save_standing(split.current_scoring, rival, scores)
    analysis = models.Analysis.objects.filter(standing=standing).values().get()
    models.Analysis.objects.bulk_create(
        models.Analysis(**analysis | {"standing_id": pk})
        for pk in split.current_scoring.standings.exclude(pk=standing.pk).values_list("pk", flat=True)
    )
    models.Job.objects.all().delete()
    compare_top(split.pk)
    return rivals


def _add_records(size, run, others):
    split = run.split
    models.Submission.objects.bulk_create(
        _run(
            split, user if number % 10 else run.owner, "Failed", status="failed", created_at=split.created_at
        )
        for number, user in enumerate(others)
    )
    models.Report.objects.bulk_create(
        models.Report(submission=run, reporter=user if number % 10 else run.owner, text="Odd.")
        for number, user in enumerate(others)
    )
    models.AuditEntry.objects.bulk_create(
        models.AuditEntry(act="ban", subject_kind="user", subject_id=user.pk, subject_name=user.username)
        for user in others
    )
    for number in range(size.splits):
        add_split(f"season-{number}", tasks=1, hidden=True)
    models.Job.objects.create(kind="analyse", subject="0", priority=0, failed=True)
    preview = previews.start_preview(actor=None, split=split, excluded=[split.tasks.last().name])
    previews.complete(preview)
    preview.standings.filter(submission=run).update(sort_key=-2)  # so that it always has a change to show


def _run(split, owner, name, **fields):
    usual = {
        "status": "done",
        "api": "chat",
        "model": MODEL,
        "origin": "run_here",
        "attempt": 1,
        "public": True,
    }
    return models.Submission(split=split, owner=owner, team_id=owner.team_id, name=name, **usual | fields)
