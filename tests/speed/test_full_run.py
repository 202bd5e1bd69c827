"""The largest honest upload: 80 rooms of 100 replies, through every way in and out."""

import io
import os
import tarfile
from pathlib import Path

import pytest

from tests.speed.measuring import family_cpu_s
from tests.speed.samples import USUAL_TASKS, fresh_tasks
from tests.speed.stopwatch import cost_of, newest_run, sign_in, wait_for_analysis
from tests.support.long_episode import long_plan
from tests.support.populated import add_repeats
from tests.support.recordings import record_episode, write_folder

pytestmark = pytest.mark.speed
ROOMS, REPLIES, PICTURE_BYTES = USUAL_TASKS["mapping"], 100, 200_000


def write_run(split_store, folder):
    """Five or six calls a reply."""
    manifest = add_repeats(
        split_store, "full", "mapping", fresh_tasks("mapping", 4, split_store.blobs), ROOMS
    )
    for name in manifest.tasks:
        room = split_store.task(manifest, name)
        write_folder(folder, record_episode(room, long_plan(room, marks_per_turn=1), model="gpt-4o"))
    return folder


def pack_with_pictures(folder):
    picture = os.urandom(PICTURE_BYTES)
    with tarfile.open(packed := folder.with_suffix(".tar"), "w") as archive:
        archive.add(folder, "run")
        for number in range(ROOMS * REPLIES):
            info = tarfile.TarInfo(f"run/task_{number // REPLIES:04}/frame_{number % REPLIES:04}.png")
            info.size = PICTURE_BYTES
            archive.addfile(info, io.BytesIO(picture))
    return packed


def peak_mb(process):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def test_a_full_run(service, figures):
    folder = write_run(service.split_store, service.folder / "run")
    figures.add("A run of 8,000 replies: score", cost_of(service, "score", folder).cpu_s, "s")
    figures.add("  score --replay", cost_of(service, "score", folder, "--replay").cpu_s, "s")
    site, worker = service.serve("--no-worker"), service.spawn("worker")
    sign_in(service)
    sent = cost_of(service, "submit", folder, "--split", "full", "--name", "Full", site=site)
    figures.add("  submit: the command and the site", sent.cpu_s, "s")
    wait_for_analysis(service, (run := newest_run(service))["id"])
    figures.add("  a new worker, to replay, score and analyse it", family_cpu_s(worker.pid), "s")
    assert (run["ranked"], run["usage"]["replies"]) == (True, ROOMS * REPLIES)
    service.kill(worker)

    packed, before_s, before_mb = pack_with_pictures(folder), family_cpu_s(site.pid), peak_mb(site)
    with packed.open("rb") as file:
        form = {"split": "full", "name": "With pictures"}
        assert service.http.post(
            "/api/v1/submissions/", data=form, files={"file": file}, timeout=600
        ).is_success
    what = f"  the site, to take it as a tar of {packed.stat().st_size / 1e9:.1f} GB with its pictures"
    packed.unlink()
    figures.add(what, family_cpu_s(site.pid) - before_s, "s")
    figures.add(
        "  its peak memory then, beside that before", peak_mb(site), "MB", peer=before_mb, at_most=1.25
    )
