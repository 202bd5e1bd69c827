import json
from urllib.parse import quote

import pytest

from benchmark.clients.addresses import AddressGuard
from benchmark.clients.endpoint import Endpoint
from benchmark.faults import NeedsOwnerError
from scenes.base.errors import InputError
from tests.support.endpoint import FINISH, MockEndpoint, Raw, failure
from tests.support.wire import WIRES, Say

KEY = 'sk-ab/cd+"0123456789'


@pytest.mark.parametrize(
    "reply",
    [
        failure(422, f"Bad key {KEY}, header hdr-secret, query qry-secret"),
        Raw({"detail": [{"input": json.dumps({"key": KEY})}]}, 422),
        Raw({"error": {"code": 401, "message": "hdr-secret"}}),
        Raw(f"<p>{quote(KEY, safe='')} hdr-secret</p>".encode(), 403),
        Raw(("x" * 290 + KEY).encode(), 403),
    ],
)
def test_an_error_that_quotes_a_secret_loses_it(table, endpoint, reply):
    endpoint.reply = lambda request: reply
    with pytest.raises(NeedsOwnerError) as caught:
        table.play(
            api_key=KEY, headers={"X-Gate": "Bearer hdr-secret"}, base_url=f"{endpoint.url}?code=qry-secret"
        )
    assert "[secret]" in str(caught.value)
    assert not any(part in str(caught.value) for part in ("sk-ab", "hdr-secret", "qry-secret"))
    assert endpoint.requests[0].path.endswith("?code=qry-secret")
    assert endpoint.requests[0].headers["x-gate"] == "Bearer hdr-secret"


@pytest.mark.parametrize("api", WIRES)
def test_a_key_in_a_reply_is_struck_out_even_when_streamed_in_pieces(table, endpoint, api):
    endpoint.reply = lambda request: Say([FINISH], text=f"Your key is {KEY}.")
    table.play(api, api_key=KEY)
    assert "Your key is [secret]." in table.log.receipts()[0].body


def test_a_placeholder_key_does_not_mangle_replies(table):
    assert len(table.play(api_key="sofa").answer["predictions"]) == 2


@pytest.mark.parametrize("api", WIRES)
def test_nothing_from_the_hosts_environment_reaches_an_endpoint(table, endpoint, api, monkeypatch, tmp_path):
    (tmp_path / ".netrc").write_text("default login host password host-secret")
    with MockEndpoint() as proxy:
        for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OPENAI_ORG_ID", "VLM_API_KEY"):
            monkeypatch.setenv(name, "host-secret")
        monkeypatch.setenv("NETRC", str(tmp_path / ".netrc"))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "")
        table.play(api, guard=AddressGuard(["127.0.0.1"]))
        assert proxy.requests == []
    plain = {
        "host",
        "accept",
        "accept-encoding",
        "connection",
        "content-length",
        "content-type",
        "user-agent",
    }
    assert endpoint.requests[0].headers.keys() - {"anthropic-version"} == plain | {"x-scout-episode"}


def test_on_ones_own_machine_the_proxy_applies(table, endpoint, monkeypatch):
    with MockEndpoint() as proxy:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "")
        table.play()
        assert (len(proxy.requests), endpoint.requests) == (4, [])


def test_an_endpoint_does_not_print_its_secrets():
    assert "secret" not in repr(Endpoint("chat", "https://h?key=secret", "m", "secret", {"A": "secret"}))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"base_url": "api.openai.com/v1"}, "must start with https://"),
        ({"base_url": "file:///etc/passwd"}, "must start with https://"),
        ({"base_url": "https://h:99999"}, "host or port"),
        ({"base_url": "https://[::1"}, "host or port"),
        ({"base_url": "https://a..b"}, "host or port"),
        ({"base_url": "https://user:secret@h"}, "user name or password"),
        ({"base_url": "https://h/a b"}, "a space"),
        ({"api_key": "secret\r\nX-Other: 1"}, "API key"),
        ({"api_key": "secret\u200b"}, "API key"),
        ({"headers": {"Host": "secret"}}, "set by Scout"),
        ({"headers": {"A b": "secret"}}, "header's name"),
        ({"headers": {"A": "secret\nB: c"}}, "one line"),
        ({"extra_body": {"messages": []}}, "'messages'"),
        ({"extra_body": {"system_instruction": {}}}, "'system_instruction'"),
        (
            {"extra_body": {"reasoning": {"effort": "xhigh"}}, "reasoning_effort": "low"},
            "which the row shows",
        ),
        ({"extra_body": {"tools": []}}, "'tools'"),
        ({"extra_body": {"top_p": float("inf")}}, "not finite"),
        ({"extra_body": {"stop": "\0"}}, "unusual character"),
    ],
)
def test_bad_settings_are_refused_by_cause_without_being_quoted(settings, cause):
    with pytest.raises(InputError, match=cause) as caught:
        Endpoint(**{"api": "chat", "base_url": "https://h", "model": "m", **settings})
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    "body", [{"choices": [{"error": {"message": "Bad key k3y"}}]}, {"detail": "Bad key k3y"}]
)
def test_a_short_key_is_struck_out_of_a_success_that_is_no_reply(table, endpoint, body):
    endpoint.reply = lambda request: Raw(body)
    with pytest.raises(NeedsOwnerError, match=r"Bad key \[secret\]"):
        table.play(api_key="k3y")
