import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import pytest
from django.db import connection

from benchmark.clients.addresses import AddressGuard
from leaderboard.models import ApiToken, Episode, Submission
from tests.support.confirming import press_and_confirm
from tests.support.site import KEY, submission_body

pytestmark = pytest.mark.database


def test_only_a_valid_token_can_submit(client, alice, endpoint):
    def post(**headers):
        return client.post(
            "/api/v1/submissions/", submission_body(endpoint), "application/json", headers=headers
        )

    assert post().status_code == post(Authorization="Bearer scout_x").status_code == 401
    assert "Bearer TOKEN" in post(Authorization=f"Token {alice.token}").json()["detail"]
    assert post(Authorization=f"Bearer {alice.token}").status_code == 201
    assert alice.token not in str(list(ApiToken.objects.values()))
    press_and_confirm(alice, f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert post(Authorization=f"Bearer {alice.token}").status_code == 401


def test_a_new_submission_is_queued_and_private(alice):
    run = alice.try_submit().json()
    assert (run["status"], run["public"], run["scores"]) == ("queued", False, None)
    assert run["progress"] == {"done": 0, "total": 3}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"split": "nope"}, "no split named 'nope'. The splits are: secret, boxes"),
        ({"name": ""}, "name"),
        ({"name": "two\nlines"}, "one line"),
        ({"name": "a\0"}, "name"),
        ({"max_cost": 5}, "no such field"),
        ({"max_cost_usd": 5}, "not in the price list"),
        ({"max_cost_usd": "nan"}, "max_cost_usd"),
        ({"max_cost_usd": 0}, "above 0"),
        ({"concurrency": 0}, "concurrency"),
        ({"relay": True}, "keeps its key"),
        ({"endpoint": {"api": "soap"}}, "Choose from: responses, chat"),
        ({"endpoint": {"model": None}}, "model"),
        ({"endpoint": {"base_url": "ftp://127.0.0.1"}}, "must start with https://"),
        ({"endpoint": {"base_url": "http://localhost:9"}}, "SCOUT_ALLOWED_ENDPOINT_HOSTS"),
        ({"endpoint": {"max_pictures": 101}}, "can only lower"),
        ({"endpoint": {"extra_body": {"tools": []}}}, "would change the messages or the tools"),
        ({"endpoint": {"headers": ["a"]}}, "headers"),
        ({"endpoint": {"prices": {"input": 1}}}, "output"),
    ],
)
def test_a_bad_submission_is_refused_by_cause_and_leaves_nothing(alice, fields, cause):
    response = alice.try_submit(**fields)
    assert response.status_code == 400
    assert cause in response.text
    assert KEY not in response.text
    assert not Submission.objects.exists()
    assert not Episode.objects.exists()


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"null", b"\xff", b"[" * 100_000, b'{"name": NaN}'], ids=range(6)
)
def test_a_malformed_body_is_a_400(alice, body):
    assert alice.api.post("/api/v1/submissions/", body, "application/json").status_code == 400


def test_a_route_without_its_slash_says_so(alice):
    response = alice.api.post("/api/v1/submissions", {}, "application/json")
    assert (response.status_code, "end in a slash" in response.text) == (404, True)


def test_loopback_is_refused_by_default(alice, settings):
    settings.SCOUT_ALLOWED_ENDPOINT_HOSTS = []
    assert "SCOUT_ALLOWED_ENDPOINT_HOSTS" in alice.try_submit().json()["detail"]


@pytest.fixture
def every_name_is_public(monkeypatch):
    guard = AddressGuard(resolver=lambda host: ["93.184.216.34"])  # No worker runs, so nothing connects.
    monkeypatch.setattr("leaderboard.runs.submitting.address_guard", lambda: guard)


def test_a_key_is_not_sent_over_plain_http(alice, every_name_is_public):
    assert "unencrypted" in alice.try_submit(endpoint={"base_url": "http://model.test"}).json()["detail"]
    assert alice.try_submit(endpoint={"base_url": "http://model.test", "api_key": ""}).status_code == 201


@pytest.mark.parametrize(
    ("host", "provider"),
    [
        ("api.openai.com", "OpenAI"),
        ("x.openai.azure.com", "Azure OpenAI"),
        ("api.openai.com.evil.test", "self-hosted"),
    ],
)
def test_only_a_providers_own_host_earns_its_name(alice, every_name_is_public, host, provider):
    assert alice.try_submit(endpoint={"base_url": f"https://{host}/v1"}).json()["provider"] == provider


def at_once(count, action):
    def on_own_connection(_):
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(on_own_connection, range(count)))


def test_a_retried_post_makes_one_submission(alice, bob):
    headers = {"Idempotency-Key": "once"}
    assert len(set(at_once(6, lambda: alice.submit(headers=headers)))) == Submission.objects.count() == 1
    assert alice.try_submit(headers=headers, name="Another").status_code == 409
    bob.submit(headers=headers)
    assert Submission.objects.count() == 2


def test_racing_requests_cannot_overdraw_the_quota(alice, bob):
    statuses = at_once(8, lambda: alice.try_submit(split="secret").status_code)
    assert sorted(statuses) == [201] * 3 + [429] * 5
    assert alice.try_submit(split="boxes").status_code == bob.try_submit(split="secret").status_code == 201


def test_the_quota_month_is_utc_and_the_refusal_says_when_it_ends(alice, settings, monkeypatch):
    settings.SCOUT_HIDDEN_RUNS_PER_MONTH = 1
    now = datetime(2027, 1, 31, 23, 59, tzinfo=UTC).astimezone(timezone(timedelta(hours=9)))
    monkeypatch.setattr("django.utils.timezone.now", lambda: now)
    alice.submit(split="secret")
    refusal = alice.try_submit(split="secret")
    assert "2027-02-01 00:00 UTC" in refusal.json()["detail"]
    assert (refusal.json()["next_allowed_at"], refusal["Retry-After"]) == ("2027-02-01T00:00:00Z", "60")
    now += timedelta(minutes=2)
    alice.submit(split="secret")


def test_an_estimate_grows_with_the_split_and_is_unknown_without_a_price(client, site):
    def estimate(slug, **query):
        return client.get(f"/api/v1/splits/{slug}/estimate/", {"base_url": "https://h", **query}).json()

    own = estimate("boxes", model="mine", input_price=1, output_price=10, cached_input_price=0.1)
    assert own["uncached_usd"] == pytest.approx((own["input_tokens"] + 10 * own["output_tokens"]) / 1e6)
    assert own["cached_usd"] < own["uncached_usd"] / 4
    three, two = (estimate(slug, model="claude-sonnet-4-5")["cached_usd"] for slug in ("boxes", "secret"))
    assert three == pytest.approx(1.5 * two)
    assert estimate("boxes", model="mine")["cached_usd"] is None


def test_the_openapi_description_is_valid_and_lists_the_routes(client, tmp_path):
    from django.core.management import call_command

    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    paths = json.loads(client.get("/api/v1/schema/").content)["paths"]
    assert {"/api/v1/submissions/{id}/resume/", "/api/v1/splits/{slug}/leaderboard/"} <= paths.keys()
