"""The account, the rules and the API's page, in a real browser."""

import re

import pytest

from leaderboard.web.api.openapi import sections
from tests.support.browser import assert_accessible, screenshots

PASSWORD = "a long phrase 1"


def look_at(page, name):
    assert_accessible(page)
    screenshots(page, name)


def test_a_forgotten_password_is_reset_once_by_email(page, live_server, alice, settings, mailoutbox):
    settings.SCOUT_SENDS_MAIL, settings.SCOUT_PUBLIC_URL = True, live_server.url
    alice.user.email = "alice@example.org"
    alice.user.set_password("forgotten")
    alice.user.save()
    page.goto(f"{live_server.url}/accounts/login/")
    look_at(page, "login")
    page.get_by_text("Forgot your password?").click()
    page.get_by_label("Email").fill("Alice@example.org")
    page.get_by_role("button", name="Send me a link").click()
    page.get_by_role("heading", name="Check your email").wait_for()
    page.goto(link := re.search(r"http\S+", mailoutbox[0].body)[0])
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Save").click()
    page.get_by_text("No runs yet").wait_for()
    page.goto(link)
    assert page.get_by_text("has been used").is_visible()
    alice.user.refresh_from_db()
    assert alice.user.check_password(PASSWORD)


def test_a_site_without_mail_says_so_instead_of_pretending(site, client):
    assert "sends no email" in client.post("/accounts/reset/", {"email": "a@example.org"}).text


def test_changing_the_address_takes_the_password(alice):
    alice.user.set_password(PASSWORD)
    alice.user.save()
    alice.pages.force_login(alice.user)
    for password, email in (("wrong", ""), (PASSWORD, "new@example.org")):
        alice.pages.post("/account/email/", {"email": "new@example.org", "password": password})
        alice.user.refresh_from_db()
        assert alice.user.email == email


def test_changing_the_password_takes_the_old_one_and_keeps_the_session(alice):
    def change(new, **old):
        return alice.pages.post(
            "/account/password/", {"new_password1": new, "new_password2": new, **old}
        ).status_code

    assert change(PASSWORD) == 302  # It had none.
    assert [change("three red sofas", old_password=old) for old in ("wrong", PASSWORD)] == [200, 302]
    alice.user.refresh_from_db()
    assert (alice.user.check_password("three red sofas"), alice.pages.get("/account/").status_code) == (
        True,
        200,
    )


def test_the_account_shows_runs_quota_tokens_and_the_team(page, live_server, alice, worker):
    alice.submit(name="<b>First</b> try", split="secret")
    worker.drain()
    alice.submit(name="A second run, with a rather long name that has to wrap on a phone")
    page.context.add_cookies(
        [{"name": "sessionid", "value": alice.pages.cookies["sessionid"].value, "url": live_server.url}]
    )
    page.goto(f"{live_server.url}/account/")
    assert "40.00%" in page.get_by_role("row", name="<b>First</b> try").inner_text()
    assert page.locator(".tiles dd").all_inner_texts() == ["2 of 3", "199 of 200"]
    page.get_by_label("Team name").fill("lab")
    page.get_by_role("button", name="Start a team").click()
    page.get_by_role("heading", name="Team lab").wait_for()
    page.get_by_role("button", name="Make a token").click()
    token = page.locator("#new-token").inner_text()
    look_at(page, "account")
    page.get_by_role("row", name=token[:12]).get_by_role("button", name="Revoke").click()
    page.get_by_role("button", name="Revoke the token").click()
    page.get_by_role("heading", name="API tokens").wait_for()
    page.get_by_role("row", name=token[:12]).wait_for(state="detached")
    assert (
        alice.api.get("/api/v1/submissions/", headers={"Authorization": f"Bearer {token}"}).status_code == 401
    )


@pytest.mark.slow
def test_the_rules_and_the_api_can_be_read(page, live_server, site, client, settings):
    settings.SCOUT_HIDDEN_RUNS_PER_MONTH = 7
    page.goto(f"{live_server.url}/rules/")
    assert "7 runs on each hidden split" in page.inner_text("main")
    look_at(page, "rules")
    page.get_by_role("link", name="API", exact=True).click()
    page.locator("#submissions_create summary").click()
    assert (
        page.locator("details[open] dt", has_text="endpoint.base_url").first.inner_text().endswith("required")
    )
    look_at(page, "api")
    described = client.get("/api/v1/schema/").json()["paths"]
    assert {operation.path for section in sections().values() for operation in section} == set(described)


@pytest.mark.slow
def test_from_signing_up_through_approval_to_deletion(page, live_server, staff, settings, mailoutbox):
    settings.SCOUT_SENDS_MAIL, settings.SCOUT_PUBLIC_URL = True, live_server.url
    page.goto(f"{live_server.url}/accounts/signup/")
    page.get_by_label("Username").fill("ann")
    page.get_by_label("Email").fill("ann@example.org")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    page.get_by_text("A link is on its way").wait_for()
    look_at(page, "submit-unapproved")
    page.get_by_role("link", name="a confirmed email address").click()
    page.get_by_label("Who you are").fill("Ann, of the vision lab. We are testing a 7B model.")
    page.get_by_role("button", name="Ask for approval").click()
    page.get_by_text("You have asked").wait_for()
    look_at(page, "approval")
    page.goto(f"{live_server.url}/account/")
    look_at(page, "account-unapproved")

    anns = page.context.cookies()
    page.context.add_cookies(
        [{"name": "sessionid", "value": staff.pages.cookies["sessionid"].value, "url": live_server.url}]
    )
    page.goto(f"{live_server.url}/admin/")
    page.get_by_role("link", name="1 to approve").click()
    look_at(page, "admin-approval")
    page.get_by_role("button", name="Approve ann").click()
    page.get_by_text("Approved ann.").wait_for()

    page.context.add_cookies(anns)
    page.goto(f"{live_server.url}/account/")
    assert page.get_by_text("hidden split needs").count() == 0
    page.get_by_role("link", name="Delete your account").click()
    look_at(page, "delete")
    page.get_by_label("Type your account's name").fill("ann")
    page.get_by_label("Your password").fill(PASSWORD)
    page.get_by_role("button", name="Delete my account").click()
    page.get_by_text("Your account is deleted").wait_for()

    settings.SCOUT_IS_PUBLIC, settings.SCOUT_RATE_LIMITS = True, {"pages": "1/hour"}
    assert [page.goto(f"{live_server.url}/rules/").status for _ in range(2)] == [200, 429]
    look_at(page, "too-many")
    assert ["429" in problem for problem in page.problems] == [True]
    page.problems.clear()
