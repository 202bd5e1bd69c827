"""Signing in against a local server that follows GitHub's description of its OAuth flow."""

import base64
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.test import Client

from leaderboard.models import User


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        given = (self.path, form["client_secret"], form["code"], proof.decode().rstrip("="))
        good = given == ("/login/oauth/access_token", "shh", "good", self.server.challenge)
        assert "application/json" in self.headers["Accept"]
        # GitHub reports errors with status 200.
        self.answer(
            {"access_token": "t", "token_type": "bearer"} if good else {"error": "bad_verification_code"}
        )

    def do_GET(self):
        assert (self.path, self.headers["Authorization"]) == ("/user", "Bearer t")
        self.answer(self.server.profile)

    def answer(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def sign_in(site, settings, monkeypatch):
    settings.SCOUT_GITHUB_CLIENT_ID, settings.SCOUT_GITHUB_CLIENT_SECRET = "id", "shh"
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for name in ("SITE_URL", "API_URL"):
            monkeypatch.setattr(
                f"leaderboard.web.pages.accounts.github.{name}", f"http://127.0.0.1:{server.server_port}"
            )

        def follow(client, profile, then="", **changes):
            asked = dict(parse_qsl(urlsplit(client.get("/accounts/github/", {"next": then}).url).query))
            assert "scope" not in asked
            server.challenge, server.profile = asked["code_challenge"], profile
            answer = {"code": "good", "state": asked["state"]} | changes
            return client.get(urlsplit(asked["redirect_uri"]).path, answer, follow=True)

        yield follow
        server.shutdown()


def who(response):
    return response.wsgi_request.user.get_username()


def test_an_account_is_found_by_id_and_never_by_name(sign_in, alice):
    assert who(sign_in(Client(), {"id": 7, "login": "alice"})) == "alice-2"
    assert who(sign_in(Client(), {"id": 7, "login": "renamed"})) == "alice-2"


def test_an_account_can_connect_github_unless_another_has(sign_in, alice, bob):
    assert "GitHub is connected" in sign_in(alice.pages, {"id": 7, "login": "a"}).text
    assert "another account here" in sign_in(bob.pages, {"id": 7, "login": "a"}).text
    assert who(sign_in(Client(), {"id": 7, "login": "a"})) == "alice"
    User.objects.update(is_active=False)
    assert who(sign_in(Client(), {"id": 7, "login": "a"})) == ""


def test_only_new_accounts_count_as_sign_ups(sign_in, settings):
    settings.SCOUT_RATE_LIMITS = {"sign-up": "1/hour"}
    assert who(sign_in(Client(), {"id": 7, "login": "ann"})) == "ann"
    assert "Too many new accounts from this address" in sign_in(Client(), {"id": 8, "login": "ben"}).text
    assert (who(sign_in(Client(), {"id": 7, "login": "ann"})), User.objects.count()) == ("ann", 1)


@pytest.mark.parametrize("changes", [{"code": "stale"}, {"state": "forged"}, {"error": "access_denied"}])
def test_a_refused_or_forged_return_signs_nobody_in(sign_in, changes):
    response = sign_in(Client(), {"id": 7, "login": "a"}, **changes)
    assert (who(response), "did not confirm" in response.text, User.objects.count()) == ("", True, 0)


def test_without_its_settings_github_is_not_offered(site, client):
    assert "GitHub" not in client.get("/accounts/login/").text
    assert client.get("/accounts/github/").status_code == 404


def test_signing_up_through_github_keeps_an_invitation(sign_in, alice):
    alice.pages.post("/account/team/", {"name": "lab"})
    invitation = f"/teams/join/{User.objects.get().team.invitation}/"
    assert "Join lab" in sign_in(Client(), {"id": 7, "login": "ann"}, then=invitation).text
