import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from leaderboard.accounts.tokens import issue_token, issue_token_as_host
from leaderboard.models import AuditEntry, Notice, Submission, User
from leaderboard.runs.mailboxes import mailbox_digest
from tests.support.site import Account

PASSWORD = "a long phrase 1"


class Newcomer(Account):
    """Signs up as a visitor does."""

    def __init__(self, name, mock, email=""):
        self.pages, self._mock = Client(), mock
        fields = {"username": name, "email": email, "password1": PASSWORD, "password2": PASSWORD}
        self.welcome = self.pages.post("/accounts/signup/", fields, follow=True).text
        self.user = User.objects.get(username=name)
        self.api = Client(headers={"Authorization": f"Bearer {issue_token(user=self.user)}"})

    def open(self, mail):
        return self.pages.get(re.search(r"http://[^/]+(\S+)", mail.body)[1], follow=True).text

    def change_email(self, email):
        return self.pages.post("/account/email/", {"email": email, "password": PASSWORD}, follow=True).text

    def try_hidden(self):
        return self.try_submit(split="secret").status_code


@pytest.fixture
def confirmed(site, endpoint, settings, mailoutbox):
    settings.SCOUT_SENDS_MAIL, settings.SCOUT_HIDDEN_RUNS_PER_MONTH = True, 1

    def sign_up(name, email):
        (account := Newcomer(name, endpoint, email)).open(mailoutbox[-1])
        return account

    return sign_up


def test_a_confirmed_address_opens_the_hidden_splits(confirmed, endpoint, mailoutbox):
    ann = Newcomer("ann", endpoint, "ann@example.org")
    assert "A link is on its way to ann@example.org" in ann.welcome
    assert "a confirmed email address</a>" in ann.welcome
    refusal = ann.try_submit(split="secret")
    assert (refusal.status_code, "/account/approval/" in refusal.json()["detail"]) == (403, True)
    form = {"split": "secret", "name": "n", "api": "chat", "base_url": endpoint.url, "model": "m"}
    assert "not open to your account yet" in ann.pages.post("/submit/", form | {"concurrency": 1}).text
    assert ann.try_submit(split="boxes").status_code == 201
    assert "Your email address is confirmed" in ann.open(mailoutbox[0])
    assert ann.try_hidden() == 201


def test_a_link_is_for_one_account_one_address_and_three_days(confirmed, endpoint, mailoutbox, settings):
    ann, eve = Newcomer("ann", endpoint, "ann@example.org"), Newcomer("eve", endpoint, "ann@example.org")
    for_ann, for_eve = mailoutbox
    assert "is not for ann" in ann.open(for_eve)
    eve.change_email("eve@example.org")
    assert "is not for eve" in eve.open(for_eve)
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert "has expired" in ann.open(for_ann)
    assert (ann.try_hidden(), eve.try_hidden()) == (403, 403)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Ann@Example.org", "ann@example.org", True),
        ("ann+2@example.org", "ann@example.org", True),
        ('"a\\nn"@example.org', "ann@example.org", True),
        ("a.n.n+x@googlemail.com", "ann@gmail.com", True),
        ("ann@b\N{LATIN SMALL LETTER U WITH DIAERESIS}cher.example", "ann@xn--bcher-kva.example", True),
        ("=?utf-8?q?=61nn?=@example.org", "ann@example.org", True),
        ("ann@example.org\N{IDEOGRAPHIC FULL STOP}", "ann@example.org", True),
        ("=?utf-8?q?=0a?=@example.org", "ann@example.org", False),
        ("a.nn@example.org", "ann@example.org", False),
        ("ann@example.com", "ann@example.org", False),
    ],
)
def test_which_addresses_are_one_mailbox(one, other, same):
    assert (mailbox_digest(one) == mailbox_digest(other)) == same


def test_one_mailbox_is_one_quota_whatever_becomes_of_its_accounts(confirmed, worker, mailoutbox):
    first = confirmed("first", "ann.lee@gmail.com")
    first.submit(split="secret")
    worker.drain()
    first.change_email("elsewhere@example.org")
    assert first.try_hidden() == 403
    first.open(mailoutbox[-1])
    assert first.try_hidden() == 429
    first.pages.post("/account/delete/", {"name": "first", "password": PASSWORD})
    worker.do_jobs()
    assert not Submission.objects.exists()

    again = confirmed("first", "AnnLee+new@gmail.com")
    assert "The accounts of your mailbox have used" in again.try_submit(split="secret").json()["detail"]
    friend = confirmed("friend", "friend@example.org")
    friend.pages.post("/account/team/", {"name": "lab"})
    again.pages.post(f"/teams/join/{User.objects.get(username='friend').team.invitation}/")
    assert friend.try_hidden() == 429
    assert confirmed("stranger", "stranger@example.org").try_hidden() == 201


