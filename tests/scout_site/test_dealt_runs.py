"""Dealt splits under real processes: kills, a relayed agent, a restore, and an upgrade from 0.2.0."""

import json
import shutil
import sqlite3
import sys
import threading
from collections import Counter
from contextlib import closing

import msgspec
import pytest

from benchmark.track import Recipe
from benchmark.tracks import TRACKS
from tests.releases.make import all_of, model
from tests.scout_site.test_upgrade import unpack
from tests.support import agents
from tests.support.dealing import ALL_TRACKS, add_dealt, guesser
from tests.support.endpoint import failure
from tests.support.service import ON_SQLITE
from tests.support.site import KEY

pytestmark = pytest.mark.slow
HANGS_AT_THE_SECOND_TASK = """
import time
from benchmark.splits.dealing import Dealer
from scout_site.bootstrap import load_site
from scout_site.cli import main
load_site()
from workers import job_slots
job_slots.SLOTS_PER_GROUP, task_at = 3, Dealer.task_at
Dealer.task_at = lambda self, place: task_at(self, place) if place.endswith("0") else time.sleep(600)
main()
"""
DEALT = "SELECT digest FROM leaderboard_task WHERE digest <> ''"
PLAYED = """
    SELECT e.id, set_aside, digest FROM leaderboard_episode e JOIN leaderboard_task t ON t.id = task_id
    WHERE submission_id = '{}' ORDER BY t.id
"""
GIVE_UP_THE_UNPLAYED = """
    UPDATE leaderboard_episode SET state = 'done', ending = 'endpoint_failed'
    WHERE id NOT IN (SELECT episode_id FROM leaderboard_turn)
    AND submission_id IN (SELECT id FROM leaderboard_submission WHERE owner_id IS NOT NULL)
"""


@pytest.fixture
def site(service):
    service.environment |= ON_SQLITE | {"SCOUT_LEASE_S": "3", "SCOUT_RENDERER": "cpu"}
    return service


