"""Runs the manual's commands in a shell, against a real site, with stand-ins for what a reader brings."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from tests.docs.manual import PAGES, blocks
from tests.scenes.tiny_dataset import NAMES, write_tiny_dataset
from tests.scenes.traffic.test_importing import log
from tests.support.endpoint import PLAN, MockEndpoint
from tests.support.hub import REPO, serve_hub
from tests.support.nuscenes import TEST_SCENES, TRAINING_SCENES, write_nuscenes
from tests.support.questions import import_questions, responses, write_question_file
from tests.support.recordings import as_zip, read_folder
from tests.support.rooms import box_room
from tests.support.service import Service
from tests.support.site import KEY
from tests.support.wire import Say

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("manual")]  # They share one site.

# A line that matches is left out, for this reason.
NOT_RUN = {
    r"^(sudo|uv|vllm|lms) |-m sglang|ollama serve": "installs or starts another program",
    r"-m venv|pip install": "test_package.py does",
    r"habitat|ai2thor": "needs a simulator",
    r"scout (serve|worker)": "never ends; test_package.py and test_cluster.py start them",
    r"scout view": "never ends; test_view.py starts it",
    r"^inspect |\.eval\b": "calls a provider; test_inspect.py runs them against a stand-in",
    r"scout (test|bench)": "is this suite",
}
RUN_ELSEWHERE = {
    "hosting.md": "test_docker.py and test_package.py",
    "scaling.md": "test_cluster.py",
    "tracks.md": "test_counting_track.py",
    "training.md": "test_training_page.py",
}
ON_ANOTHER_MACHINE = ("README.md", "api.md", "submitting.md", "uploads.md", "results.md")


def reply(request):
    if not request.body.get("tools"):
        return Say(text="A")
    return Say(PLAN[request.seen.turn])


class Reader:
    """Someone with a site that has the demo's splits, a model, datasets and recorded runs."""

    def __init__(self, service, model, hub):
        self.service, self.model, self.folder = service, model, service.folder
        rooms = [f"room_{index:03}" for index in range(8)]
        service.split_store.add(
            "dev",
            TRACKS["mapping"],
            lambda blobs: TaskSource(rooms, lambda name: box_room(name, blobs), scorer="interchangeable"),
        )
        import_questions(service.split_store, "vqa-dev", write_question_file(self.folder / "questions"))
        write_nuscenes(self.folder / "nuscenes", TEST_SCENES + TRAINING_SCENES)
        (self.folder / "answers.json").write_text(json.dumps(responses()))
        (self.folder / "my_agent.py").write_text(blocks("README.md", "python")[0])
        (self.folder / "logs").mkdir()
        (self.folder / "logs/one.json").write_text(json.dumps(log()))
        (self.folder / ".curlrc").write_text("fail-with-body\nnoproxy = 127.0.0.1\n")
        (self.folder / "scout").symlink_to(Path(sys.executable).with_name("scout"))
        service.run("scenes", "import", hub.folder, "--split", "official")
        service.run("scenes", "generate", "--split", "hidden", "--hidden", "--count", 1, "--level", "easy")
        service.run("run", "--split", "official", "--baseline", "random", "--out", "outputs/run_2026")
        (self.folder / "run.zip").write_bytes(as_zip(read_folder(self.folder / "outputs/run_2026")))
        service.serve()
        service.run("token", "admin", "--staff")
        service.sign_in()
        self.runs = [service.submit(model, split="dev", public=True) for _ in range(2)]
        for run in self.runs:
            service.wait_for(run, "done")
        self.environment = service.environment | hub.environment(self.folder / "hf")
        self.environment |= {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "CURL_HOME": str(self.folder),
            "SCOUT_URL": service.url,
            "SCOUT_TOKEN": service.token,
            "VLM_API_KEY": KEY,
        }

    def with_stand_ins(self, code):
        for pattern, ours in {
            r"http://127.0.0.1:8000|(?<=SCOUT_URL=)https://scout.example.org": self.service.url,
            r"http://127.0.0.1:8080/v1|https://api.anthropic.com|\bURL\b": self.model.url,
            r"SCOUT_TOKEN=\.\.\.": f"SCOUT_TOKEN={self.service.token}",
            r"VLM_API_KEY=\.\.\.": f"VLM_API_KEY={KEY}",
            r"\bID\b": self.runs[0],
            r"\bID2\b": self.runs[1],
            r"jessezhaoxizhang/SpatialScout": REPO,
            r"~/SpatialScout-data": "SpatialScout",
            r"original_10": "tiny",
            r"replicacad_apt_0": NAMES[0],
            r"FOLDER --track driving": "logs --track driving",
            r"DIR --track vqa": "questions --track vqa",
            r"/(mnt|srv)/": rf"{self.folder}/\1/",
            r"\.scout/": f"{self.service.home}/",
            r"\w+://…": "",  # The move is made onto SQLite here, and onto real servers in test_backups.py.
            r'out="runs/': 'out="programs/',  # Another page's commands may have used the same name.
            r"--count \d+": "--count 2",
        }.items():
            code = re.sub(pattern, ours, code)
        assert not re.search(r"(?<!PUBLIC_URL=)https?://(?!127\.0\.0\.1)", code), (
            "It would call another machine."
        )
        return code

    def type(self, program, code, *, at_home):
        home = {"SCOUT_HOME": str(self.folder / "laptop")} if at_home else {}
        done = subprocess.run(
            [*program, "-c", self.with_stand_ins(code)],
            cwd=self.folder,
            env=self.environment | home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def reader(tmp_path_factory, renderer):
    from tests.settings import STACK

    service = Service(tmp_path_factory.mktemp("reader"), STACK)
    try:
        with MockEndpoint() as model, serve_hub(write_tiny_dataset(service.folder / "SpatialScout")) as hub:
            model.reply = reply
            yield Reader(service, model, hub)
    finally:
        service.close()


def runnable(block):
    lines = block.replace("\\\n", " ").splitlines()
    return "\n".join(line for line in lines if not any(re.search(p, line, re.IGNORECASE) for p in NOT_RUN))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page not in RUN_ELSEWHERE and any(map(runnable, blocks(page, "sh")))]
)
def test_the_commands_succeed(reader, page):
    for block in blocks(page, "sh"):
        reader.type(["bash", "-eux", "-o", "pipefail"], runnable(block), at_home=page in ON_ANOTHER_MACHINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python") and page != "training.md"])
def test_the_programs_run(reader, page):
    for block in blocks(page, "python"):
        reader.type([sys.executable], block, at_home=False)