def test_an_address_counts_as_the_one_that_its_mail_goes_to(confirmed):
    assert confirmed("ann", "ann@example.org").try_hidden() == 201
    comment = "\N{FULLWIDTH LEFT PARENTHESIS}two\N{FULLWIDTH RIGHT PARENTHESIS}"  # which SMTP leaves out
    assert confirmed("twin", f"ann@example.org{comment}").try_hidden() == 429


@pytest.mark.database
def test_a_mailboxs_accounts_cannot_race_for_its_last_run(confirmed):
    accounts = [confirmed(f"ann{n}", f"ann+{n}@example.org") for n in range(4)]

    def submit(account):
        try:
            return account.try_hidden()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(submit, accounts)) == [201, 429, 429, 429]


def test_a_team_does_not_let_in_a_member_who_is_not_approved(alice, endpoint):
    alice.pages.post("/account/team/", {"name": "lab"})
    ann = Newcomer("ann", endpoint)
    ann.pages.post(f"/teams/join/{User.objects.get(username='alice').team.invitation}/")
    assert ann.try_hidden() == 403


def test_a_ban_follows_the_mailbox_even_past_deletion(confirmed, staff):
    confirmed("cheat", "cheat@example.org")
    again = confirmed("again", "cheat+2@example.org")
    for act in ("ban", "delete"):
        assert staff.post(f"staff/accounts/cheat/{act}/", {"reason": "Copied rooms."}).status_code < 300
        assert "needs an admin's approval" in again.try_submit(split="secret").json()["detail"]


@pytest.mark.parametrize("why", ["no mail", "the host demands it"])
def test_an_admin_approves_in_one_click(confirmed, staff, endpoint, settings, why):
    if why == "no mail":
        settings.SCOUT_SENDS_MAIL = False
        ann = Newcomer("ann", endpoint, "ann@example.org")
    else:
        settings.SCOUT_HIDDEN_RUNS_NEED = "approval"
        ann = confirmed("ann", "ann@example.org")
    assert "needs an admin's approval. Ask for it at" in ann.try_submit(split="secret").json()["detail"]
    ann.pages.post("/account/approval/", {"request": "<b>Ann</b> of the vision lab"})
    assert "1 to approve" in staff.pages.get("/admin/").text
    waiting = "/admin/leaderboard/user/?approval=asked"
    assert "&lt;b&gt;Ann&lt;/b&gt; of the vision lab" in staff.pages.get(waiting).text
    assert ann.pages.post(waiting, {"approve": ann.user.pk}).status_code == 302
    assert ann.try_hidden() == 403
    assert "Approved ann." in staff.pages.post(waiting, {"approve": ann.user.pk}, follow=True).text
    assert ann.try_hidden() == 201
    assert not staff.post("staff/accounts/ann/refuse-approval/", {"reason": "A twin."}).json()["approved"]
    assert ann.try_hidden() == 403
    assert list(AuditEntry.objects.values_list("act", flat=True)) == ["refuse approval", "approve account"]


def test_a_token_from_the_host_approves_and_is_logged(site, endpoint):
    ann = Newcomer("ann", endpoint)
    token = issue_token_as_host(name="ann", staff=False)
    assert ann.try_hidden() == 201
    entry = AuditEntry.objects.values().get()
    assert (entry["act"], entry["subject_name"], token in str(entry)) == ("issue token", "ann", False)


def test_nobody_can_have_a_strangers_mailbox_flooded(confirmed, endpoint, mailoutbox, worker, client):
    accounts = [Newcomer(f"eve{n}", endpoint, f"victim+{n}@example.org") for n in range(6)]
    assert "No link was sent" in accounts[-1].welcome
    assert accounts[0].pages.post("/account/email/resend/").status_code == 429
    assert client.post("/accounts/reset/", {"email": "victim+1@example.org"}).status_code == 302
    accounts[0].submit()
    worker.drain()
    assert (len(mailoutbox), Notice.objects.count()) == (5, 0)


def test_resets_are_limited_without_telling_who_has_an_account(confirmed, mailoutbox, client, settings):
    settings.SCOUT_RATE_LIMITS = {"mail": "10/hour"}
    confirmed("ann", "ann@example.org")
    answers = [client.post("/accounts/reset/", {"email": "ann@example.org"}) for _ in range(10)]
    assert ([answer.status_code for answer in answers], len(mailoutbox)) == ([302] * 9 + [429], 5)


def test_a_mail_server_that_is_down_loses_no_account(confirmed, endpoint, settings):
    from tests.support.waiting import free_port

    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    assert "The mail could not be sent" in Newcomer("ann", endpoint, "ann@example.org").welcome
