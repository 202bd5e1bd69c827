"""A real third-party server with a real vision model. It scores nothing; it proves the wire formats."""

import json
import subprocess
from contextlib import suppress

import httpx2
import pytest

from tests.shared_data import shared
from tests.support.sample import import_sample
from tests.support.traffic import add_short_split
from tests.support.waiting import free_port, wait_until

pytestmark = pytest.mark.tiny_vlm


@pytest.fixture(scope="module")
def model_url():
    port = free_port()

    def ready():
        assert server.poll() is None, "the model server stopped"
        with suppress(httpx2.TransportError):
            return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    with subprocess.Popen([shared("tiny-vlm/serve"), str(port)], stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(ready, timeout_s=600)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.mark.parametrize("api", ["chat", "responses", "anthropic"])
def test_it_completes_an_episode_on_a_real_apartment(service, model_url, api):
    import_sample(service)
    options = ["--split", "sample", "--tasks", "replicacad_apt_0", "--max-turns", 4, "--out", "run", "--json"]
    options += ["--max-pictures", 5]  # The check before the run sends them all.
    model = [
        "--api",
        api,
        "--base-url",
        model_url,
        "--model",
        "tiny-vlm",
        "--extra-body",
        '{"max_tokens": 96}',
    ]
    assert json.loads(service.run("run", *options, *model).stdout)["all_episodes"]["episodes"] == 1
    folder = service.folder / "run/replicacad_apt_0"
    trace = [json.loads(line) for line in (folder / "agent_trace.jsonl").read_text().splitlines()]
    tokens = [line["usage"]["input_tokens"] for line in trace if "turn" in line]
    assert tokens == sorted(set(tokens))
    assert (len(tokens), json.loads((folder / "run_info.json").read_text())["ending"]) == (4, "out_of_turns")
    assert "frame_0001.png" in [line["result"].get("path") for line in trace if "tool" in line]


def test_it_answers_a_frame_of_questions_through_the_site(service, model_url):
    service.run("scenes", "generate", "--track", "vqa", "--split", "asked", "--count", 1, "--seed", "tiny")
    service.serve()
    service.sign_in()
    endpoint = {"api": "chat", "base_url": model_url, "model": "tiny-vlm", "extra_body": {"max_tokens": 12}}
    sent = service.http.post(
        "/api/v1/submissions/", json={"split": "asked", "name": "n", "endpoint": endpoint}
    )
    state = service.wait_for(sent.json()["id"], "done", timeout_s=900)
    frame = service.split_store.task(service.split_store.manifest("asked"), "frame_000")
    print(len(frame.questions), "questions:", state["scores"]["all_episodes"]["micro"], state["usage"])
    assert state["scores"]["finished_only"]["episodes"] == 1
    assert state["usage"]["replies"] == 1 + len(frame.questions)


def test_it_drives_two_short_scenarios_through_the_site(service, model_url):
    add_short_split(service.split_store, "roads")
    service.serve()
    service.sign_in()
    endpoint = {"api": "chat", "base_url": model_url, "model": "tiny-vlm", "extra_body": {"max_tokens": 12}}
    body = {"split": "roads", "name": "n", "endpoint": endpoint, "concurrency": 1}
    state = service.wait_for(
        service.http.post("/api/v1/submissions/", json=body).json()["id"], "done", timeout_s=900
    )
    print(state["scores"]["all_episodes"]["macro"], state["usage"])
    assert state["scores"]["finished_only"]["episodes"] == 2
    assert state["usage"]["replies"] > 1 + 2
