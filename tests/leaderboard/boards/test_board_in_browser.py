"""Home, the leaderboard, the paper and Compare, as a reader meets them. SCREENSHOTS=DIR saves each."""

import numpy as np
import pytest
from playwright.sync_api import expect

from leaderboard.boards.rank_ranges import compare_top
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
        {"provider": "Anthropic", "reasoning_effort": "xhigh", "moderation": "verified"},
    ),
    ("Borealis 2", 0.35, 3.1, {"provider": "OpenAI", "owner": "north-lab", "attempt": 2}),
    (
        "Borealis 2 with a longer name than most runs have",
        0.358,
        5.2,
        {"anonymous": True, "origin": "uploaded"},
    ),
    ("Cirrus 72B", 0.21, 0.4, {"open_weights": True, "provider": "self-hosted", "price_source": "submitter"}),
    ("Delta", 0.2, 9, {"moderation": "disqualified", "moderation_reason": "It failed the control rooms."}),
    (NAME, 0.09, 0.9, {}),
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
    page.get_by_role("button", name="Compare").click()
    verdicts = page.get_by_role("region", name="Paired differences").locator(".tag")
    expect(verdicts).to_have_text(["A is better", "A is better", "Too close to call"])
    assert load_figures(page)[:2] == ["drawn"] * 2
    assert_accessible(page)
    screenshots(page, "compare")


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
