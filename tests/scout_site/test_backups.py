"""`scout backup` and `scout restore` as real commands. test_upgrade.py restores older releases."""

import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from benchmark.splits.in_bucket import open_split_store
from scenes.blobs.bucket import Address
from scenes.scene import load_scene
from scout_site.backups.layout import backups_in, file_digest
from tests.support.endpoint import PLAN, PLAN_SCORES, follow
from tests.support.recordings import as_zip, read_folder, record_run
from tests.support.servers import Stack, missing_servers
from tests.support.service import ON_SQLITE, Service
from tests.support.site import KEY, Gate

pytestmark = pytest.mark.slow
ADD_RUN = """
from scout_site.bootstrap import load_site
load_site()
from leaderboard.models import Split, Submission, Upload
run = Submission.objects.create(split=Split.objects.get(), status="cancelled")
run.episodes.create(state="done").pictures.create(turn=0, digest="{picture}")
Upload.objects.create(submission=run, size_bytes=1, file_digests=dict(a="{upload}"), found=[])
"""


@pytest.fixture(scope="module")
def servers(seaweedfs):
    if missing_servers():
        pytest.skip("Needs PostgreSQL and Redis.")
    with ExitStack() as stack:
        stack.callback((postgres := Stack("postgres")).stop)
        yield postgres.start(), seaweedfs


@pytest.fixture
def new_site(request, tmp_path, renderer):
    """`local` is SQLite and files, and `servers` is PostgreSQL and S3."""
    with ExitStack() as stack:

        def make(name, kind="local"):
            (folder := tmp_path / name).mkdir()
            if kind == "local":
                site = Service(folder, Stack("embedded"))
                site.environment |= ON_SQLITE
            else:
                postgres, bucket = request.getfixturevalue("servers")
                site = Service(folder, postgres)
                site.environment["SCOUT_STORAGE_URL"] = bucket.url(f"scout/{tmp_path.name}/{name}")
            return stack.enter_context(closing(site))

        yield make


def add_boxes(site, *arguments, **options):
    url = site.environment.get("SCOUT_STORAGE_URL")
    site.split_store = open_split_store(site.home, url and Address.parse(url), cache_bytes=1 << 20)
    site.add_boxes(*arguments, **options)


def contents(backup):
    """Every row by its table, whichever database it came from, and the splits."""
    index = json.loads((backup / "backup.json").read_text())
    found = read_folder(backup / "splits")
    for name, table in index["tables"].items():
        with gzip.open(backup / "tables" / f"{name}.jsonl.gz") as lines:
            rows = [dict(zip(table["columns"], json.loads(line), strict=True)) for line in lines]
        assert len(rows) == table["rows"]
        found[name] = sorted(rows, key=lambda row: str(next(iter(row.values())))), table["last_id"]
    return found


def seen_by_owner(site, run):
    paths = [f"submissions/{run}/{part}" for part in ("", "turns/", "analysis/")] + [
        "splits/boxes/leaderboard/"
    ]
    return [json.loads(site.http.get(f"/api/v1/{path}").text.replace(site.url, "")) for path in paths]


