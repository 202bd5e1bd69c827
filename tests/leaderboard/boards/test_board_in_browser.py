"""Home, the leaderboard, the paper and Compare, as a reader meets them. SCREENSHOTS=DIR saves each."""

from datetime import UTC, datetime

import numpy as np
import pytest
from playwright.sync_api import expect

from leaderboard.boards.rank_ranges import compare_top
from leaderboard.models import Split
from tests.support.board import add_rows, add_run, add_split, tally
from tests.support.browser import assert_accessible, load_figures, screenshots

NAME = '<img src=x onerror="alert(1)">'
# Invented runs: name, mean score, dollars a task, and the rest.
RUNS = [
    (
        "Marker, 4 px error",
        0.74,
        0,
        {"owner": None, "origin": "baseline", "rankable": False, "attempt": None},
    ),
    (
        "Atlas Pro (xhigh)",
        0.43,
        24,
        {
            "provider": "Anthropic",
            "reasoning_effort": "xhigh",
            "moderation": "verified",
            "kind": "bare_model",
            "trained_on_generators": "no",
        },
    ),
    (
        "Borealis 2",
        0.35,
        3.1,
        {
            "provider": "OpenAI",
            "owner": "north-lab",
            "attempt": 2,
            "kind": "agent",
            "trained_on_generators": "yes",
        },
    ),
    (
        "Borealis 2 with a longer name than most runs have",
        0.358,
        5.2,
        {"anonymous": True, "origin": "uploaded"},
    ),
    ("Cirrus 72B", 0.21, 0.4, {"open_weights": True, "provider": "self-hosted", "price_source": "submitter"}),
    ("Delta", 0.2, 9, {"moderation": "disqualified", "moderation_reason": "A person played it."}),
    (NAME, 0.09, 0.9, {}),
    ("Foehn 2B", 0.02, 0, {"provider": "self-hosted", "price_source": "submitter"}),
    (
        "Marker, 16 px error",
        0.33,
        0,
        {"owner": None, "origin": "baseline", "rankable": False, "attempt": None},
    ),
    ("Ember Flash", 0.04, 0.03, {"open_weights": True, "provider": "OpenRouter"}),
]


@pytest.fixture
def split(transactional_db):
    split, dice = add_split("official", tasks=80), np.random.default_rng(0)
    difficulty = dice.normal(1, 0.15, 80)
    for name, mean, cost_usd, fields in RUNS:
        scores = (mean * (difficulty + dice.normal(0, 0.2, 80))).clip(0, 0.9).tolist()
        tallies = [tally(score, finished=bool(dice.random() > 0.03)) for score in scores]
        usage = {"input_tokens": int(4e5 * cost_usd**0.6), "output_tokens": 0}
        reply = {"cost_usd": cost_usd, "seconds": 300 * cost_usd**0.4, "usage": usage}
        model = name.lower().replace(" ", "-")[:10]
        add_run(split, name, tallies, replies=[reply], **{"model": model, "price_source": "list"} | fields)
    compare_top(split.pk)
    return split


def run_names(page):
    return page.get_by_role("region", name="Leaderboard").locator("tbody th > a").all_inner_texts()


@pytest.mark.slow
def test_a_reader_goes_from_home_to_a_comparison(page, live_server, split):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    response = page.goto(live_server.url)
    assert "default-src 'self'" in response.headers["content-security-policy"]
    expect(page.get_by_text("Yes: a clear lead")).to_be_visible()
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert not any("plotly" in url for url in requested)
    assert_accessible(page)
    screenshots(page, "home")

    page.get_by_role("link", name="Leaderboard", exact=True).click()
    assert load_figures(page)[:2] == ["drawn"] * 2
    expect(page.locator(".ytick").filter(has_text=NAME[:20]).first).to_be_visible()
    assert NAME in run_names(page)
    assert_accessible(page)
    screenshots(page, "board")

    for name in ("Atlas Pro (xhigh)", "Borealis 2", RUNS[3][0]):
        page.get_by_label(f"Compare {name}", exact=True).check()
    page.get_by_role("button", name="Compare", exact=True).click()
    verdicts = page.get_by_role("region", name="Paired differences").locator(".tag")
    expect(verdicts).to_have_text(["A is better", "A is better", "Too close to call"])
    assert load_figures(page)[:2] == ["drawn"] * 2
    assert_accessible(page)
    screenshots(page, "compare")


def test_ticks_outlive_paging_and_searching_and_compare_adds_and_removes_runs(page, live_server, split):
    add_rows(split, [0.01] * 50)
    page.goto(f"{live_server.url}/splits/official/?pooling=micro")
    for name in ("Delta", "Atlas Pro (xhigh)"):
        page.get_by_label(f"Compare {name}", exact=True).check()
    page.get_by_role("link", name="Next").click()
    page.get_by_label("Compare run 49").check()
    page.get_by_role("button", name="Untick Delta").click()
    page.get_by_label("Search", exact=True).fill("atlas")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Compare Atlas Pro (xhigh)")).to_be_checked()
    screenshots(page, "board-ticks")
    page.get_by_role("button", name="Compare", exact=True).click()
    sides = page.locator(".sides dt a")
    expect(sides).to_have_text(["Atlas Pro (xhigh)", "run 49"])

    page.get_by_text("Add a run").click()
    page.get_by_label("Search", exact=True).fill("ember")
    page.keyboard.press("Enter")
    expect(page.locator(".offers li")).to_have_count(1)
    page.get_by_role("link", name="Ember Flash").click()
    page.get_by_role("link", name="Remove B: run 49").click()
    expect(sides).to_have_text(["Atlas Pro (xhigh)", "Ember Flash"])
    expect(page.get_by_label("Averaging")).to_have_value("micro")