def query(site, statement):
    with closing(sqlite3.connect(site.home / "scout.sqlite3", timeout=30, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def kill(site, worker):
    site.kill(worker)
    for table, end in (("episode", "lease_expires_at"), ("job", "due_at")):
        query(
            site,
            f"UPDATE leaderboard_{table} SET {end} = '2000-01-01 00:00:00' WHERE lease_token IS NOT NULL",
        )


def test_kills_during_dealing_and_play_give_whole_runs_on_every_track(site, endpoint):
    slugs = [add_dealt(site.split_store, track).slug for track in ALL_TRACKS]
    asked, held, killed = Counter(), [], threading.Event()

    def reply(request):
        asked[request.episode] += 1
        is_a_task = query(
            site, f"SELECT task_id FROM leaderboard_episode WHERE id = '{request.episode.replace('-', '')}'"
        )
        if is_a_task[0][0] and asked[request.episode] == 2 and not killed.is_set():
            held.append(request)
            killed.wait(300)
        return guesser(request)

    endpoint.reply = reply
    site.serve("--no-worker")
    site.sign_in()
    runs = [site.submit(endpoint, split=slug, concurrency=1) for slug in slugs]
    usual, site.command = site.command, [sys.executable, "-c", HANGS_AT_THE_SECOND_TASK]
    worker, site.command = site.spawn("worker"), usual
    site.wait(lambda: len(query(site, DEALT)) == 3, timeout_s=300)
    kill(site, worker)
    before = query(site, DEALT)

    worker = site.spawn("worker")
    site.wait(lambda: len(held) == 3, timeout_s=300)
    kill(site, worker)
    killed.set()
    site.spawn("worker")
    states = [site.wait_for(run, "done", timeout_s=400) for run in runs]

    assert {*before} < {*query(site, DEALT)}
    assert [(s["attempt"], s["scores"]["all_episodes"]["episodes"]) for s in states] == [(1, 2)] * 3
    assert len(endpoint.requests) == sum(state["usage"]["replies"] for state in states) + len(held)
    sent = Counter((request.episode, request.raw) for request in endpoint.requests)
    assert {key for key, times in sent.items() if times > 1} == {(r.episode, r.raw) for r in held}


def test_an_agent_is_relayed_to_the_open_season(site):
    add_dealt(site.split_store, "mapping", slug="hidden", count=1)
    site.run("season", "next", "hidden")
    query(site, "UPDATE leaderboard_submission SET status = 'cancelled'")  # the baselines
    site.serve()
    site.sign_in()
    shutil.copy(agents.__file__, site.folder / "mine.py")
    command = ("submit", "--split", "hidden", "--name", "Mine", "--agent", "mine.py:Scripted")
    done = site.run(*command, SCOUT_URL=site.url, SCOUT_TOKEN=site.token)
    state = site.read(done.stdout.strip())
    assert (state["status"], state["split"], "It is on hidden-2." in done.stderr) == (
        "done",
        "hidden-2",
        True,
    )


def test_a_restore_deals_unfinished_episodes_anew_unless_it_resumes(site, endpoint):
    add_dealt(site.split_store, "mapping", count=3)

    def expiring(request):
        """In the second episode, after one reply."""
        is_second = len({each.episode for each in endpoint.played()}) == 2
        return failure(401, "Expired") if is_second and request.seen.turn else guesser(request)

    endpoint.reply = expiring
    process = site.serve()
    site.sign_in()
    run = site.submit(endpoint, split="fresh_mapping", concurrency=1)
    paid = site.wait_for(run, "paused", timeout_s=300)["usage"]["replies"]
    site.kill(process)
    query(site, GIVE_UP_THE_UNPLAYED)
    played = PLAYED.format(run.replace("-", ""))
    before = query(site, played)
    site.run("backup", "backups", "--with-keys")

    site.home.rename(site.folder / "lost")
    site.run("restore", "backups", "--resume")
    assert query(site, played) == before
    shutil.rmtree(site.home)
    site.run("restore", "backups")
    site.run("backup", "backups")  # with tasks that are still to be dealt
    site.serve()
    assert "on new tasks" in site.read(run)["reason"]
    endpoint.reply = guesser
    assert site.http.post(f"/api/v1/submissions/{run}/resume/", json={"api_key": KEY}).is_success
    state = site.wait_for(run, "done", timeout_s=300)

    after = query(site, played)
    assert sorted(aside for _, aside, _ in after) == ["", "", "", "replaced", "replaced"]
    assert len({digest for *_, digest in after}) == 5
    assert [row[::2] for row in after[:3]] == [row[::2] for row in before]
    assert (state["attempt"], state["progress"]) == (1, {"done": 3, "total": 3})
    assert state["usage"]["replies"] == paid + 2 * 3 == len(all_of(site, f"/api/v1/submissions/{run}/turns/"))


def as_if_generated(site, flagged, under_way):
    """Gives the release's hidden split a recipe, and two runs the controls that it would have dealt them."""
    recipe = Recipe(1, {}, [bytes(32)] * 2)
    manifest = msgspec.structs.replace(site.split_store.manifest("secret"), recipe=recipe)
    (site.home / "splits" / "secret.json").write_bytes(msgspec.json.encode(manifest))
    query(site, f"UPDATE leaderboard_split SET manifest_digest = '{manifest.digest}' WHERE slug = 'secret'")
    query(site, f"UPDATE leaderboard_submission SET flag = 'Too good.' WHERE id = '{flagged}'")
    query(
        site,
        "INSERT INTO leaderboard_job (kind, subject, priority, requests, due_at, tries, failed, created_at) "
        f"VALUES ('check_controls', '{flagged}', 0, 1, '2000-01-01', 0, 0, '2000-01-01')",
    )
    columns = ", ".join(row[1] for row in query(site, "PRAGMA table_info(leaderboard_episode)"))
    for number, run in enumerate((flagged, under_way), 900):
        query(
            site,
            "INSERT INTO leaderboard_task (id, name, digest) "
            f"VALUES ({number}, 'control_0', '{manifest.tasks['hidden_room_0']}')",
        )
        changed = {"id": f"'{number:032}'", "task_id": str(number), "control": "1"}
        values = ", ".join(changed.get(column, column) for column in columns.split(", "))
        like = f"submission_id = '{run}' AND task_id IS NOT NULL ORDER BY state DESC LIMIT 1"
        query(
            site,
            f"INSERT INTO leaderboard_episode ({columns}) "
            f"SELECT {values} FROM leaderboard_episode WHERE {like}",
        )


@pytest.mark.parametrize("way", ["in place", "through a backup"])
def test_a_stored_generated_split_is_retired_still_secret_and_its_runs_finish(site, endpoint, way):
    said = unpack(site, "0.2.0")
    done, _, halfway = (run for run in said["runs"] if run["split"] == "secret")
    as_if_generated(site, *(run["id"].replace("-", "") for run in (done, halfway)))
    if way == "through a backup":
        site.run("backup", "backups", SCOUT_HOME=str(site.home.rename(site.folder / "old")))
        site.run("restore", "backups")
    site.serve("--no-worker")

    splits = {split["slug"]: split for split in all_of(site, "/api/v1/splits/")}
    old, new = splits["secret"], splits["secret-2"]
    assert (old["hidden"], old["dealt"], bool(old["retired_at"])) == (True, False, True)
    assert (new["generator_version"], new["retired_at"]) == (TRACKS["mapping"].generator_version, None)
    assert (new["scorer"], new["task_count"]) == (old["scorer"], 2)
    assert site.read(done["id"])["scores"] == done["scores"]
    assert len(all_of(site, "/api/v1/splits/secret/leaderboard/")) == len(said["boards"]["secret"])
    assert site.http.get(f"/api/v1/submissions/{done['id']}/download/").status_code == 403

    query(
        site, "UPDATE leaderboard_submission SET status = 'cancelled' WHERE owner_id IS NULL"
    )  # the baselines
    endpoint.reply, run = model, f"/api/v1/submissions/{halfway['id']}"
    site.http.post(f"{run}/pause/")
    assert site.http.post(f"{run}/resume/", json={"base_url": endpoint.url, "api_key": KEY}).is_success
    site.spawn("worker")
    assert site.wait_for(halfway["id"], "done", timeout_s=300)["scores"] == done["scores"]
    assert len(endpoint.requests) == len(said["turns"][done["id"]]) - len(said["turns"][halfway["id"]])
    assert site.read(site.submit(endpoint, split="secret"))["split"] == "secret-2"

    staff = {"Authorization": f"Bearer {site.run('token', 'sam', '--staff').stdout.strip()}"}
    evidence = site.http.post(
        f"/api/v1/staff/submissions/{done['id']}/evidence/", json={"reason": "Check."}, headers=staff
    )
    records = list(map(json.loads, evidence.text.splitlines()))
    assert [record["task"]["name"] for record in records if record.get("set_aside")] == ["control_0"]
    assert [record["reason"] for record in records if record.get("act") == "flag"] == ["Too good."]
    assert "Traceback" not in site.log
