"""Sorting, filtering and paging a board, and what its rows say."""

import csv
import html
import json
import re
from urllib.parse import parse_qs

import pytest

from leaderboard.boards.publishing import describe_run
from leaderboard.boards.rank_ranges import compare_top
from leaderboard.models import Scoring, Team
from tests.support.board import add_rows, add_run, add_split, tally

pytestmark = pytest.mark.database

API = "/api/v1/splits/six/leaderboard/"


@pytest.fixture
def split(db):
    return add_split("six", tasks=6)


def listed(client, **query):
    response = client.get(API, query)
    assert response.status_code == 200, response.text
    rows = [(row["rank"], row["name"]) for row in response.json()["results"]]
    on_page = re.findall(r'aria-label="Compare (.*?)"', client.get("/splits/six/", query).text)
    assert on_page == [name for _, name in rows]
    return rows


def names(client, **query):
    return [name for _, name in listed(client, **query)]


def test_any_column_sorts_best_first_and_leaves_each_run_its_rank(client, split):
    def spent(cost_usd, seconds, tokens):
        usage = {"input_tokens": tokens, "output_tokens": 0}
        return [{"cost_usd": cost_usd, "seconds": seconds, "usage": usage}]

    add_run(split, "steady", [0.5] * 6, replies=spent(3, 10, 200))
    small_rooms = [tally(0.8, targets=10, submitted=10)] * 5 + [tally(0, targets=100, finished=False)]
    add_run(split, "small rooms", small_rooms, replies=spent(None, 20, 100))
    add_run(split, "one sofa", [tally(0.025, submitted=1)] * 6, replies=spent(1, 5, 300))
    small, steady, sofa = (1, "small rooms"), (2, "steady"), (3, "one sofa")

    assert listed(client) == listed(client, sort="all_gt90") == [small, steady, sofa]
    assert listed(client, pooling="micro") == listed(client, sort="coverage") == [steady, small, sofa]
    assert listed(client, sort="submitted_mean_iou") == listed(client, sort="date") == [sofa, small, steady]
    assert listed(client, sort="cost") == listed(client, sort="time") == [sofa, steady, small]
    assert listed(client, sort="tokens") == [small, steady, sofa]
    assert listed(client, sort="center_error_m") == [steady, small, sofa]
    assert listed(client, sort="finished") == [steady, sofa, small]


def test_filters_combine_and_keep_the_whole_boards_ranks(client, split):
    add_run(split, "Alpha large", [0.9] * 6, provider="OpenAI")
    add_run(split, "Alpha small", [0.5] * 6, origin="uploaded", open_weights=True)
    add_run(split, "Beta 50%", [0.1] * 6, owner="ada", open_weights=True)
    assert listed(client, origin="uploaded") == listed(client, q=" SMALL alpha") == [(2, "Alpha small")]
    assert listed(client, open_weights="true") == [(2, "Alpha small"), (3, "Beta 50%")]
    assert listed(client, open_weights="true", origin="run_here", runs="best") == [(3, "Beta 50%")]
    assert names(client, q="ada") == names(client, q="%") == ["Beta 50%"]
    assert names(client, q="openai") == ["Alpha large"]
    assert len(names(client, q="", origin="", runs="", sort="", pooling="")) == 3
    assert "No run matches" in client.get("/splits/six/", {"q": "gamma"}).text


def test_a_search_finds_whatever_a_row_shows(client, split):
    add_run(split, "a", [0.9] * 6, model="anthropic/claude-opus-5-5", reasoning_effort="high")
    add_run(split, "b", [0.8] * 6, owner=None, origin="baseline", rankable=False)
    add_run(split, "GPT 4o", [0.7] * 6, owner="ted", open_weights=True, moderation="verified", kind="agent")
    add_run(split, "d", [0.6] * 6, anonymous=True, origin="uploaded", max_pictures=3)
    for name, searches in {
        "a": ["claude opus 5.5", "high", "High effort"],
        "b": ["baseline", "true answers"],
        "GPT 4o": ["gpt-4o", "verified", "open weights", "agent", "ted"],
        "d": ["anonymous", "uploaded", "3 pictures"],
    }.items():
        assert [names(client, q=words) for words in searches] == [[name]] * len(searches)


def test_rows_say_what_they_are_and_are_filtered_by_it(client, split):
    add_run(split, "a", [0.9] * 6, kind="agent", trained_on_generators="yes")
    add_run(split, "b", [0.8] * 6, kind="bare_model", trained_on_generators="no")
    silent = add_run(split, "c", [0.7] * 6)
    page = html.unescape(client.get("/splits/six/").text)
    assert re.findall("run here · (.*?)</small>", page) == [
        "agent with its own tools · trained on Scout's generators",
        "bare model · not trained on Scout's generators",
        "tools and training not stated",
    ]
    assert [names(client, kind=kind) for kind in ("agent", "bare_model", "not_stated")] == [
        ["a"],
        ["b"],
        ["c"],
    ]
    describe_run(actor=silent.owner, submission_id=silent.pk, trained_on_generators="no")
    assert listed(client, trained_on_generators="no") == [(2, "b"), (3, "c")]
    stated = [("agent", "yes"), ("bare_model", "no"), ("not_stated", "no")]
    exported = csv.DictReader(client.get("/splits/six/leaderboard.csv").getvalue().decode().splitlines())
    for rows in (client.get(API).json()["results"], exported):
        assert [(row["kind"], row["trained_on_generators"]) for row in rows] == stated
    assert client.get(f"/api/v1/submissions/{silent.pk}/").json()["trained_on_generators"] == "no"