@pytest.mark.parametrize(
    ("old_kind", "new_kind"), [("local", "local"), ("local", "servers"), ("servers", "local")]
)
def test_a_backup_made_during_runs_restores_them_paused_and_they_finish(
    new_site, endpoint, tmp_path, old_kind, new_kind
):
    old, new, folder = new_site("old", old_kind), new_site("new", new_kind), tmp_path / "backups"
    add_boxes(old)
    process = old.serve()
    old.sign_in()
    finished = old.submit(endpoint, public=True)
    form, archive = {"split": "boxes", "name": "Caf\xe9 \U0001f600"}, as_zip(record_run(old.split_store))
    uploaded = old.http.post("/api/v1/submissions/", data=form, files={"file": ("run.zip", archive)}).json()[
        "id"
    ]
    for run in (finished, uploaded):
        old.wait_for(run, "done")
        old.wait(lambda run=run: old.http.get(f"/api/v1/submissions/{run}/analysis/").json()["summary"])
    endpoint.requests.clear()
    endpoint.after_preflight(gate := Gate(follow(PLAN), turn=2))
    going = old.submit(endpoint, concurrency=2)
    old.wait(lambda: len(gate.waiting) == 2)
    old.run("backup", folder)
    before = [seen_by_owner(old, run) for run in (finished, uploaded)]
    gate.open()
    scores = old.wait_for(going, "done")["scores"]
    old.kill(process)

    [backup] = backups_in(folder)
    assert not any(
        path.stat().st_mode & 0o077
        for path in [folder, *folder.rglob("*")]
        if path.is_file() or path == folder
    )
    assert {run["sealed_secrets"] for run in contents(backup)["leaderboard_submission"][0]} == {""}
    secret = (old.home / "secret_key").read_bytes()
    assert not any(secret in data or KEY.encode() in data for data in read_folder(folder).values())

    endpoint.requests.clear()
    endpoint.preflight = None
    assert "wait for their owners: 1" in new.run("restore", folder).stdout
    new.serve()
    new.http.headers["Authorization"] = old.http.headers["Authorization"]
    assert [seen_by_owner(new, run) for run in (finished, uploaded)] == before
    new.wait_for(later := new.submit(endpoint), "done")  # so the worker is at work, and ids go on
    assert (new.read(going)["status"], new.read(later)["scores"]) == ("paused", scores)
    assert "restored from a backup" in new.read(going)["reason"]

    endpoint.requests.clear()
    assert new.http.post(f"/api/v1/submissions/{going}/resume/").status_code == 400
    assert new.http.post(f"/api/v1/submissions/{going}/resume/", json={"api_key": KEY}).status_code == 200
    assert new.wait_for(going, "done")["scores"] == scores
    assert len(endpoint.requests) == 3 * len(PLAN) - 2 * 2
    assert "Traceback" not in old.log + new.log


