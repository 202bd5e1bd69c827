import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmark.scores.latex_text import escape
from leaderboard.boards.standings import save_standing
from leaderboard.web.exports.citations import cite_run
from tests.support.board import add_rows, add_run, add_split, tally

FORMULAS = ["=1+1", "+A1", "-2", "@SUM(A1)", "\t=1", "\r\n=1", "\N{FULLWIDTH EQUALS SIGN}1"]
TEX = "[x] \\input{/etc/passwd} 50% $&_#^^5c~ }\n\\end{tabular}"


@pytest.fixture
def split(db):
    return add_split("six", tasks=6)


def export(client, extension, **query):
    text = client.get(f"/splits/six/leaderboard.{extension}", query).getvalue().decode()
    return re.sub(r"\\raggedright |\\allowbreak\{\}", "", text)


def read_csv(client, **query):
    return list(csv.DictReader(io.StringIO(export(client, "csv", **query), newline="")))


def test_every_format_has_the_whole_view_and_names_split_scorer_and_version(client, split, monkeypatch):
    monkeypatch.setattr("leaderboard.boards.board.BATCH_SIZE", 25)
    add_rows(split, [number / 64 for number in range(60)])
    add_run(split, "filtered out", [1] * 6, origin="uploaded")
    view = {"q": "run", "sort": "date", "pooling": "micro"}
    rows = read_csv(client, **view)
    assert [(row["rank"], float(row["all_mean_iou"])) for row in rows] == [
        (str(2 + i), (59 - i) / 64) for i in range(60)
    ]
    assert {(r["split"], r["scorer"], r["scorer_version"], r["pooling"]) for r in rows} == {
        ("six", "official", "2", "micro")
    }
    assert (rows[0]["coverage"], rows[-1]["cost_per_task_usd"]) == ("1.0", "")

    exported = json.loads(export(client, "json", **view))
    assert (exported["split"], exported["scorer"], exported["scorer_version"]) == ("six", "official", 2)
    assert exported["format"] == 1
    assert exported["results"][:50] == client.get("/api/v1/splits/six/leaderboard/", view).json()["results"]

    tex = export(client, "tex", **view)
    assert "split six, scorer official v2" in tex
    assert tex.count("run here") == 60
    assert r"2 & run 59 & m & 92.19\% &" in tex


def test_a_caption_says_how_the_rows_were_chosen_and_ranked(client, split):
    view = {"q": "lab", "origin": "uploaded", "kind": "agent", "open_weights": "true", "runs": "best"}
    caption = re.search(r"caption\{(.*)\}", export(client, "tex", **view, sort="cost", pooling="micro"))[1]
    assert "micro averages" in caption
    assert caption.endswith(
        "by macro Mean IoU. Sorted by Cost per task. Filtered to: uploaded; agent with its own tools; "
        "open weights; rows that mention ``lab''; the best run of each owner and model."
    )


def test_a_baseline_has_no_cost_in_any_format(client, split):
    add_run(split, "script", [0.5] * 6, replies=[{"cost_usd": 0}], owner=None, origin="baseline")
    assert (read_csv(client)[0]["cost_per_task_usd"], "$" in export(client, "tex")) == ("", False)


@given(st.text())
def test_any_text_becomes_one_line_of_ascii_with_balanced_braces(text):
    escaped = escape(text, may_break=True)
    assert (escaped.isascii(), escaped.isprintable(), escaped.count("{")) == (True, True, escaped.count("}"))


def test_an_empty_board_exports_its_header(client, split):
    assert export(client, "csv").startswith("rank,")
    assert json.loads(export(client, "json"))["results"] == []


def test_the_paper_view_exports_the_reported_rows_with_their_gaps(client, split):
    add_run(split, "ours", [0.35] * 6)
    rows = read_csv(client, view="paper")
    assert [(row["origin"], row["all_gt0"], row["rank"]) for row in rows[:3]] == [
        ("reported", "0.7736", ""),
        ("run_here", "0.7", ""),
        ("reported", "", ""),
    ]
    tex = export(client, "tex", view="paper")
    assert r"Kimi-K3 & Kimi-K3 & 4.22\% & -- & --" in tex


def test_no_cell_of_the_csv_is_a_formula(client, split):
    for words in [*FORMULAS, 'plain, "quoted"\n=é']:
        add_run(split, words, [0.5] * 6, owner=words, rankable=False, unranked_reason=words)
    *rows, plain = read_csv(client)
    for field in ("name", "model", "owner", "unranked_reason"):
        assert [row[field] for row in rows] == ["'" + re.sub(r"\s", " ", words) for words in FORMULAS]
    assert plain["name"] == 'plain, "quoted" =é'


def test_names_stay_text_in_latex_and_bibtex(client, split):
    run = add_run(split, TEX, [0.5] * 6)
    tex = export(client, "tex", q="\n\\input")
    assert (tex.count("\\end{tabular}") - tex.count("\\begin{tabular}"), "\\input" in tex, "^^" in tex) == (
        0,
        False,
        False,
    )
    head, row, *_ = (re.findall(r"(?<!\\)[&%]", line) for line in tex.splitlines() if line.endswith("\\\\"))
    assert head == row
    entry = cite_run(run)
    assert (entry.count("{") - entry.count("}"), "\\input" in entry, len(entry.splitlines())) == (0, False, 7)


def test_a_citation_names_the_board_and_the_paper(client, split):
    text = client.get("/splits/six/leaderboard.bib").text
    assert re.findall(r"@misc\{(.*),", text) == ["scout-six", "zhang2026spatialscout"]
    assert "Scorer official v2" in text


def test_a_badge_is_for_published_runs_and_holds_no_words_of_theirs(client, split):
    add_run(split, "ahead", [0.5] * 6)
    run, private = add_run(split, "<script>", [0.25] * 6), add_run(split, "p", [0.9] * 6, public=False)
    response = client.get(f"/submissions/{run.pk}/badge.svg")
    words = [text.text for text in ElementTree.fromstring(response.text).iterfind(".//{*}text")]
    assert (response["Content-Type"], words) == ("image/svg+xml", ["Scout six", "Mean IoU 25.00% · rank 2"])
    assert "script" not in response.text
    assert f"/submissions/{run.pk}/badge.svg)](" in client.get(run.get_absolute_url()).text
    client.force_login(private.owner)
    assert client.get(f"/submissions/{private.pk}/badge.svg").status_code == 404
    assert "badge.svg" not in client.get(private.get_absolute_url()).text


def test_a_task_that_is_left_out_is_named_in_citations_and_adds_nothing_to_the_cost(client, split):
    run = add_run(split, "ours", [0.5] * 6, replies=[{"cost_usd": usd} for usd in (90, 1, 3)])
    scoring = split.current_scoring
    scoring.excluded = ["six_room_00"]
    scoring.save()
    save_standing(scoring, run, {task.name: tally(0.5) for task in scoring.tasks_of(run)})
    assert read_csv(client)[0]["cost_per_task_usd"] == "2.0"
    for text in (
        *(export(client, kind) for kind in ("tex", "bib")),
        cite_run(run),
    ):
        assert "official v2 with 1 of 6 tasks left out, protocol v1" in text
