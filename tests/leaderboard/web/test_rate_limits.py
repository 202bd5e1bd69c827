import socket
import time
from contextlib import suppress

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver
from limits import parse

from leaderboard.base import rate_counters, rate_limits
from leaderboard.models import Submission, User
from leaderboard.web.throttling import middleware
from tests.support.servers import Redis, missing_servers

PASSWORD, SPLITS = "a long phrase 1", "/api/v1/splits/"


@pytest.fixture
def limit(settings, site):
    settings.SCOUT_IS_PUBLIC, settings.SCOUT_RATE_LIMITS = True, {}

    def lower(name, count):
        settings.SCOUT_RATE_LIMITS[name] = f"{count}/hour"

    return lower


def at(address):
    return Client(headers={"X-Forwarded-For": address, "Accept": "text/html,*/*"})


def sign_in(browser, password, *, name="ann", path="/accounts/login/"):
    return browser.post(path, {"username": name, "password": password}).status_code


def test_the_api_says_when_to_come_back_and_then_lets_in(limit, client, monkeypatch):
    limit("api", 2)
    *_, refused = answers = [client.get(SPLITS) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert "the limit is 2 in 1 hour. Try again in 60 minutes." in refused.json()["detail"]
    assert "no-store" in refused["Cache-Control"]
    later = time.time() + int(refused["Retry-After"])
    monkeypatch.setattr(time, "time", lambda: later)
    assert client.get(SPLITS).status_code == 200


def test_an_ipv6_network_is_one_client(limit):
    limit("api", 1)
    addresses = ["2001:db8:0:1::1", "2001:db8:0:1:ffff::2", "2001:db8:0:2::1"]
    assert [at(address).get(SPLITS).status_code for address in addresses] == [200, 429, 200]


def test_an_account_has_one_allowance_for_all_its_tokens_and_wrong_tokens_have_none(
    limit, alice, bob, client
):
    from leaderboard.accounts.tokens import issue_token

    limit("api", 1)
    limit("api-account", 2)

    def ask(token):
        return client.get(SPLITS, headers={"Authorization": f"Bearer {token}"}).status_code

    assert [ask("made-up"), ask("another")] == [401, 429]
    assert [ask(issue_token(user=alice.user)) for _ in range(3)] == [200, 200, 429]
    assert ask(bob.token) == 200


def test_a_relay_goes_on_when_its_account_has_used_up_the_api(limit, alice):
    run = alice.submit(relay=True, endpoint={"api_key": ""})
    limit("api-account", 1)
    assert [alice.api.get(SPLITS).status_code for _ in range(2)] == [200, 429]
    assert alice.act(run, "relay", relay=run, holding=[]).status_code == 200


def test_a_local_site_limits_guesses_and_nothing_else(limit, settings):
    limit("api", 1)
    limit("sign-in", 1)
    settings.SCOUT_IS_PUBLIC, browser = False, Client()
    assert [browser.get(SPLITS).status_code for _ in range(2)] == [200, 200]
    assert [sign_in(browser, "wrong") for _ in range(2)] == [200, 429]


def test_guesses_are_counted_at_both_doors_and_under_every_spelling(limit):
    User.objects.create_superuser("ann", password=PASSWORD)
    limit("sign-in-pair", 3)
    guesser = at("203.0.113.1")
    assert sign_in(guesser, "a", path="/admin/login/") == 200
    assert sign_in(guesser, "b", name=" ann ") == 200
    assert sign_in(guesser, "c", name="\N{FULLWIDTH LATIN SMALL LETTER A}nn") == 200
    assert (sign_in(guesser, PASSWORD), sign_in(guesser, PASSWORD, path="/admin/login/")) == (429, 429)
    assert sign_in(guesser, "d", name="ben") == 200


def test_strangers_slow_each_other_down_and_never_lock_the_owner_out(limit):
    User.objects.create_user("ann", password=PASSWORD)
    laptop = at("203.0.113.1")
    assert sign_in(laptop, PASSWORD) == 302
    laptop.post("/accounts/logout/")
    guesses = [sign_in(at(f"203.0.113.{n % 4}"), "wrong") for n in range(130)]
    assert guesses.count(200) == 29 + 3
    assert sign_in(laptop, PASSWORD) == 302  # from the very address of the guesses
    assert sign_in(at("198.51.100.1"), PASSWORD) == 302  # in a new browser


def test_a_known_browser_gives_no_extra_guesses_at_other_accounts(limit):
    User.objects.create_user("ben", password=PASSWORD)
    limit("sign-in", 2)
    assert sign_in(browser := at("203.0.113.1"), PASSWORD, name="ben") == 302
    assert [sign_in(browser, "wrong") for _ in range(2)] == [200, 429]


def test_a_borrowed_session_cannot_guess_the_password(limit, alice):
    limit("password", 2)
    paths = ["/account/email/", "/account/password/", "/account/email/"]
    assert [alice.pages.post(path, {"email": "?"}).status_code for path in paths] == [400, 200, 429]


def test_only_accounts_that_are_made_count_as_sign_ups(limit):
    limit("sign-up", 1)

    def sign_up(name, password=PASSWORD):
        fields = {"username": name, "password1": password, "password2": password}
        return at("203.0.113.1").post("/accounts/signup/", fields)

    assert [sign_up("ann", "short").status_code, sign_up("ann").status_code] == [400, 302]
    assert "Too many new accounts from this address" in sign_up("ben").text
    assert User.objects.count() == 1


def test_every_way_to_have_an_endpoint_called_is_counted(limit, alice, bob, staff):
    limit("preflight", 1)
    limit("preflight-address", 1)
    run = alice.submit()
    assert alice.act(run, "pause").status_code == 200
    refusals = [
        alice.try_submit(),
        alice.act(run, "resume"),
        alice.pages.post("/submit/"),
        alice.pages.post(f"/submissions/{run}/resume/"),
        bob.try_submit(),
    ]
    assert [answer.status_code for answer in refusals] == [429] * 5
    assert Submission.objects.get().status == "paused"
    retries = [staff.post(f"staff/submissions/{run}/retry/", {"reason": "r"}) for _ in range(2)]
    assert [answer.status_code for answer in retries] == [409, 429]


def test_costly_pages_have_lower_limits_and_leave_the_others_alone(limit, client):
    for name in ("comparisons", "exports"):
        limit(name, 1)
    for path in ("/compare/", "/splits/boxes/leaderboard.csv"):
        assert [client.get(path).status_code == 429 for _ in range(2)] == [False, True]
    assert client.get("/splits/boxes/").status_code == 200


def test_only_a_picture_that_must_be_drawn_is_counted(limit, rf):
    from leaderboard.base.errors import RateError
    from leaderboard.web.pages.drawing import drawn

    limit("pictures", 1)
    for _ in range(3):
        assert drawn(rf.get("/"), "counted once", lambda: b"jpeg").content == b"jpeg"
    with pytest.raises(RateError, match="pictures"):
        drawn(rf.get("/"), "not drawn", lambda: b"jpeg")


def test_a_player_who_holds_a_key_down_gets_every_picture_within_the_pages_retries(limit, rf, monkeypatch):
    from leaderboard.base.errors import RateError
    from leaderboard.web.pages.drawing import drawn

    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    for step in range(600):
        for wait_s in (1 / 30, 0.5, 1, 2, 4):  # a key's repeat, and then those of static/mapping/screen.js
            now += wait_s
            with suppress(RateError):
                drawn(rf.get("/"), ("walking", step), lambda: b"jpeg")
                break
        else:
            pytest.fail(f"The page gave up on picture {step}.")


def test_the_routes_that_limits_name_exist():
    def names(patterns, prefix=""):
        for entry in patterns:
            if isinstance(entry, URLResolver):
                yield from names(entry.url_patterns, f"{entry.namespace}:" if entry.namespace else prefix)
            else:
                yield f"{prefix}{entry.name}"

    groups = ("BY_ADDRESS", "RELAYING", "SIGNS_IN", "CHECKS_A_PASSWORD", "CALLS_AN_ENDPOINT", "UPLOADS")
    named = {name for group in groups for name in getattr(middleware, group)}
    assert named - set(names(get_resolver().url_patterns)) == set()


def test_a_silent_redis_is_asked_once_and_then_left_alone():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        counting = rate_counters.Counters(f"redis://127.0.0.1:{silent.getsockname()[1]}")
        assert [counting.count(parse("2/hour"), "key") is None for _ in range(3)] == [True, True, False]
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


def test_counts_take_bounded_memory(monkeypatch):
    monkeypatch.setattr(rate_counters, "MAX_LOCAL_COUNTERS", 10)
    counting = rate_counters.Counters("")
    for number in range(100):
        counting.count(rate_limits.API.rate, str(number))
        counting.count(parse("50/hour"), "busy")
    assert counting.count(parse("50/hour"), "busy") > 0
    assert len(counting._local._windows) == 10


@pytest.mark.parametrize(("allowed", "at_most"), [(10, 10), (200, 200 + 3 * 10)])
def test_processes_share_an_allowance_to_within_a_batch_each(allowed, at_most):
    if "redis-server" in missing_servers():
        pytest.skip("Redis is not installed")
    (redis := Redis()).start()
    try:
        processes, rate = [rate_counters.Counters(redis.url) for _ in range(3)], parse(f"{allowed}/hour")
        waits = [process.count(rate, "key") for _ in range(allowed) for process in processes]
    finally:
        redis.stop()
    assert allowed <= waits.count(None) <= at_most
    assert 3500 < waits[-1] <= 3601
