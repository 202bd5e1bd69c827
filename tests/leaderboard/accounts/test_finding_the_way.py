"""Whoever is signed out, refused or banned is told so, and is led on to what they came for."""

import re

import pytest
from django.test import Client
from playwright.sync_api import expect

from leaderboard.models import Team, User
from tests.support.browser import screenshots, sign_in
from tests.support.endpoint import failure
from tests.support.site import Account, submission_body

PASSWORD = "a long phrase 1"


@pytest.fixture
def ann(alice, settings):
    """Has a password, and a confirmed address on a site that sends mail."""
    settings.SCOUT_SENDS_MAIL = True
    alice.user.set_password(PASSWORD)
    alice.user.email = alice.user.confirmed_email = "ann@example.org"
    alice.user.save()
    alice.pages.force_login(alice.user)
    return alice


def path_in(mail):
    return re.findall(r"http://[^/]+(\S+)", mail.body)[-1]


def sign_in_at(client, url, password=PASSWORD):
    return client.post(url, {"username": "alice", "password": password}, follow=True)


@pytest.mark.parametrize("link", ["Make an account", "Sign up"])
def test_signing_up_from_an_invitation_leads_back_to_it(page, live_server, alice, link):
    alice.pages.post("/account/team/", {"name": "lab"})
    page.goto(f"{live_server.url}/teams/join/{Team.objects.get().invitation}/")
    page.get_by_role("link", name=link).click()
    for name in ("alice", "ben"):  # The first is refused.
        page.get_by_label("Username").fill(name)
        for label in ("Password", "Password confirmation"):
            page.get_by_label(label, exact=True).fill(PASSWORD)
        page.get_by_role("button", name="Sign up").click()
        page.get_by_text("This name is taken" if name == "alice" else "Join lab").wait_for()
    page.get_by_role("button", name="Join the team").click()
    expect(page.locator("#team")).to_contain_text("ben")


