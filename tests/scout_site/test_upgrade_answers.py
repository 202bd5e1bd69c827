"""What 0.2.0 stored of replies that it misread. Its drives stay as driven; its questions are re-scored."""

import json
import re

import pytest

from benchmark.runs.scoring import score_folder
from tests.releases.make import all_of
from tests.releases.make_misread import APIS, RELEASE, drive_locally, thinker
from tests.scout_site.test_upgrade import unpack
from tests.support.questions import STUDENT_SCORES
from tests.support.service import ON_SQLITE
from tests.support.site import KEY


def actions(folder):
    return "".join(json.loads((folder / "clear_road" / "drive.json").read_text())["actions"])


def replayed(folder):
    result = score_folder(folder, replay=True)
    return result.scores, [str(finding) for finding in result.report.findings]


def claim(folder, *letters):
    """In both the trace and drive.json, as someone who edits a run with care would."""
    trace, drive = (folder / "clear_road" / name for name in ("agent_trace.jsonl", "drive.json"))
    lines = [json.loads(line) for line in trace.read_text().splitlines()]
    edited = [line | {"action": letter} for line, letter in zip(lines, letters, strict=True)]
    trace.write_text("".join(json.dumps(line) + "\n" for line in edited))
    drive.write_text(json.dumps({"actions": letters}))


@pytest.fixture
def old(service, endpoint, scout, monkeypatch):
    unpack(service, RELEASE)
    monkeypatch.setenv("SCOUT_HOME", str(service.home))
    endpoint.reply = thinker
    return service.folder / "run"


def test_an_old_folder_is_replayed_as_it_was_driven(old):
    assert actions(old / "whole") == "DDD"
    as_released = json.loads((old / "whole" / "driving_metrics.json").read_text())
    assert replayed(old / "whole") == (as_released, [])
    (old / "whole" / "clear_road" / "drive.json").unlink()
    assert replayed(old / "whole") == (as_released, [])


def test_an_old_folder_is_resumed_from_where_it_had_driven_to(old, scout, endpoint):
    scores = json.loads(scout(*drive_locally(endpoint, old / "half")).stdout)
    assert re.fullmatch("DE+", actions(old / "half"))
    assert json.loads((old / "half" / "scout_run.json").read_text())["format"] == 2
    assert replayed(old / "half") == (scores, [])


@pytest.mark.parametrize(
    ("letters", "finding"),
    [
        ("FE", "line 1: The line's action is 'F', and its reply chooses E."),
        ("ED", "line 2: The line's action is 'D', and its reply chooses E."),  # No drive goes back to 0.2.0.
    ],
)
def test_an_action_that_its_reply_did_not_give_is_found_and_not_driven(
    old, scout, endpoint, letters, finding
):
    scores = json.loads(scout(*drive_locally(endpoint, old / "new")).stdout)
    assert actions(old / "new") == "EE"
    claim(old / "new", *letters)
    found_scores, findings = replayed(old / "new")
    assert found_scores == scores
    assert findings[0] == f"clear_road/agent_trace.jsonl, {finding}"


@pytest.mark.slow
@pytest.mark.parametrize("way", ["in place", "through a backup"])
def test_an_upgraded_site_keeps_its_drives_and_rescores_its_questions(service, endpoint, way):
    runs = unpack(service, RELEASE)["runs"]
    if way == "in place":
        service.environment |= ON_SQLITE
    else:
        service.run(
            "backup", "backups", SCOUT_HOME=str(service.home.rename(service.folder / "old")), **ON_SQLITE
        )
        service.run("restore", "backups")
    service.serve("--no-worker")

    # The first answer is right already, with no worker and no staff.
    assert runs["quiz"]["scores"]["all_episodes"]["micro"]["accuracy"] < STUDENT_SCORES["accuracy"]
    [row] = all_of(service, "/api/v1/splits/quiz/leaderboard/")
    assert row["scores"]["all_episodes"]["micro"] == pytest.approx(STUDENT_SCORES)
    assert service.read(runs["quiz"]["id"])["scores"] == row["scores"]
    assert "Only the final answer now counts" in service.http.get("/splits/quiz/scorings/").text
    assert service.http.get("/api/v1/splits/quiz/").json()["headline"] == "accuracy"

    def download(run):
        (path := service.folder / "download.zip").write_bytes(
            service.http.get(f"/api/v1/submissions/{run['id']}/download/").content
        )
        return path

    drives = [runs[name] for name in (*APIS, "upload")]
    rebuilt = [argument for run in drives for argument in ("--submission", run["id"])]
    service.run("rescore", "roads", *rebuilt, "--apply")
    for run in drives:
        assert service.read(run["id"])["scores"] == run["scores"]
        assert replayed(download(run)) == (run["scores"], [])
    service.http.post(f"/api/v1/submissions/{runs['gemini']['id']}/publish/", json={"transcripts": True})
    [episode] = service.http.get(f"/api/v1/submissions/{runs['gemini']['id']}/episodes/").json()
    page = service.http.get(f"/submissions/{runs['gemini']['id']}/episodes/{episode['id']}/").text
    assert set(re.findall("BRAKE|KEEP_STRAIGHT", page)) == {"BRAKE"}

    endpoint.reply, paused = thinker, runs["paused"]
    moved = {"base_url": endpoint.url, "api_key": KEY}
    resumed = service.http.post(f"/api/v1/submissions/{paused['id']}/resume/", json=moved)
    assert resumed.status_code == 200, resumed.text
    service.spawn("worker")
    scores = service.wait_for(paused["id"], "done", timeout_s=120)["scores"]
    service.run(*drive_locally(endpoint, "run/half"))
    assert scores == score_folder(service.folder / "run" / "half").scores != runs["chat"]["scores"]
    files = {"file": ("run.zip", download(paused).read_bytes())}
    again = service.http.post("/api/v1/submissions/", data={"split": "roads", "name": "Again"}, files=files)
    uploaded = service.wait_for(again.json()["id"], "done", timeout_s=120)
    assert (uploaded["scores"], uploaded["upload"]["findings"]) == (scores, [])
    assert "Traceback" not in service.log
