import smtplib
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from leaderboard.models import Job, Notice, User
from tests.support.site import Account

ODD = "=?utf-8?q?=0A?=@example.com"
PASSWORD = "a long phrase 1"


class Server:
    """Stands where the SMTP connection would, so that Django's own sender reads each address."""

    def __init__(self):
        self.down, self.received = False, []

    def __call__(self, *given, **options):
        if self.down:
            raise ConnectionRefusedError
        return self

    def sendmail(self, sender, recipients, message):
        self.received.append((recipients, message.decode()))

    def quit(self):
        pass


@pytest.fixture
def server(settings, monkeypatch, alice):
    settings.SCOUT_SENDS_MAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    monkeypatch.setattr(smtplib, "SMTP", server := Server())
    User.objects.update(email="alice@example.org", confirmed_email="alice@example.org")
    return server


def hide(staff, run):
    response = staff.post(f"staff/submissions/{run}/moderate/", {"verdict": "hidden", "reason": "Odd."})
    assert response.status_code == 200


def test_no_form_takes_an_address_that_no_mail_can_go_to(alice, client, endpoint):
    root = Account("root", endpoint, staff=True)
    new = {"username": "ann", "email": ODD, "password1": PASSWORD, "password2": PASSWORD}
    for page in (
        client.post("/accounts/signup/", new),
        alice.pages.post("/account/email/", {"email": ODD}),
        root.pages.post(f"/admin/leaderboard/user/{alice.user.pk}/change/", new),
    ):
        assert "No mail can be sent to this address" in page.text
    assert not User.objects.filter(email=ODD).exists()


def test_such_an_address_from_before_breaks_nothing(server, alice, staff, worker, client):
    run = alice.submit()
    hide(staff, run)
    User.objects.update(email=ODD)
    hide(staff, run)
    worker.do_jobs()
    assert (server.received, Notice.objects.count(), Job.objects.count()) == ([], 0, 0)
    assert "could not be sent" in alice.pages.post("/account/email/resend/", follow=True).text


def test_a_name_of_two_lines_makes_a_subject_of_one(server, alice, staff, worker):
    run = alice.submit()
    alice.api.patch(f"/api/v1/submissions/{run}/", {"name": "One\nBcc: eve@example.org"}, "application/json")
    hide(staff, run)
    worker.do_jobs()
    ((recipients, message),) = server.received
    assert (recipients, "Subject: Scout: One Bcc: eve" in message) == (["alice@example.org"], True)


def test_a_notice_waits_out_a_mail_server_that_is_down_and_goes_once(server, alice, staff, worker):
    server.down = True
    hide(staff, alice.submit())
    worker.do_jobs()
    assert Job.objects.get().due_at > timezone.now() + timedelta(seconds=10)
    server.down = False
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    worker.do_jobs()
    assert (len(server.received), Notice.objects.count(), Job.objects.count()) == (1, 0, 0)


def test_a_waiting_notice_does_not_follow_its_account_to_an_unconfirmed_address(server, alice, staff, worker):
    User.objects.update(approved=False)
    hide(staff, alice.submit())
    User.objects.update(email="stranger@example.org")
    worker.do_jobs()
    assert (server.received, Notice.objects.count()) == ([], 0)


def test_an_approval_is_mailed(server, staff, worker):
    User.objects.update(approved=False)
    staff.post("staff/accounts/alice/approve/")
    worker.do_jobs()
    assert "your account is approved" in server.received[0][1]


def test_one_module_sends_all_mail():
    root = Path(__file__).parents[3]
    sources = (
        path
        for package in ("leaderboard", "workers", "scout_site")
        for path in root.glob(f"{package}/**/*.py")
    )
    assert [path.name for path in sources if "from django.core.mail import" in path.read_text()] == [
        "mail.py"
    ]
