"""What the database chooses from its copies of a row, beside what plain Python chooses from the rows."""

import json
import random
from itertools import product

import pytest
from rest_framework.serializers import Serializer

from benchmark.scores.pareto import pareto_front
from leaderboard.boards.board import Board, BoardOptions, with_ranks
from leaderboard.boards.columns import COST
from leaderboard.boards.publishing import describe_run, publish_run, withdraw_run
from leaderboard.boards.rank_ranges import compare_top
from leaderboard.models import Standing, Team, User
from leaderboard.moderation.moderating import moderate
from leaderboard.web.api.rows import RowOutput
from tests.support.board import add_rows, add_run, add_split, add_varied_rows

pytestmark = pytest.mark.database

API = "/api/v1/splits/six/leaderboard/"


@pytest.fixture
def split(db):
    return add_split("six", tasks=6)


def chosen_plainly(board, standings):
    view = board.view

    def passes(run):
        shown = f"{run.name} {run.model} {run.provider} {'' if run.anonymous else run.byline}".lower()
        origin_fits, weights_fit = view.origin in ("", run.origin), run.open_weights >= view.open_weights
        return origin_fits and weights_fit and all(word in shown for word in view.q.lower().split())

    def place(column):
        return lambda row: (column.sort_value(row), row.sort_key, row.submitted_at, row.pk)

    rows = sorted((row for row in standings if passes(row.submission)), key=place(board.headline))
    if view.runs == "best":
        best = {}
        for row in sorted(rows, key=lambda row: not row.ranked):
            run = row.submission
            best.setdefault(run.pk if run.anonymous else (run.byline, run.model), row)
        rows = best.values()
    return sorted(rows, key=place(board.sorted_by))


def test_any_view_has_the_rows_and_the_front_that_plain_python_finds(split):
    dice = random.Random(0)
    add_varied_rows(split, 80, dice)
    add_rows(split, [dice.choice([0.5, 0.9]) for _ in range(120)])  # ties in score, and in cost too
    add_rows(split, [0.95] * 3, ranked=False)
    add_rows(split, [0.99] * 3, public=False)
    standings = list(
        Standing.objects.filter(public=True).select_related("submission__owner", "submission__team")
    )
    orders = [{}, {"sort": "cost"}, {"pooling": "micro"}, {"view": "paper"}]
    filters = [{}, {"q": "USER-1 model"}, {"q": "lab"}, {"origin": "uploaded", "open_weights": True}]
    for order, wanted, runs in product(orders, filters, ["all", "best"]):
        board = Board(split, BoardOptions(**order, **wanted, runs=runs))
        expected = chosen_plainly(board, standings)
        assert expected
        assert [row.standing.id for row in board] == [standing.id for standing in expected], board.view
        assert board.count() == len(expected), board.view
        merits = {s: (s.cost_per_task_usd, board.headline.read(s)) for s in expected if s.ranked}
        front = pareto_front(
            {standing.id: merit for standing, merit in merits.items() if merit[0] is not None}
        )
        assert {row.standing.id for row in board.best_and_cheapest(0, COST)} == set(front), board.view


def test_the_api_gives_what_the_orm_and_the_serializers_fields_would(client, split):
    add_varied_rows(split, 30, random.Random(1))
    add_run(split, 'Ünï "cödé" \N{ROBOT FACE}', [0.5] * 6, owner=None, origin="baseline", max_pictures=3)
    compare_top(split.pk)
    rows = with_ranks(list(Standing.objects.all()))
    expected = json.loads(json.dumps([Serializer.to_representation(RowOutput(), row) for row in rows]))
    assert client.get(API).json()["results"] == expected
    assert client.get(API, headers={"Accept": "application/json; indent=2"}).json()["results"] == expected


def test_rows_and_filters_follow_every_change_at_once(client, split):
    def listed(**query):
        return [(row["rank"], row["name"], row["owner"]) for row in client.get(API, query).json()["results"]]

    team, staff = Team.objects.create(name="lab", invitation="x"), User.objects.create(username="staff")
    first, second = (
        add_run(split, n, [s] * 6, owner="ada", model="m") for n, s in (("one", 0.9), ("two", 0.5))
    )
    add_run(split, "three", [0.1] * 6, team=team)
    describe_run(actor=first.owner, submission_id=first.pk, name="École", open_weights=True)
    assert (listed(q="one"), listed(q="éCOLE", open_weights=True)) == ([], [(1, "École", "ada")])

    User.objects.filter(username="ada").update(username="grace")
    Team.objects.update(name="crew")
    assert listed(q="ada") == listed(q="lab") == []
    assert (listed(q="grace", runs="best"), listed(q="crew")) == (
        [(1, "École", "grace")],
        [(3, "three", "crew")],
    )

    moderate(actor=staff, submission_id=first.pk, verdict="disqualified", reason="It looked.")
    assert listed(q="grace", runs="best") == [(1, "two", "grace")]
    publish_run(actor=second.owner, submission_id=second.pk, anonymous=True)
    assert (listed(q="grace"), listed(q="two")) == ([(None, "École", "grace")], [(1, "two", "Anonymous")])
    withdraw_run(actor=second.owner, submission_id=second.pk)
    moderate(actor=staff, submission_id=first.pk, verdict="hidden", reason="It looked.")
    assert listed() == listed(runs="best") == [(1, "three", "crew")]
    assert client.get(API, {"origin": "run_here"}).json()["count"] == 1


@pytest.mark.parametrize(("word", "found"), [("éLO", 1), ("É.O", 0), ("Ë+", 1), ("É(", 0)])
def test_an_owner_is_found_in_either_case_of_any_letter(client, split, word, found):
    add_run(split, "one", [0.5] * 6, owner="Élodie")
    add_run(split, "two", [0.5] * 6, owner="zoë+1")
    add_run(split, "three", [0.5] * 6, owner="Raphaël")
    assert client.get(API, {"q": word}).json()["count"] == found


def test_an_export_repeats_no_rank_when_runs_are_withdrawn_while_it_is_sent(client, split, monkeypatch):
    monkeypatch.setattr("leaderboard.boards.board.BATCH_SIZE", 10)
    add_rows(split, [number / 128 for number in range(120)])
    chunks = client.get("/splits/six/leaderboard.json").streaming_content
    start = next(chunks)
    for name in ("run 119", "run 0"):
        run = split.submissions.get(name=name)
        withdraw_run(actor=run.owner, submission_id=run.pk)
    exported = json.loads(start + b"".join(chunks))
    assert ([row["rank"] for row in exported["results"]], exported["count"]) == (list(range(1, 120)), 119)


def test_a_run_cannot_put_markup_on_the_board(client, split):
    words = "\"><i x='"
    fields = dict.fromkeys(["model", "provider", "reasoning_effort", "unranked_reason"], words)
    add_run(split, words, [0.5] * 6, owner=words, rankable=False, **fields)
    page = client.get("/splits/six/").text
    assert ("<i x" in page, page.count("&quot;&gt;&lt;i x=&#x27;") >= 7) == (False, True)
