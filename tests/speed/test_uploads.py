"""A full run of 80 scenes, 100 replies each, through every way in and out. Times are CPU seconds."""

import io
import os
import random
import resource
import tarfile

import psutil
import pytest
from msgspec.structs import replace

from benchmark.mapping.survey import LENS
from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from tests.support.recordings import CAPTURE, FINISH, marks, record_episode, submit, write_folder

pytestmark = pytest.mark.speed
SCENES, REPLIES, PICTURE_BYTES = 80, 100, 200_000


def long_plan(room, dice):
    """Five calls a reply."""
    plan = [[("list_entities", {})]]
    for turn in range(1, REPLIES - 1):
        side, entity, depth = dice.uniform(0.2, 1), dice.choice(room.targets).id, dice.uniform(2, 3)
        seen = {"frame_0000": [256, 256], f"frame_{turn:04d}": [256 + LENS.focal_px * side / depth, 257]}
        move = ("set_camera_position", {"x": 0, "y": side, "z": 0})
        point = submit(**{entity: [round(depth, 4), 0, 0]})
        plan.append([move, ("get_camera_pose", {}), CAPTURE, marks(entity, **seen), point])
    return [*plan, [FINISH]]


def cpu_s(process):
    return sum(process.cpu_times()[:2])


def test_a_full_run(service, room, tmp_path, capsys):
    targets = tuple(replace(t, id=f"{t.id}-{copy}") for copy in range(10) for t in room.targets)
    rooms = {f"scene_{n}": replace(room, name=f"scene_{n}", targets=targets) for n in range(SCENES)}
    service.shelf.add("full", TRACKS["mapping"], lambda blobs: TaskSource(list(rooms), rooms.get, "official"))
    dice, files = random.Random(0), {}
    for each in rooms.values():
        files |= record_episode(each, long_plan(each, dice), model="gpt-4o")
    folder, picture = write_folder(tmp_path / "run", files), os.urandom(PICTURE_BYTES)
    with tarfile.open(tmp_path / "run.tar", "w") as archive:
        archive.add(folder, "run")
        for number in range(SCENES * REPLIES):
            info = tarfile.TarInfo(f"run/scene_{number // REPLIES}/frame_{number % REPLIES:04d}.png")
            info.size = PICTURE_BYTES
            archive.addfile(info, io.BytesIO(picture))
    web, worker = (
        psutil.Process(service.serve("--no-worker").pid),
        psutil.Process(service.spawn("worker").pid),
    )
    service.sign_in()
    service.environment |= {"SCOUT_URL": service.url, "SCOUT_TOKEN": service.token}
    lines = [f"records: {sum(map(len, files.values())) / 1e6:.0f} MB"]

    def measure(what, action):
        def now():
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), cpu_s(web), cpu_s(worker)

        before, result = now(), action()
        spent = (after - start for after, start in zip(now(), before, strict=True))
        lines.append("{}: command {:.1f}, site {:.1f}, worker {:.1f}".format(what, *spent))
        return result

    def send_with_pictures():
        with (tmp_path / "run.tar").open("rb") as file:
            form = {"split": "full", "name": "With pictures"}
            sent = service.http.post("/api/v1/submissions/", data=form, files={"file": file}, timeout=600)
        return service.wait_for(sent.json()["id"], "done", timeout_s=600)

    def peak_mb():
        with open(f"/proc/{web.pid}/status") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024

    measure("score", lambda: service.run("score", folder))
    measure("score --replay", lambda: service.run("score", folder, "--replay"))
    for _ in range(2):  # The first also loads the price list and the scorer.
        done = measure("submit", lambda: service.run("submit", folder, "--split", "full", "--name", "Full"))
    lines.append(done.stderr.partition(". ")[0])
    peak_before_mb = peak_mb()
    run = measure(f"a tar of {(tmp_path / 'run.tar').stat().st_size / 1e9:.1f} GB", send_with_pictures)
    (tmp_path / "run.tar").unlink()
    lines.append(f"the site's peak memory: {peak_before_mb:.0f} MB before it, {peak_mb():.0f} MB after")
    assert peak_mb() - peak_before_mb < 50
    path = f"/api/v1/submissions/{run['id']}/download/"
    assert measure("download", lambda: service.http.get(path, timeout=600)).is_success
    assert (run["ranked"], run["usage"]["replies"]) == (True, SCENES * REPLIES)
    with capsys.disabled():
        print("", *lines, sep="\n")