def test_after_back_the_controls_show_what_the_table_is_filtered_by(page, live_server, split):
    page.goto(f"{live_server.url}/splits/official/?kind=not_stated")
    search, origin = page.get_by_label("Search", exact=True), page.get_by_label("How it was obtained")
    search.fill("borealis")
    origin.select_option("uploaded")
    with page.expect_navigation():
        page.get_by_role("button", name="Apply").click()
    assert run_names(page) == [RUNS[3][0]]
    page.go_back()
    assert (search.input_value(), origin.input_value(), "Delta" in run_names(page)) == ("", "", True)
    # Playwright keeps no page in memory, so the event that a browser sends for one is made here.
    page.get_by_label("Bare or agent").select_option("agent")
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(page.get_by_label("Bare or agent")).to_have_value("not_stated")


def test_a_phone_shows_every_track_at_once_and_keeps_names_beside_numbers(page, live_server, split):
    for slug in ("vqa-old", "vqa-older", "vqa-new", "vqa-open"):
        add_split(slug, tasks=1, hidden=slug != "vqa-open")
    Split.objects.filter(slug__startswith="vqa").update(track_name="vqa")
    Split.objects.filter(slug__contains="old").update(retired_at=datetime(2026, 1, 1, tzinfo=UTC))
    for width, height in ((1280, 800), (390, 664)):
        page.set_viewport_size({"width": width, "height": height})
        page.goto(live_server.url)
        tracks = page.get_by_role("navigation", name="Tracks").get_by_role("link")
        expect(tracks).to_have_count(3)
        expect(tracks.last).to_be_in_viewport(ratio=1)

    tracks.filter(has_text="MetaVQA questions").click()
    boards = page.get_by_role("navigation", name="Boards of").get_by_role("link")
    expect(boards).to_have_text(["vqa-new hidden tasks", "vqa-open public", "The paper's results"])
    page.get_by_text("Retired (2)").click()
    boards.filter(has_text="vqa-older").click()
    expect(page.locator(".splits [aria-current]")).to_be_visible()
    screenshots(page, "board-retired")

    tracks.filter(has_text="SpatialScout").click()
    row = page.get_by_role("row").filter(has_text="Delta")
    row.get_by_role("cell").last.scroll_into_view_if_needed()
    expect(row.get_by_role("link", name="Delta")).to_be_in_viewport(ratio=1)


def test_a_phone_shows_whole_bars_and_four_runs_side_by_side(page, live_server, split):
    page.set_viewport_size({"width": 390, "height": 664})
    runs = "&".join(f"run={run.pk}" for run in split.submissions.all()[:4])
    for path, cells in (("/", ".lined .bar"), (f"/compare/?{runs}", ".even td:last-child")):
        page.goto(live_server.url + path)
        cell = page.locator(cells).first.bounding_box()
        card = page.locator(".scroll", has=page.locator(cells)).bounding_box()
        assert cell["x"] + cell["width"] <= card["x"] + card["width"], path


def test_the_table_works_by_keyboard_without_javascript(browser, live_server, split):
    page = browser.new_page(java_script_enabled=False)
    page.goto(f"{live_server.url}/splits/official/")

    def tab_to(locator):
        for _ in range(60):
            if locator.and_(page.locator(":focus")).count():
                return
            page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {locator}")

    def enter():
        with page.expect_navigation():
            page.keyboard.press("Enter")

    tab_to(page.get_by_role("link", name="Cost per task"))
    enter()
    expect(page.locator("[aria-sort=ascending]")).to_have_text("Cost per task")
    tab_to(page.get_by_label("Search", exact=True))
    page.keyboard.type("borealis")
    enter()
    assert (run_names(page), "sort=cost" in page.url) == (["Borealis 2", RUNS[3][0]], True)
    for box in page.locator(".pick input").all():
        tab_to(box)
        page.keyboard.press("Space")
    tab_to(page.get_by_role("button", name="Compare"))
    enter()
    expect(page.get_by_text("Too close to call")).to_be_visible()


@pytest.mark.slow
def test_the_paper_and_the_empty_and_long_boards(page, live_server, transactional_db):
    def look(route, name):
        page.goto(live_server.url + route)
        assert "failed" not in load_figures(page)
        assert_accessible(page)
        screenshots(page, name)

    look("/", "home-empty")
    look("/papers/mapping/", "paper")
    assert load_figures(page) == ["drawn"] * 3
    look("/compare/", "compare-empty")
    split = add_split("official", tasks=5)
    look("/splits/official/", "board-empty")
    add_rows(split, np.random.default_rng(0).beta(2, 6, 1_000).tolist())
    compare_top(split.pk)
    look("/splits/official/?q=nothing", "board-no-match")
    look("/splits/official/?sort=cost&page=7", "board-long")
    expect(page.get_by_text("Page 7 of 20")).to_be_visible()


@pytest.mark.slow
def test_our_rows_stand_beside_the_papers(page, live_server, split):
    page.goto(f"{live_server.url}/splits/official/")
    page.get_by_role("link", name="As in the paper").click()
    expect(page.get_by_role("rowheader").filter(has_text="reported")).to_have_count(8)
    assert load_figures(page)[:2] == ["drawn"] * 2
    assert_accessible(page)
    screenshots(page, "board-paper")
