"""The board's figures and Compare, against cases worked out by hand."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark.scores.metrics import Tally
from benchmark.scores.pareto import pareto_front
from leaderboard.models import User
from leaderboard.web.figures import colour_of
from tests.support.board import add_rows, add_run, add_split, tally


@pytest.fixture
def split(db):
    return add_split("six", tasks=6)


def drawn(client, name, **query):
    return client.get(f"/api/v1/splits/six/figures/{name}/", query).json()


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12))
def test_the_front_is_what_nothing_dominates(points):
    def dominated(own):
        return any(other != own and other[0] <= own[0] and other[1] >= own[1] for other in points)

    front = pareto_front(dict(enumerate(points)))
    assert sorted(front) == [index for index, point in enumerate(points) if not dominated(point)]


def test_the_cost_figure_has_its_front_and_leaves_out_what_is_unknown(client, split):
    for name, score, cost_usd, seconds, fields in [
        ("dear", 0.5, 20, 1, {}),
        ("beaten", 0.25, 5, 2, {"price_source": "submitter"}),
        ("fair", 0.375, 2, 3, {}),
        ("cheap", 0.125, 0.1, 4, {}),
        ("unranked", 0.75, 0.01, 0.5, {"rankable": False}),
        ("unpriced", 0.625, None, 9, {}),
        ("free", 0.0625, 0, 9, {}),
        ("private", 0.875, 0.01, 1, {"public": False}),
    ]:
        add_run(split, name, [score] * 6, replies=[{"cost_usd": cost_usd, "seconds": seconds}], **fields)
    figure = drawn(client, "cost")
    front, *dots = figure["data"]
    axis = figure["layout"]["xaxis"]
    zero = dict(zip(axis["ticktext"], axis["tickvals"], strict=True))["$0"]
    assert (front["x"], front["y"]) == ([zero, 0.1, 2, 20], [0.0625, 0.125, 0.375, 0.5])
    assert (10 ** axis["range"][0] < zero < 0.01, front["line"]["dash"]) == (True, "dash")
    assert [dot["name"] for dot in dots] == ["unranked", "dear", "fair", "beaten", "cheap", "free"]
    assert figure["table"]["rows"][-1] == ["free", "$0.00", "6.25%", "yes"]
    assert [dot["name"] for dot in dots if "open" in dot["marker"]["symbol"]] == ["beaten"]
    assert (figure["layout"]["xaxis"]["type"], dots[1]["marker"]["color"]) == ("log", colour_of("dear"))
    assert drawn(client, "cost", axis="time")["data"][0]["x"] == [1, 9]
    assert drawn(client, "cost", axis="tokens")["data"] == []


def test_of_two_names_that_would_overlap_one_goes_to_the_legend(client, split):
    for name, score, cost_usd in [("free", 0.02, 0), ("cheap", 0.04, 0.03), ("dear", 0.4, 24)]:
        add_run(split, name, [score] * 6, replies=[{"cost_usd": cost_usd}])
    _, *dots = drawn(client, "cost")["data"]
    assert [dot["name"] for dot in dots if "text" in dot["mode"]] == ["dear", "cheap"]
    assert [dot["name"] for dot in dots if dot["showlegend"]] == ["free"]


def test_a_free_run_has_a_price_and_a_baseline_has_none(client, split):
    spent = [{"cost_usd": 0, "seconds": 2}]
    free = add_run(split, "free", [0.5] * 6, replies=spent)
    script = add_run(split, "script", [0.25] * 6, replies=spent, owner=None, origin="baseline")
    assert "$0.00 a task" in client.get("/").text
    assert drawn(client, "cost")["table"]["rows"] == [["free", "$0.00", "50.00%", "yes"]]
    rows = client.get("/api/v1/splits/six/leaderboard/?sort=time").json()["results"]
    assert [(row["cost_per_task_usd"], row["seconds_per_task"]) for row in rows] == [(0, 2), (None, None)]
    numbers = dict(client.get("/compare/", {"run": [free.pk, script.pk]}).context["numbers"])
    assert [text for text, _ in numbers["Cost per task"]] == ["$0.00", "\N{EN DASH}"]


def test_the_front_reaches_below_the_rows_that_are_drawn(client, split):
    add_rows(split, [0.9] * 60)
    add_run(split, "last and cheapest", [0.125] * 6, replies=[{"cost_usd": 0.01}])
    assert drawn(client, "cost")["data"][0]["x"][0] == 0.01


def test_the_papers_front(client):
    front = client.get("/api/v1/papers/mapping/figures/cost/").json()["data"][0]
    assert (front["x"], front["y"]) == ([0.027, 2.47, 3.06, 27.9], [0.0348, 0.3118, 0.3316, 0.4171])


def test_bars_carry_the_rows_own_intervals(client, split):
    assert drawn(client, "scores")["data"] == []
    add_run(split, "run", [tally(0.25, targets=60)] * 3 + [tally(0.75, targets=20)] * 3)
    (row,) = client.get("/api/v1/splits/six/leaderboard/").json()["results"]
    for pooling, score in {"macro": 0.5, "micro": 0.375}.items():
        bars, whiskers, _ = drawn(client, "scores", pooling=pooling)["data"]
        bounds = [score - whiskers["error_x"]["arrayminus"][0], score + whiskers["error_x"]["array"][0]]
        assert (bars["x"], bounds) == ([score], pytest.approx(row["intervals"]["all_episodes"][pooling]))


def compared(client, *runs, route="", **query):
    return client.get(f"/api/v1/compare/{route}", {"run": [run.pk for run in runs], **query})


def test_runs_are_compared_task_by_task(client, split):
    first = add_run(split, "first", [0.5, 0.5, 0.5, 0.5, 0.25, 0.75])
    mixed = add_run(split, "mixed", [0.25, 0.25, 0.25, 0.5, 0.75, 0.25])
    behind = add_run(split, "behind", [0.25, 0.3, 0.2, 0.25, 0.0, 0.5])
    found = compared(client, behind, first, mixed).json()
    assert [pair["difference"]["value"] for pair in found["pairs"]] == pytest.approx([-0.25, -0.125, 0.125])
    assert [pair["better"] for pair in found["pairs"]] == [str(first.pk), None, None]
    assert found["pairs"][2]["record"] == {"wins": 4, "ties": 1, "losses": 1}
    assert found["tasks"]["six_room_04"] == [0, 0.25, 0.75]
    assert compared(client, first, mixed, route="figures/differences/").json()["data"][0]["x"] == [0.125]
    by_task = compared(client, first, mixed, route="figures/tasks/").json()["data"]
    assert [trace["y"][:3] for trace in by_task] == [[0.5, 0.25, 0.75], [0.5, 0.75, 0.25]]
    other = compared(client, first, mixed, metric="submitted_mean_iou", pooling="micro").json()
    assert other["pairs"][0]["difference"]["value"] == pytest.approx(0.125 * 40 / 36)


def test_every_metric_that_compare_offers_can_be_compared(client, db):
    split = add_split("road", tasks=6)
    split.track_name = "vqa"
    split.save()
    sums = {key: 0 for metric in split.track.metrics for key in (metric.numerator, metric.denominator)}
    tallies = [Tally(True, sums | {"questions": 4, "sim": 4})] * 6
    runs = {"run": [add_run(split, name, tallies).pk for name in "ab"]}
    menu = client.get("/compare/", runs).text.partition('<select name="metric"')[2].partition("</select>")[0]
    offered = re.findall('value="(.*?)"', menu)
    assert ("accuracy_sim" in offered, "accuracy_real" in offered) == (True, False)
    assert {client.get("/compare/", runs | {"metric": key}).status_code for key in offered} == {200}


def test_a_hidden_split_is_compared_in_totals_alone(client, db):
    split = add_split("secret", tasks=6, hidden=True)
    runs = [add_run(split, name, [0.1234, 0.5, 0.6] * 2) for name in "ab"]
    client.force_login(User.objects.get())
    found = compared(client, *runs).json()
    assert (found["tasks"], found["pairs"][0]["record"]) == (None, None)
    texts = [compared(client, *runs, route=f"figures/{name}/").text for name in ("tasks", "differences")]
    texts.append(client.get("/compare/", {"run": [run.pk for run in runs]}).text)
    assert [text for text in texts if "secret_room" in text or "12.34" in text or "Tasks won" in text] == []


def test_compare_refuses_what_it_cannot_or_may_not_show(client, split):
    runs = [add_run(split, name, [0.5] * 6) for name in "abcde"]
    private, elsewhere = (
        add_run(split, "p", [0.5] * 6, public=False),
        add_run(add_split("x", tasks=1), "x", [0]),
    )
    for chosen, cause in [
        (runs, "not 5"),
        (runs[:1] * 2, "not 1"),
        ([runs[0], elsewhere], "different splits"),
    ]:
        assert cause in compared(client, *chosen).json()["detail"]
        assert cause in client.get("/compare/", {"run": [run.pk for run in chosen]}).text
    assert "valid UUID" in client.get("/compare/?run=nope").text
    assert "Choose from" in compared(client, *runs[:2], metric="nope").text
    assert compared(client, runs[0], private).status_code == 404
    client.force_login(private.owner)
    assert compared(client, runs[0], private, route="figures/tasks/").status_code == 200
    private.standings.all().delete()
    assert "no score" in compared(client, runs[0], private).text
