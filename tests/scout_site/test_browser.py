import pytest
from playwright.sync_api import expect

from tests.support.endpoint import PLAN, PLAN_SCORES, failure, follow
from tests.support.sample import DESERVED, import_sample, sample_player
from tests.support.site import KEY, Gate

NAME = '<img src=x onerror="alert(1)"> & co'
expect.set_options(timeout=60_000)


def sign_up_and_fill_in(page, service, endpoint):
    page.goto(service.url)
    page.get_by_role("link", name="Sign up").click()
    page.get_by_label("Username").fill("ada")
    for label in ("Password", "Password confirmation"):
        page.get_by_label(label, exact=True).fill("three red sofas")
    page.get_by_role("button", name="Sign up").click()
    page.get_by_label("Name", exact=True).fill(NAME)
    page.get_by_label("Base URL").fill(endpoint.url)
    page.get_by_label("Model", exact=True).fill("mock")
    page.get_by_label("API key").fill(KEY)


def expect_row(page, scores):
    page.get_by_role("link", name="Leaderboard").click()
    row = page.get_by_role("region", name="Leaderboard").get_by_role("row").filter(has_text=NAME)
    shown = [text.split()[0].removesuffix("%") for text in row.get_by_role("cell").all_inner_texts()[1:10]]
    assert shown == ["1", *(f"{100 * value:.2f}" for value in scores.values())]


@pytest.mark.slow
def test_the_form_scores_the_real_apartments(page, service, endpoint):
    import_sample(service)
    endpoint.reply = sample_player()
    service.serve()
    sign_up_and_fill_in(page, service, endpoint)
    page.get_by_label("Publish on the leaderboard").check()
    page.get_by_role("button", name="Start the run").click()
    expect(page.locator(".status")).to_have_text("done")
    expect_row(page, DESERVED)


def test_a_run_is_estimated_watched_resumed_and_published_on_a_phone(page, service, endpoint):
    service.add_boxes()
    gate = Gate(lambda r: failure(402, "Pay up") if r in gate.waiting else follow(PLAN)(r), turn=2)
    endpoint.reply = gate
    service.serve()
    page.set_viewport_size({"width": 390, "height": 800})
    sign_up_and_fill_in(page, service, endpoint)
    expect(page.locator("#estimate")).to_contain_text("no listed price")
    page.get_by_label("Provider").select_option("Anthropic")
    page.get_by_label("Model", exact=True).fill("claude-sonnet-4-5")
    expect(page.get_by_label("API format")).to_have_value("anthropic")
    expect(page.locator("#estimate")).to_contain_text("costs roughly $")
    page.get_by_label("Base URL").fill(endpoint.url)
    page.get_by_role("button", name="Start the run").click()

    expect(page.get_by_role("cell", name="playing")).to_have_count(3)
    service.wait(lambda: len(gate.waiting) == 3)
    gate.open()
    expect(page.locator("#progress")).to_contain_text("no credit left")
    page.get_by_role("button", name="Resume").click()
    page.get_by_role("button", name="Publish").click(timeout=60_000)
    expect(page.locator("#progress")).to_contain_text("rank 1")
    expect_row(page, PLAN_SCORES)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
