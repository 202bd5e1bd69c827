"""The example track, as a lab would use it. It is installed into a folder of the test's own."""

import json
import shutil
import sys

import pytest

from tests.shared_data import ROOT
from tests.support.installing import call, find_uv
from tests.support.wire import Say

EXAMPLE = ROOT / "docs/examples/counting-track"


def test_the_example_is_short():
    files = [path for path in EXAMPLE.iterdir() if path.is_file()]
    assert 0 < sum(len(path.read_text().splitlines()) for path in files) < 150


@pytest.mark.slow
def test_it_is_installed_ranked_and_uninstalled_and_the_site_stays_whole(service, endpoint, tmp_path):
    def pip(verb, what):
        call(find_uv(), "pip", verb, "--python", sys.executable, "--target", tmp_path / "packages", what)

    def board(slug):
        rows = service.http.get(f"/api/v1/splits/{slug}/leaderboard/").json()["results"]
        return [(row["rank"], row["name"]) for row in rows]

    service.environment |= {
        "PYTHONPATH": str(tmp_path / "packages"),
        "SCOUT_ALLOWED_ENDPOINT_HOSTS": "127.0.0.1",
    }
    pip("install", shutil.copytree(EXAMPLE, tmp_path / "source"))
    service.run("scenes", "generate", "--track", "counting", "--split", "counts", "--count", 3, "--seed", "a")
    service.run("run", "--split", "counts", "--baseline", "random", "--out", "guesses")
    guessed = json.loads(service.run("score", "guesses", "--json").stdout)

    tasks = [json.loads(path.read_text()) for path in (tmp_path / "guesses").glob("*/task.json")]
    counts = {f"'{task['kind']}'": task["count"] for task in tasks}
    endpoint.reply = lambda request: Say(
        text=next((f"I see {n}." for kind, n in counts.items() if kind.encode() in request.raw), "Teal.")
    )
    server = service.serve()
    service.sign_in()
    site = {"SCOUT_URL": service.url, "SCOUT_TOKEN": service.token}
    uploaded = service.run("submit", "guesses", "--name", "Guesses", "--public", **site).stdout.strip()
    played = service.submit(
        endpoint, split="counts", name="Counter", public=True, endpoint={"max_pictures": 1}
    )
    assert service.wait_for(played, "done")["scores"]["all_episodes"]["macro"] == {"accuracy": 1}
    state = service.wait_for(uploaded, "done")
    assert (state["scores"], state["upload"]["finding_count"]) == (guessed, 0)
    assert board("counts") == [(1, "Counter"), (2, "Guesses")]
    assert "<h1>Counting</h1>" in service.http.get("/").text
    service.sql("UPDATE leaderboard_submission SET public_transcripts = true")
    episode = service.http.get(f"/api/v1/submissions/{played}/episodes/").json()[0]["id"]
    for page in ("/splits/counts/", f"/submissions/{played}/", f"/submissions/{played}/episodes/{episode}/"):
        assert service.http.get(page).status_code == 200, page
    service.kill(server)

    pip("uninstall", "counting-track")
    service.add_boxes(count=1)
    manifest = json.loads((service.home / "splits/counts.json").read_text())
    (service.home / "splits/not-indexed.json").write_text(json.dumps(manifest | {"slug": "not-indexed"}))
    service.serve()
    for page in ("/", "/splits/boxes/", "/papers/mapping/", "/api/v1/submissions/"):
        assert service.http.get(page).status_code == 200, page
    assert [split["slug"] for split in service.http.get("/api/v1/splits/").json()["results"]] == ["boxes"]
    assert service.http.get("/splits/counts/").status_code == 404
    assert service.read(played)["scores"]["all_episodes"]["macro"] == {"accuracy": 1}
    refusal = service.run("run", "--split", "counts", "--baseline", "random", "--out", "more", status=1)
    assert "There is no track named 'counting'" in refusal.stderr
    service.run("backup", "backups")
    assert all(list((tmp_path / "backups").rglob(task["picture"])) for task in tasks)
    assert "Traceback" not in service.log
