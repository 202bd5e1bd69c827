from uuid import uuid4

import pytest

from leaderboard.models import Submission
from tests.support.site import KEY


@pytest.fixture
def typed(endpoint):
    fields = {
        "split": "boxes",
        "name": " Typed ",
        "api": "chat",
        "base_url": f" {endpoint.url}/ ",
        "model": "m",
    }
    return fields | {
        "api_key": f"{KEY}\n",
        "headers": "X-Gate: gate-secret\r\n\r\n",
        "idempotency_key": uuid4(),
    }


def test_the_form_takes_text_as_people_paste_it_and_a_double_click_submits_once(alice, typed):
    typed |= {
        "extra_body": '{"temperature": 0}',
        "input_price": "1.5",
        "output_price": "3",
        "max_cost_usd": "20",
    }
    first, second = (alice.pages.post("/submit/", typed) for _ in range(2))
    submission = Submission.objects.get()
    assert first.url == second.url == submission.get_absolute_url()
    sent = submission.endpoint(with_secrets=True)
    assert (sent.api_key, sent.headers, sent.extra_body) == (
        KEY,
        {"X-Gate": "gate-secret"},
        {"temperature": 0},
    )
    assert (submission.name, submission.prices.input, submission.max_cost_usd) == ("Typed", 1.5, 20)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"base_url": "nonsense"}, "must start with https://"),
        ({"base_url": "nonsense?key=query-secret"}, "must start with https://"),
        ({"headers": "gate-secret"}, "Name: value"),
        ({"extra_body": "{oops"}, "valid JSON"),
        ({"extra_body": "[" * 50_000}, "valid JSON"),
        ({"extra_body": "[1]"}, "Expected a dictionary"),
        ({"concurrency": "900"}, "less than or equal to 80"),
        ({"input_price": "1"}, "required"),
    ],
    ids=range(8),
)
def test_a_refused_form_names_the_cause_and_does_not_echo_secrets(alice, typed, change, cause):
    response = alice.pages.post("/submit/", typed | change)
    assert (response.status_code, cause in response.text, Submission.objects.count()) == (400, True, 0)
    assert not any(secret in response.text for secret in (KEY, "gate-secret", "query-secret"))


def test_the_form_needs_an_account(client, site):
    assert client.get("/submit/").url == "/accounts/login/?next=/submit/"


def test_a_new_token_is_shown_once_and_works(alice, client):
    token = alice.pages.post("/account/tokens/", follow=True).context["new_token"]
    assert client.get("/api/v1/submissions/", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    assert token not in alice.pages.get("/account/").text