def test_the_best_run_of_each_owner_or_team_and_model_is_kept(client, split):
    team = Team.objects.create(name="lab", invitation="x")
    for name, score, fields in [
        ("disqualified", 0.9, {"moderation": "disqualified"}),
        ("best", 0.8, {}),
        ("worse", 0.7, {}),
        ("other model", 0.6, {"model": "other"}),
        ("other owner", 0.5, {"owner": "ada"}),
        ("team best", 0.4, {"team": team}),
        ("team worse", 0.3, {"team": team, "owner": "ada"}),
        ("private", 0.95, {"public": False}),
    ]:
        add_run(split, name, [score] * 6, **{"model": "m"} | fields)
    assert listed(client, runs="best") == [
        (1, "best"),
        (3, "other model"),
        (4, "other owner"),
        (5, "team best"),
    ]


def test_nothing_gives_an_anonymous_runs_owner_away(client, split):
    team = Team.objects.create(name="secretlab", invitation="x")
    hidden = {"owner": "secretada", "model": "m", "anonymous": True}
    runs = [add_run(split, "one", [0.9] * 6, **hidden), add_run(split, "two", [0.8] * 6, team=team, **hidden)]
    add_run(split, "three", [0.7] * 6, **hidden)
    assert names(client, q="secret") == []
    pair = f"?run={runs[0].pk}&run={runs[1].pk}"
    routes = ["/", API, "/splits/six/", f"/compare/{pair}", f"/api/v1/compare/{pair}"]
    for route in [*routes, *(f"/splits/six/leaderboard.{kind}" for kind in ("csv", "json"))]:
        text = client.get(route).getvalue().decode()
        assert ("Anonymous" in text, "secret" in text) == (True, False), route
    add_run(split, "signed", [0.1] * 6, **hidden | {"anonymous": False})
    assert names(client, runs="best") == ["one", "two", "three", "signed"]