@pytest.mark.parametrize("new_kind", ["local", "servers"])
def test_a_stopped_site_moves_with_every_row_and_its_runs_go_on(new_site, endpoint, tmp_path, new_kind):
    old, new = new_site("old"), new_site("new", new_kind)
    add_boxes(old)
    process = old.serve()
    old.sign_in()
    old.wait_for(old.submit(endpoint, public=True), "done")
    old.kill(process)
    process = old.serve("--no-worker")
    run = old.submit(endpoint)
    old.kill(process)
    old.run("backup", tmp_path / "first", "--with-keys")

    new.environment["SCOUT_SECRET_KEY"] = (old.home / "secret_key").read_text()
    new.run("restore", tmp_path / "first", "--resume")
    new.run("backup", tmp_path / "second", "--with-keys")
    first, second = (backups_in(tmp_path / name)[0] for name in ("first", "second"))
    assert contents(second) == contents(first)
    assert read_folder(second.parent / "blobs").items() >= read_folder(first.parent / "blobs").items()

    new.serve()
    new.http.headers["Authorization"] = old.http.headers["Authorization"]
    assert new.wait_for(run, "done")["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
    assert endpoint.requests[-1].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("kind", ["local", "servers"])
def test_each_backup_of_a_busy_site_is_of_one_moment(new_site, endpoint, tmp_path, kind):
    site, folder = new_site("busy", kind), tmp_path / "backups"
    add_boxes(site, "many", count=400)
    site.serve()
    site.sign_in()
    site.submit(endpoint, split="many", concurrency=4)
    site.wait(lambda: len(endpoint.played()) > 3)
    for _ in range(3):
        site.run("backup", folder)
    for backup in backups_in(folder):
        rows = contents(backup)
        [run], turns = rows["leaderboard_submission"][0], rows["leaderboard_turn"][0]
        assert run["spent"]["replies"] == len(turns)
        with gzip.open(backup / "blobs.txt.gz", "rt") as listed:
            assert {picture["digest"] for picture in rows["leaderboard_picture"][0]} <= set(
                listed.read().split()
            )
    assert contents(backups_in(folder)[0])["leaderboard_submission"][0][0]["status"] == "running"


@pytest.fixture
def backed_up(new_site, tmp_path):
    site = new_site("old")
    add_boxes(site)
    site.sign_in()
    site.run("backup", tmp_path / "backups")
    return site, tmp_path / "backups"


def test_later_backups_copy_only_new_blobs_and_old_ones_can_be_deleted(backed_up):
    site, folder = backed_up
    deleted = site.split_store.blobs.put(b"an upload that is deleted")
    assert "1 of them new" in site.run("backup", folder).stdout
    site.split_store.blobs.delete(deleted)
    assert "0 of them new" in site.run("backup", folder, "--keep", 2).stdout
    assert (len(backups_in(folder)), len(list(folder.glob(f"blobs/*/{deleted}")))) == (2, 1)
    site.run("restore", backups_in(folder)[0], "--check")
    site.run("backup", folder, "--keep", 1)
    assert read_folder(folder / "blobs") == read_folder(site.home / "blobs")


def test_a_damaged_blob_of_the_site_s_is_named_and_costs_no_older_backup(backed_up):
    site, folder = backed_up
    digest = site.split_store.blobs.put(b"a picture")
    next(site.home.glob(f"blobs/*/{digest}")).write_bytes(b"rot")
    assert digest in site.run("backup", folder, "--keep", 1, status=1).stderr
    assert len(backups_in(folder)) == 2


def test_blobs_that_the_site_has_lost_are_named_and_stay_in_its_backups(backed_up):
    site, folder = backed_up
    had = read_folder(folder / "blobs")
    shutil.rmtree(site.home / "blobs")
    said = site.run("backup", folder, "--keep", 1, status=1).stderr
    assert f"{len(had)} of the site's blobs" in said
    assert (len(backups_in(folder)), read_folder(folder / "blobs")) == (2, had)
    assert f"and {len(had)} blobs" in site.run("restore", folder, "--check").stdout


@pytest.mark.parametrize("lost", ["task", "scene", "mesh", "picture", "upload"])
def test_a_backup_that_lacks_a_blob_never_passes_for_whole(new_site, tmp_path, lost):
    site, folder = new_site("old"), tmp_path / "backups"
    add_boxes(site, count=1)
    site.sign_in()
    [(name, task)] = (manifest := site.split_store.manifest("boxes")).tasks.items()
    scene = site.split_store.task(manifest, name).scene
    digests = {"task": task, "scene": scene, "mesh": min(load_scene(site.split_store.blobs, scene).assets)}
    digests |= {kind: site.split_store.blobs.put(kind.encode()) for kind in ("picture", "upload")}
    subprocess.run([sys.executable, "-c", ADD_RUN.format(**digests)], env=site.environment, check=True)
    site.split_store.blobs.delete(digests[lost])
    assert digests[lost] in site.run("backup", folder, status=1).stderr
    assert "lacks 1 of" in site.run("restore", folder, "--check", status=1).stderr
    if lost == "picture":
        assert "lacks 1 of" in new_site("new").run("restore", folder).stderr


def test_a_backup_with_the_wrong_settings_or_folder_is_refused(backed_up, tmp_path):
    site, folder = backed_up
    assert (
        "no site to back up" in site.run("backup", folder, status=1, SCOUT_HOME=str(tmp_path / "none")).stderr
    )
    assert "which is no backup" in site.run("backup", site.home, status=1).stderr
    shutil.rmtree(site.home / "splits")
    assert "has the split boxes" in site.run("backup", folder, status=1).stderr
    assert len(list(folder.iterdir())) == 2


def test_a_backup_that_fills_its_disk_stops_at_the_reserve_and_leaves_no_half(backed_up, disk):
    site, _ = backed_up
    site.split_store.blobs.put(bytes(60 << 20))
    assert "nearly full" in site.run("backup", disk.folder / "backups", status=1).stderr
    assert [path.name for path in (disk.folder / "backups").iterdir()] == ["blobs"]


def edit_index(backup, **changes):
    """As a deliberate change would, with the checksum made right."""
    was = file_digest(path := backup / "backup.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    (backup / "SHA256SUMS").write_text((backup / "SHA256SUMS").read_text().replace(was, file_digest(path)))


def list_blob(backup, name):
    was = file_digest(path := backup / "blobs.txt.gz")
    path.write_bytes(gzip.compress(f"{name}\n".encode()))
    (backup / "SHA256SUMS").write_text((backup / "SHA256SUMS").read_text().replace(was, file_digest(path)))


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def link_out(path):
    path.symlink_to(path.rename(path.parents[3] / "outside"))


def a_blob(backup):
    return min(backup.parent.glob("blobs/*/*"))


SPOILED = {
    "leaderboard_task.jsonl.gz is damaged or cut short": lambda b: cut(
        b / "tables/leaderboard_task.jsonl.gz"
    ),
    "backup.json is damaged or cut short": lambda b: cut(b / "backup.json"),
    "SHA256SUMS has no line for": lambda b: cut(b / "SHA256SUMS"),
    "boxes.json is missing": lambda b: (b / "splits/boxes.json").unlink(),
    "{blob} is damaged or cut short": lambda b: cut(a_blob(b)),
    "{blob} is missing": lambda b: a_blob(b).unlink(),
    "{blob} is reached through a link": lambda b: link_out(a_blob(b)),
    "newer release of Scout (it has format 2": lambda b: edit_index(b, format=2, tables="of another shape"),
    "newer release of Scout (it has the migration": lambda b: edit_index(
        b, migrations=[["leaderboard", "9999"]]
    ),
    "'../../outside', which cannot name a split": lambda b: edit_index(b, splits=["../../outside"]),
    "a table '../outside' that": lambda b: edit_index(
        b, tables={"../outside": {"columns": [], "rows": 0, "last_id": 0}}
    ),
    "'../../outside', which is no hash": lambda b: list_blob(b, "../../outside"),
}


def test_a_spoiled_backup_is_refused_by_name_before_anything_changes(backed_up, new_site, tmp_path):
    (_, folder), new = backed_up, new_site("new")
    for number, (message, spoil) in enumerate(SPOILED.items()):
        [backup] = backups_in(shutil.copytree(folder, tmp_path / str(number) / "backups"))
        blob = a_blob(backup).name
        spoil(backup)
        assert message.format(blob=blob) in new.run("restore", backup.parent, status=1).stderr
    assert set(read_folder(new.home)) <= {
        "secret_key",
        "migrate.lock",
        "scout.sqlite3",
        "scout.sqlite3-wal",
        "scout.sqlite3-shm",
    }
    with closing(sqlite3.connect(new.home / "scout.sqlite3")) as database:
        assert database.execute("SELECT name FROM sqlite_master").fetchall() == []


def test_a_restore_beside_the_old_site_s_files_mends_a_damaged_one(backed_up):
    site, folder = backed_up
    for path in site.home.glob("scout.sqlite3*"):
        path.unlink()
    cut(min(site.home.glob("blobs/*/*")))
    site.run("restore", folder)
    assert read_folder(site.home / "blobs") == read_folder(folder / "blobs")


def test_a_restore_overwrites_nothing_but_takes_a_site_that_only_started(backed_up, new_site):
    (old, folder), other, started = backed_up, new_site("other"), new_site("started")
    assert "has data already" in old.run("restore", folder, status=1).stderr
    other.add_boxes(count=1)
    assert "not the backup's" in other.run("restore", folder, status=1).stderr
    assert len(other.split_store.manifest("boxes").tasks) == 1
    started.kill(started.serve("--no-worker"))
    assert "--with-keys" in started.run("restore", folder, "--resume", status=1).stderr
    started.run("restore", folder)
    assert started.split_store.manifest("boxes") == old.split_store.manifest("boxes")
