"""A row says where its price came from, and an upload costs what its run did."""

import json

import pytest
from django.test import Client

from tests.leaderboard.uploads.test_uploads import upload  # noqa: F401
from tests.support.endpoint import PLAN, Raw
from tests.support.recordings import read_folder
from tests.support.wire import WIRES, Say

REPLIES = {
    "plain": ({}, {}, "list"),
    "its own cost": ({}, {"cost": 0.0001}, "reported"),
    "a cheaper model": ({"model": "gpt-4o-mini"}, {}, "reported"),
    "a cheaper tier": ({"service_tier": "flex"}, {}, "reported"),
}


@pytest.fixture(params=REPLIES)
def source(request, endpoint):
    says, usage, source = REPLIES[request.param]

    def reply(request):
        body = WIRES["chat"].write(Say(PLAN[request.seen.turn]), request.seen.turn) | says
        return Raw(body | {"usage": body["usage"] | usage})

    endpoint.reply = reply
    return source


def test_a_cost_that_a_self_hosted_endpoint_lowers_is_marked(alice, worker, source):
    run = alice.submit(endpoint={"model": "openai/gpt-6-astra"}, public=True)
    worker.drain()
    state, board = alice.read(run), Client().get("/splits/boxes/").text
    lowered = state["usage"]["cost_usd"] < 14 * 0.0096 * 0.99
    assert (state["price_source"], lowered) == (source, source == "reported")
    assert (">own prices<" in board) == lowered


def test_an_upload_costs_what_its_run_did(run, upload, tmp_path, source):  # noqa: F811
    run("--model", "openai/gpt-6-astra")
    usage = json.loads((tmp_path / "run/batch_summary.json").read_text())["usage"]
    uploaded = upload(read_folder(tmp_path / "run"))
    assert (uploaded["usage"]["cost_usd"], uploaded["price_source"]) == (
        pytest.approx(usage["cost_usd"]),
        source,
    )
