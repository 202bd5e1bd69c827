"""Mail goes from SCOUT_EMAIL_URL through a real SMTP server, with TLS and a password."""

import runpy
import ssl
from contextlib import ExitStack
from email import message_from_bytes, policy

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from leaderboard.base import mail
from leaderboard.models import Notice, User
from scout_site import settings as site_settings
from tests.support.waiting import free_port

pytestmark = pytest.mark.filterwarnings("ignore:(Session.login_data|Requiring AUTH while not requiring TLS)")
LOGIN, PASSWORD = "scout@lab.example", "p+a ss#1:%"
SCHEMES = ["smtp+tls", "smtp+ssl"]


class Inbox:
    def __init__(self):
        self.logins, self.messages = [], []

    def check_login(self, server, session, envelope, mechanism, given):
        self.logins.append((given.login.decode(), given.password.decode()))
        return AuthResult(success=self.logins[-1] == (LOGIN, PASSWORD), handled=False)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802  aiosmtpd names it.
        assert server.transport.get_extra_info("ssl_object")
        message = message_from_bytes(envelope.content, policy=policy.default)
        self.messages.append((envelope.mail_from, envelope.rcpt_tos, message))
        return "250 OK"


@pytest.fixture
def configure(settings, monkeypatch):
    """Reads the site's settings anew, with this URL in the environment."""

    def read(url):
        monkeypatch.setenv("SCOUT_EMAIL_URL", url)
        monkeypatch.setenv("SCOUT_EMAIL_FROM", "Scout <scout@lab.example>")
        for name, value in runpy.run_path(site_settings.__file__).items():
            if name.isupper() and "MAIL" in name:
                setattr(settings, name, value)

    return read


@pytest.fixture
def serve(configure, monkeypatch, tmp_path):
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def start(scheme, *, password=PASSWORD, authority=trusted, name="127.0.0.1", offers_tls=True):
        authority.issue_cert(name).configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        tls = {"ssl_context" if scheme == "smtp+ssl" else "tls_context": context} if offers_tls else {}
        server = Controller(
            inbox := Inbox(),
            hostname="127.0.0.1",
            port=free_port(),
            server_hostname="mail.example",
            authenticator=inbox.check_login,
            auth_required=True,
            auth_require_tls=False,  # so that a password sent in the clear would be seen
            **tls,
        )
        server.start()
        servers.callback(server.stop)
        configure(f"{scheme}://{LOGIN}:{password}@127.0.0.1:{server.port}")
        return inbox

    with ExitStack() as servers:
        yield start


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_notice_arrives_whole(serve, scheme, alice, staff, worker):
    inbox, reason = serve(scheme), f"Überprüft.\n.\n{'长' * 1_500}"
    User.objects.update(email="alice@example.org")
    run = alice.submit(name="π0.5 模型")
    staff.post(f"staff/submissions/{run}/moderate/", {"verdict": "hidden", "reason": reason})
    worker.do_jobs()
    ((sender, recipients, message),) = inbox.messages
    assert (sender, recipients, Notice.objects.count()) == (LOGIN, ["alice@example.org"], 0)
    assert message["Subject"].strip() == "Scout: π0.5 模型 on boxes: hidden by staff"
    assert message.get_content().replace("\r\n", "\n").startswith(reason)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    ("fault", "logged"),
    [
        ({"authority": trustme.CA()}, "SSLCertVerificationError"),
        ({"name": "other.example"}, "SSLCertVerificationError"),
        ({"offers_tls": False}, "Error"),
    ],
    ids=["unknown authority", "another name", "no TLS"],
)
def test_a_server_that_cannot_prove_itself_gets_neither_password_nor_mail(
    serve, scheme, fault, logged, caplog
):
    inbox = serve(scheme, **fault)
    with pytest.raises(mail.MailError):
        mail.send(to="alice@example.org", subject="News", body="A link")
    assert (inbox.logins, inbox.messages, logged in caplog.text) == ([], [], True)


def test_a_wrong_password_is_named_in_the_log_and_not_quoted(serve, caplog):
    inbox = serve("smtp+tls", password="not-this-one")
    with pytest.raises(mail.MailError):
        mail.send(to="alice@example.org", subject="News", body="A link")
    (ours,) = (record.message for record in caplog.records if record.name == mail.__name__)
    assert (inbox.messages, ours) == ([], "Could not send an email: SMTPAuthenticationError")


@pytest.mark.parametrize(("port", "from_the_start"), [(465, True), (587, False)])
def test_smtps_speaks_the_kind_of_tls_that_its_port_does(configure, settings, port, from_the_start):
    configure(f"smtps://me:secret@mail.example:{port}")
    assert (from_the_start, not from_the_start) == (settings.EMAIL_USE_SSL, settings.EMAIL_USE_TLS)