@pytest.mark.parametrize("elsewhere", ["https://example.org/", "//example.org/", "/\\example.org", "logout"])
def test_signing_up_never_leads_to_another_site(site, client, elsewhere):
    fields = {"username": "ben", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post("/accounts/signup/", fields, query_params={"next": elsewhere}).url == "/submit/"


def test_a_teams_paused_run_is_mailed_to_all_with_its_deadline_and_a_link_that_signs_in(
    ann, bob, endpoint, worker, mailoutbox, client
):
    Account("stranger", endpoint)
    for name in ("bob", "stranger"):
        User.objects.filter(username=name).update(email=f"{name}@example.org")
    bob.pages.post("/account/team/", {"name": "lab"})
    ann.pages.post(f"/teams/join/{Team.objects.get().invitation}/")
    usual = endpoint.reply
    endpoint.reply = lambda request: failure(402, "Pay up") if request.seen.turn == 2 else usual(request)
    run = bob.submit()
    worker.drain()
    mails = [mail for mail in mailoutbox if mail.subject.endswith("paused")]
    assert sorted(mail.to for mail in mails) == [["ann@example.org"], ["bob@example.org"]]
    assert "Unless it is resumed by 20" in mails[0].body
    shown = sign_in_at(client, client.get(path_in(mails[0])).url)
    assert (shown.request["PATH_INFO"], "Unless it is resumed" in shown.text) == (
        f"/submissions/{run}/",
        True,
    )


def test_a_private_runs_own_address_offers_to_sign_in(ann, client):
    address = f"/submissions/{ann.submit()}/"
    missing = client.get(address)
    assert (missing.status_code, f'href="/accounts/login/?next={address}"' in missing.text) == (404, True)


def test_a_button_pressed_after_the_session_ended_leads_back_to_its_page(ann):
    address = f"/submissions/{(run := ann.submit())}/"
    buttons = {f"{address}{name}/": address for name in ("pause", "resume", "publish", "share")}
    for tail in ("tokens", "tokens/1/revoke", "team", "team/invitation", "email/resend"):
        buttons[f"/account/{tail}/"] = "/account/"
    for button, its_page in buttons.items():
        asked = (client := Client()).post(button, follow=True)
        assert "nothing was done" in asked.text
        assert sign_in_at(client, asked.redirect_chain[0][0]).request["PATH_INFO"] == its_page
        assert client.get(button).url == its_page
    assert (ann.read(run)["status"], ann.user.tokens.count()) == ("queued", 1)


def test_a_page_from_an_earlier_session_says_what_to_do(ann):
    refused = Client(enforce_csrf_checks=True).post("/account/tokens/")
    assert (refused.status_code, "Reload it" in refused.text) == (403, True)


def test_a_double_click_and_a_reload_make_one_token(page, live_server, alice):
    sign_in(page, live_server, alice)
    page.goto(f"{live_server.url}/account/")
    page.get_by_role("button", name="Make a token").dblclick()
    expect(page.locator("#new-token")).to_contain_text("scout_")
    screenshots(page, "new-token")
    page.reload()
    assert (page.locator("#new-token").count(), alice.user.tokens.count()) == (0, 2)


def test_a_new_token_is_not_shown_to_the_next_account_in_that_browser(alice, bob):
    alice.pages.post("/account/tokens/")
    alice.pages.force_login(bob.user)
    assert alice.pages.get("/account/").context["new_token"] is None


@pytest.mark.parametrize(("ticked", "said", "status"), [("", "still work", 200), ("on", "are revoked", 401)])
def test_a_password_reset_says_what_became_of_tokens(ann, client, mailoutbox, ticked, said, status):
    client.post("/accounts/reset/", {"email": "ann@example.org"})
    form = client.get(path_in(mailoutbox[0])).url
    assert "Also revoke my 1 API token" in client.get(form).text
    fields = {"new_password1": "three red sofas", "new_password2": "three red sofas", "revoke_tokens": ticked}
    assert f"Your API tokens {said}" in client.post(form, fields, follow=True).text
    assert ann.api.get("/api/v1/submissions/").status_code == status


def test_a_refusal_is_told_until_the_account_asks_again(ann, staff, worker, mailoutbox, settings):
    settings.SCOUT_HIDDEN_RUNS_NEED = "approval"
    staff.post("staff/accounts/alice/refuse-approval/", {"reason": "Unknown to us."})
    worker.do_jobs()
    (mail,) = mailoutbox
    told = [mail.body, ann.try_submit(split="secret").text]
    told += [ann.pages.get(path).text for path in ("/submit/", "/account/approval/")]
    assert [("refused" in text, "Unknown to us" in text) for text in told] == [(True, False)] * 4
    assert "refused" not in ann.pages.post("/account/approval/", {"request": "I am Ann."}, follow=True).text


def test_a_ban_is_told_to_its_account_and_to_nobody_else(ann, staff, worker, mailoutbox, client):
    staff.post("staff/accounts/alice/ban/", {"reason": "Spam."})
    assert "banned" in ann.api.get("/api/v1/submissions/").json()["detail"]
    assert ["banned" in sign_in_at(client, "/accounts/login/", p).text for p in ("x", PASSWORD)] == [
        False,
        True,
    ]
    staff.post("staff/accounts/alice/lift-ban/", {"reason": "A mistake."})
    worker.do_jobs()
    assert [mail.subject for mail in mailoutbox] == [
        "Scout: your account is banned",
        "Scout: your ban is lifted",
    ]


@pytest.mark.slow
def test_a_class_behind_one_address_signs_up_signs_in_and_submits(site, endpoint, settings, mailoutbox):
    settings.SCOUT_SENDS_MAIL = settings.SCOUT_IS_PUBLIC = True
    settings.SCOUT_RATE_LIMITS = {"pages": "10000/hour"}  # People do not click as fast as this loop.
    body = submission_body(endpoint)
    for name in (f"student{number}" for number in range(200)):
        new = {"username": name, "email": f"{name}@example.org", "password1": PASSWORD, "password2": PASSWORD}
        assert Client().post("/accounts/signup/", new).status_code == 302
        laptop = Client()
        assert laptop.post("/accounts/login/", {"username": name, "password": PASSWORD}).status_code == 302
        assert laptop.post("/submit/", body["endpoint"] | {"split": "boxes", "name": name}).status_code == 302
    assert len(mailoutbox) == 200