def test_paging_keeps_the_view(client, split):
    add_rows(split, [number / 100 for number in range(70)])
    assert 'href="?sort=cost&amp;q=run&amp;page=2"' in client.get("/splits/six/?sort=cost&q=run").text
    both = listed(client, sort="cost") + listed(client, sort="cost", page=2)
    assert sorted(both) == [(rank, f"run {70 - rank}") for rank in range(1, 71)]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"sort": "owner__password"}, "Sort by one of: all_mean_iou"),
        ({"pooling": "mean"}, "Choose from: macro, micro"),
        ({"q": "a\0"}, "q: Null characters"),
        ({"q": "a " * 200}, "no more than 100"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(client, split, query, cause):
    for route in (API, "/splits/six/", "/splits/six/leaderboard.csv", "/api/v1/splits/six/figures/cost/"):
        response = client.get(route, query)
        assert (response.status_code, cause in response.text) == (400, True), route


def test_a_row_says_how_it_stands(client, split):
    add_run(split, "a", [0.9] * 6, moderation="disqualified", moderation_reason="It solved rooms offline.")
    add_run(split, "b", [0.8] * 6, rankable=False, unranked_reason="It had 200 replies.")
    add_run(split, "c", [0.7] * 6, moderation="verified", provider="Anthropic", attempt=3)
    add_run(split, "d", [0.6] * 6, moderation="hidden")
    Scoring.objects.update(excluded=["six_room_00"])
    assert listed(client) == [(None, "a"), (None, "b"), (1, "c")]
    page = client.get("/splits/six/").text
    said = [
        "disqualified",
        "solved rooms offline",
        "200 replies",
        "verified",
        "run here, Anthropic",
        "attempt 3",
    ]
    assert [
        words
        for words in [*said, "5 tasks, after 1 left out", "answers to this split are public"]
        if words not in page
    ] == []
    assert "six_room" not in page


def test_the_lead_is_called_only_once_it_has_been_compared(client, split):
    add_run(split, "first", [0.5, 0.6, 0.7] * 2)
    add_run(split, "second", [0.1, 0.25, 0.3] * 2)
    assert "being worked out" in client.get("/splits/six/").text
    compare_top(split.pk)
    assert "a clear lead" in client.get("/").text
    assert [row["rank_range"] for row in client.get(API).json()["results"]] == [[1, 1], [2, 2]]

    add_run(split, "close", [0.7, 0.6, 0.45] * 2)
    assert "Is the gap real" not in client.get("/").text
    assert [row["rank_range"] for row in client.get(API).json()["results"]] == [None] * 3
    compare_top(split.pk)
    assert "Too close to call" in client.get("/splits/six/").text


def test_home_leads_with_ranked_runs_however_many_unranked_ones_score_more(client, split):
    add_rows(split, [0.95] * 60, ranked=False)
    add_run(split, "Oracle", [1] * 6, owner=None, origin="baseline", rankable=False)
    add_run(split, "Marker", [0.75] * 6, owner=None, origin="baseline", rankable=False)
    leader = add_run(split, "leader", [0.25] * 6)
    home = client.get("/")
    assert [row.submission.name for row in home.context["table"].rows] == ["leader"]
    assert re.findall('<i style="left:(.*?)"', home.text) == ["75.0%", "100.0%"]
    assert "leader leads on six, with 25.00% Mean IoU" in home.text
    for page in (home, client.get("/splits/six/")):
        assert page.context["glance"]["run"].pk == leader.pk


def test_the_figures_show_the_best_ranked_runs_in_any_order_and_keep_the_pooling(client, split):
    runs = [add_run(split, f"m{n}", [0.9 - n / 10] * 6, rankable=n > 0) for n in range(8)]
    page = client.get("/splits/six/?sort=date&pooling=micro").text
    query = html.unescape(re.search(r'behaviour/recall/\?(.*?)"', page)[1])
    assert parse_qs(query) == {"run": [str(run.pk) for run in runs[1:6]], "pooling": ["micro"]}


def test_the_papers_rows_are_on_one_page_each_and_obey_the_filters(client, split):
    def reported(**query):
        page = client.get("/splits/six/", {"view": "paper", **query}).text
        return re.findall('class="text run"><b>(.*?)<', page)

    add_rows(split, [0.35] * 49 + [0.3] * 50 + [0.1] * 2)
    pages = [reported(page=number) for number in (1, 2, 3)]
    assert ([len(page) for page in pages], len(set().union(*pages))) == ([4, 1, 3], 8)
    assert (reported(q="claude opus 5.5"), reported(origin="run_here")) == (["Claude Opus 5.5 (xhigh)"], [])


def test_home_shows_the_open_hidden_split(client, split):
    old, new = add_split("old", tasks=1, hidden=True), add_split("new", tasks=1, hidden=True)
    old.retired_at = old.created_at
    old.save()
    assert client.get("/").context["split"] == new
    assert client.get("/leaderboard/").url == "/splits/new/"


def test_the_papers_rows_are_there_before_any_split_with_gaps_left_as_gaps(client, db):
    results = client.get("/api/v1/papers/mapping/").json()["results"]
    assert [row["scores"]["micro"]["all_mean_iou"] for row in results] == [
        0.4171,
        0.3316,
        0.3226,
        0.3118,
        0.2083,
        0.068,
        0.0422,
        0.0348,
    ]
    for route in ("/", "/papers/mapping/"):
        row = client.get(route).text.partition("Qwen3.8 Max")[2].partition("</tr>")[0]
        assert re.findall("<td>(.*?)</td>", row) == ["\N{EN DASH}", "4.52%", "0.00%", *"\N{EN DASH}" * 3]
    bars = client.get("/api/v1/papers/mapping/figures/metrics/").json()["data"]
    assert {bar["name"]: bar["x"] for bar in bars}["Qwen3.8 Max"] == [None, 0.0452, 0]
    assert "No splits yet" in client.get("/leaderboard/").text


def test_the_paper_view_pools_finished_episodes_and_ranks_nobody(client, split):
    finished = [tally(0.2, targets=10, submitted=10), tally(0.4, targets=30, submitted=30)]
    add_run(split, "drops rooms", finished + [tally(0, finished=False)] * 4)
    add_run(split, "finishes", [0.3] * 6)
    add_run(split, "never finishes", [tally(0.9, finished=False)] * 6)
    assert listed(client, view="paper") == [
        (None, "drops rooms"),
        (None, "finishes"),
        (None, "never finishes"),
    ]
    page = client.get("/splits/six/?view=paper").text
    scores = re.findall('class="score"><b>(.*?)<', page)
    assert (scores[:6], scores[-1]) == (
        ["41.71%", "35.00%", "33.16%", "32.26%", "31.18%", "30.00%"],
        "\N{EN DASH}",
    )
    assert "not comparable" in page


def test_the_paper_view_keeps_the_papers_scorer_and_shows_no_preview(client, split):
    add_run(split, "run", [0.3] * 6)
    official = split.current_scoring
    split.current_scoring = split.scorings.create(scorer="interchangeable", version=2, based_on=official)
    split.save()
    split.scorings.create(scorer="official", version=3, stage="ready")
    exported = json.loads(client.get("/splits/six/leaderboard.json?view=paper").getvalue())
    assert (exported["scorer"], exported["scorer_version"], exported["count"]) == ("official", 2, 9)
    add_split("generated", tasks=1, scorer="interchangeable")
    assert client.get("/splits/generated/?view=paper").status_code == 400
