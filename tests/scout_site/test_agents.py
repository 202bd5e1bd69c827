"""`scout run --agent` and `scout submit --agent`, beside the other ways to play an agent."""

import json
import shutil
import signal
import subprocess
import sys
from base64 import b64decode
from collections import defaultdict
from contextlib import closing

import pytest

import scoutkit
from benchmark.tracks import TRACKS
from tests.shared_data import ROOT
from tests.support import agents
from tests.support.agents import Scripted, play_out
from tests.support.endpoint import LOOK, PLAN, PLAN_SCORES, failure
from tests.support.questions import import_questions, write_question_file
from tests.support.rooms import add_box_split
from tests.support.service import Service
from tests.support.traffic import add_short_split
from tests.support.wire import Say

AGENT = """
import os, time
from pathlib import Path
from scripted import Scripted

print("Loading.")

class Agent(Scripted):
    def __call__(self, observation):
        print("Thinking.")
        if self.turn == 1 and os.environ.get("HANG"):
            print("Hanging.", flush=True)
            time.sleep(600)
        if self.turn == 1 and os.environ.get("FAIL"):
            Path("weights.bin").read_bytes()
        return super().__call__(observation)
"""


def lay_out_project(folder):
    """With files that have the names of Scout's packages and of its libraries."""
    shutil.copy(agents.__file__, folder / "scripted.py")
    (folder / "mine.py").write_text(AGENT)
    (folder / "scenes").mkdir()
    for name in ("benchmark.py", "scenes/__init__.py"):
        (folder / name).write_text("raise SystemExit('The wrong module was imported.')")


@pytest.fixture
def project(service):
    lay_out_project(service.folder)
    service.add_boxes(count=1)
    return service


def fail(service, *arguments, **environment):
    command, environment = [*service.command, *arguments], service.environment | environment | {"FAIL": "1"}
    done = subprocess.run(
        command, env=environment, cwd=service.folder, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 3, done.stderr
    assert 'Path("weights.bin").read_bytes()' in done.stderr
    assert "FileNotFoundError" in done.stderr


def test_a_failed_agent_shows_its_traceback_and_goes_on_beside_files_named_like_scouts(project):
    command = ["run", "--split", "boxes", "--agent", "mine.py:Agent", "--json", "--out"]
    fail(project, *command, "run")
    assert len(list(project.folder.glob("run/*/turns/*.reply.json"))) == 2
    scores = json.loads(project.run(*command, "run").stdout)
    assert scores["finished_only"]["macro"]["all_mean_iou"] > 0.5


@pytest.mark.parametrize(
    "imports",
    ["import scoutkit", "import benchmark, scoutkit; assert benchmark.MINE", "import scoutkit, scenes.mine"],
)
def test_a_script_may_have_neighbours_named_like_scouts_packages(split_store, tmp_path, imports):
    (tmp_path / "scenes").mkdir()
    for name in ("benchmark.py", "scenes/__init__.py", "scenes/mine.py"):
        (tmp_path / name).write_text("MINE = True")
    (tmp_path / "train.py").write_text(f"{imports}\nprint(scoutkit.evaluate.__name__)")
    assert subprocess.check_output([sys.executable, "train.py"], cwd=tmp_path) == b"evaluate\n"


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        (["--agent", "mine.py"], 1, "as FILE.py:NAME"),
        (["--agent", "absent.py:Agent"], 1, "no file absent.py"),
        (["--agent", "mine.py:Agnet"], 1, "has no Agnet. It defines: act"),
        (["--agent", "mine.py:act"], 1, "give its class"),
        (["--agent", "mine.py:act", "--model", "m"], 2, "--model does not go with --agent"),
        (["--agent", "mine.py:act", "--max-cost-usd", "5"], 2, "--max-cost-usd does not go with --agent"),
        (["--agent", "clash.py:Agent"], 3, "`benchmark` is Scout's package"),
    ],
)
def test_an_agent_that_cannot_be_loaded_is_explained(scout, tmp_path, monkeypatch, options, status, said):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text("def act(observation): ...")
    (tmp_path / "clash.py").write_text("from benchmark import my_helper")
    assert said in scout("run", "--split", "boxes", "--out", "run", *options, status=status).stderr
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_a_second_interrupt_stops_an_agent_that_hangs(project):
    process = project.spawn("run", "--split", "boxes", "--agent", "mine.py:Agent", "--out", "run", HANG="1")
    for said in ("Hanging.", "Ctrl-C again"):
        project.wait(lambda said=said: said in project.log)
        process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130


