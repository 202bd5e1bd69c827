"""The forms that start, resume and publish a run keep what was typed, and offer only what can work."""

import pytest
from playwright.sync_api import expect

from leaderboard.models import Submission, User
from leaderboard.runs.status import fail_by_our_fault
from tests.support.browser import assert_accessible, screenshots, sign_in
from tests.support.site import KEY


@pytest.fixture
def visit(page, live_server, alice):
    sign_in(page, live_server, alice)
    return lambda path: page.goto(live_server.url + path)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_refusal_keeps_the_key_and_names_fields_by_their_labels(page, visit, endpoint):
    visit("/submit/")
    typed = {"Name": "Mine", "Base URL": endpoint.url, "Model": "m", "API key": KEY, "Cost cap, $": "5"}
    for label, text in (typed | {"Concurrency": "900"}).items():
        page.get_by_label(label, exact=True).fill(text)
    press(page, "Start the run")
    expect(page.locator(".errorlist")).to_contain_text("less than or equal to 80")
    expect(page.get_by_label("Concurrency")).to_be_focused()
    screenshots(page, "submit-refused")
    page.get_by_label("Concurrency").fill("2")
    press(page, "Start the run")
    expect(page.get_by_role("alert")).to_contain_text("leave “Cost cap, $” out")
    page.get_by_label("Cost cap").fill("")
    press(page, "Start the run")
    expect(page.locator(".status")).to_have_text("queued")
    assert Submission.objects.get().endpoint(with_secrets=True).api_key == KEY


def test_the_form_shows_quotas_and_starts_on_a_split_that_can_be_run(alice, settings):
    def offered(path="/submit/"):
        form = alice.pages.get(path).context["form"]
        ((_, choices),) = form.fields["split"].widget.choices
        return form["split"].value(), [label for _, label in choices]

    settings.SCOUT_HIDDEN_RUNS_PER_MONTH = 1
    assert offered() == ("secret", ["secret · 1 of 1 runs left", "boxes · 200 of 200 runs left"])
    assert offered("/submit/?split=boxes")[0] == "boxes"
    assert offered("/submit/upload/") == ("boxes", ["boxes · 200 of 200 runs left"])
    User.objects.update(approved=False)
    for path in ("/submit/", "/submit/?split=secret"):
        assert offered(path) == ("boxes", ["secret · not open to you yet", "boxes · 200 of 200 runs left"])
    User.objects.update(approved=True)
    alice.submit(split="secret")
    assert offered() == ("boxes", ["secret · 0 of 1 runs left", "boxes · 200 of 200 runs left"])


def test_a_pause_brings_the_resume_form_and_keeps_what_is_being_typed(page, visit, alice):
    visit(f"/submissions/{(run := alice.submit())}/")
    page.locator("#owner summary").click()
    page.get_by_label("weights are open").check()
    page.get_by_label("Description").fill("Half a sent")
    alice.act(run, "pause")
    expect(page.get_by_label("Concurrency")).to_have_value("8")
    expect(page.get_by_label("Description")).to_have_value("Half a sent")
    expect(page.get_by_label("Description")).to_be_focused()
    expect(page.get_by_label("weights are open")).to_be_checked()
    screenshots(page, "resume")
    page.get_by_label("Concurrency").fill("2")
    press(page, "Resume")
    expect(page.locator(".status")).to_have_text("queued")
    assert alice.read(run)["concurrency"] == 2


def test_the_resume_form_asks_for_a_key_that_was_erased(page, visit, alice):
    run = alice.submit(endpoint={"stream": False})
    fail_by_our_fault(Submission.objects.get(), "It crashed.")
    visit(f"/submissions/{run}/")
    expect(page.locator("#resume")).not_to_contain_text("keep the stored")
    press(page, "Resume")
    expect(page.locator(".errorlist")).to_contain_text("Give the key")
    assert_accessible(page)
    screenshots(page, "resume-without-key")
    page.get_by_label("API key").fill("sk-another-key")
    page.get_by_label("without a stream").uncheck()
    press(page, "Resume")
    expect(page.locator(".status")).to_have_text("queued")
    resumed = Submission.objects.get()
    assert (resumed.endpoint(with_secrets=True).api_key, resumed.adjustments) == ("sk-another-key", [])


def test_publishing_saves_what_was_typed_and_only_that(page, visit, alice):
    visit(f"/submissions/{(run := alice.submit())}/")
    page.locator("#owner summary").click()
    alice.api.patch(f"/api/v1/submissions/{run}/", {"name": "Renamed meanwhile"}, "application/json")
    page.get_by_label("Description").fill("Two\nlines")
    press(page, "List it when it ends")
    expect(page.locator("#owner summary")).to_contain_text("public once scored")
    page.get_by_label("Link to the code").fill("https://example.org/code")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("details are saved")
    saved = Submission.objects.values_list("name", "description", "code_url", "public", "anonymous").get()
    assert saved == ("Renamed meanwhile", "Two\nlines", "https://example.org/code", True, False)


def test_a_run_that_will_get_no_score_is_not_called_public(alice):
    alice.act(run := alice.submit(public=True), "cancel")
    for path in ("/account/", f"/submissions/{run}/"):
        words = " ".join(alice.pages.get(path).text.split()).replace("> ", ">").replace(" <", "<")
        assert (">private<" in words, ">public" in words) == (True, False)
