import pytest
from django.db import OperationalError, connection


def failing_with(error):
    def fail(*arguments):
        raise error

    return connection.execute_wrapper(fail)


@pytest.fixture
def clients(alice):
    alice.api.raise_request_exception = alice.pages.raise_request_exception = False
    return alice.api, alice.pages


def test_pages_and_the_api_say_503_while_the_database_is_down(clients):
    api, pages = clients
    with failing_with(OperationalError("connection to db.internal refused")):
        answers = [api.get("/api/v1/submissions/"), pages.get("/account/", headers={"Accept": "text/html"})]
    for answer in answers:
        assert (answer.status_code, answer["Retry-After"]) == (503, "10")
        assert "cannot reach its database" in answer.text
        assert "db.internal" not in answer.text
    assert [answer["Content-Type"] for answer in answers] == ["application/json", "text/html; charset=utf-8"]
    assert pages.get("/account/").status_code == 200


def test_a_fault_of_ours_is_still_a_500(clients):
    with failing_with(ValueError("a bug")):
        assert clients[0].get("/api/v1/splits/").status_code == 500