def test_the_documented_agent_shows_its_model_four_pictures_and_pays_for_no_turn_twice(
    scout, endpoint, tmp_path, monkeypatch
):
    monkeypatch.setattr(sys, "path", list(sys.path))
    replies = [Say(PLAN[0]), Say(LOOK * 6), None, Say(PLAN[2]), Say(PLAN[3])]
    endpoint.reply = lambda request: replies.pop(0) or failure(500, "Down.")
    command = ["run", "--split", "boxes", "--tasks", "box_room_0", "--out", tmp_path, "--json"]
    command += ["--agent", f"{ROOT}/docs/examples/agent.py:Agent"]
    model = {"VLM_BASE_URL": endpoint.url, "VLM_MODEL": "m"}
    scout(*command, status=3, **model)
    assert json.loads(scout(*command, **model).stdout)["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert [len(request.seen.pictures) for request in endpoint.requests] == [1, 1, 4, 4, 4]
    assert "sofa-0" in endpoint.requests[3].seen.texts[-1]


def behind_http():
    """The scripted agent as a user would serve it, with nothing of Scout's to read the requests."""
    playing = defaultdict(Scripted)

    def reply(request):
        system, *messages = request.body["messages"]
        replies = [place for place, message in enumerate(messages) if message["role"] == "assistant"]
        new = messages[replies[-1] + 1 :] if replies else messages
        parts = [part for message in new if message["role"] == "user" for part in message["content"]]
        action = playing[request.episode](
            {
                "instructions": system["content"],
                "tools": [tool["function"] for tool in request.body.get("tools", [])],
                "text": parts[-1].get("text", "") if parts else "",
                "results": [json.loads(message["content"]) for message in new if message["role"] == "tool"],
                "pictures": {
                    name["text"]: b64decode(picture["image_url"]["url"].partition(",")[2])
                    for name, picture in zip(parts[::2], parts[1::2], strict=False)
                },
            }
        )
        return Say(text=action) if isinstance(action, str) else Say([tuple(call.values()) for call in action])

    return reply


@pytest.fixture(scope="module")
def three_tracks(tmp_path_factory, renderer):
    """A site with a split of each track, named after it. That of mapping is hidden."""
    from tests.settings import STACK

    with closing(Service(tmp_path_factory.mktemp("agents"), STACK)) as service:
        service.environment["SCOUT_RENDERER"] = "cpu"
        lay_out_project(service.folder)
        add_box_split(service.split_store, "mapping", count=2, hidden=True)
        import_questions(service.split_store, "vqa", write_question_file(service.folder / "questions"))
        add_short_split(service.split_store, "driving")
        service.serve()
        service.sign_in()
        yield service


@pytest.mark.slow
@pytest.mark.parametrize("track", ["mapping", "vqa", "driving"])
def test_one_agent_scores_the_same_through_every_interface(three_tracks, endpoint, monkeypatch, track):
    service, agent = three_tracks, ["--split", track, "--agent", "mine.py:Agent"]
    local = json.loads(service.run("run", *agent, "--out", f"{track}-agent", "--json").stdout)

    endpoint.reply = behind_http()
    served = ["--api", "chat", "--base-url", endpoint.url, "--model", "m", "--no-preflight"]
    assert (
        json.loads(service.run("run", "--split", track, *served, "--out", f"{track}-http", "--json").stdout)
        == local
    )

    # The agent fails in mid-episode, so the same score also shows that its memory is rebuilt.
    site = {"SCOUT_URL": service.url, "SCOUT_TOKEN": service.token}
    fail(service, "submit", *agent, "--name", track, **site)
    run = service.read(service.run("submit", *agent, "--name", track, **site).stdout.strip())
    assert run["scores"]["all_episodes"]["macro"] == pytest.approx(local["all_episodes"]["macro"], abs=1e-12)
    assert not any(service.home.glob("relayed/*"))

    monkeypatch.setenv("SCOUT_HOME", str(service.home))
    headline = TRACKS[track].metric(TRACKS[track].ranking.headline).key
    env, returns = scoutkit.make(track, split=track), []
    for task in service.split_store.manifest(track).tasks:
        rewards, info = play_out(env, Scripted(), env.reset(options={"task": task})[0])
        recorded = json.loads((service.folder / f"{track}-agent" / task / "metrics.json").read_text())
        assert info["metrics"] == {key: value for key, value in recorded.items() if value is not None}
        returns.append(sum(rewards))
    assert sum(returns) / len(returns) == pytest.approx(local["all_episodes"]["macro"][headline])
    assert local["all_episodes"]["macro"][headline] > 0


@pytest.mark.slow
def test_an_agents_run_folder_uploads(three_tracks):
    service = three_tracks
    done = service.run("run", "--split", "driving", "--agent", "mine.py:Agent", "--out", "sent", "--json")
    sent = service.run("submit", "sent", "--json", SCOUT_URL=service.url, SCOUT_TOKEN=service.token)
    run, local = json.loads(sent.stdout), json.loads(done.stdout)
    assert run["name"] == "mine.py:Agent"
    assert run["scores"]["all_episodes"]["macro"] == pytest.approx(local["all_episodes"]["macro"])
