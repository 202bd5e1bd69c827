import io
import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from msgspec.structs import replace

from benchmark.runs.local import LocalRun
from benchmark.runs.scoring import score_folder
from benchmark.track import TaskSource
from benchmark.tracks import TRACKS
from leaderboard.models import Episode, Job, Scoring, Submission, Turn
from leaderboard.moderation.evidence import evidence_of
from leaderboard.queue.sweeping import sweep
from leaderboard.rescoring import previews, switching
from leaderboard.runs.submitting import submit_baseline
from leaderboard.runs.transcripts import exchanges_of
from leaderboard.splits.indexing import index_split
from leaderboard.uploads import replaying
from scenes.official import read_ground_truth
from tests.benchmark.mapping.test_conformance import assert_holds
from tests.shared_data import shared
from tests.support.recordings import (
    APIS,
    CAPTURE,
    PACKERS,
    PLAN,
    as_zip,
    edit_json,
    edit_line,
    read_folder,
    record_episode,
    record_run,
    without,
)
from tests.support.rooms import box_room

TRACE, PREDICTIONS = "box_room_0/agent_trace.jsonl", "box_room_0/predictions.json"


def try_upload(account, data, *, headers=None, **fields):
    file = SimpleUploadedFile("run.zip", as_zip(data) if isinstance(data, dict) else data)
    body = {"split": "boxes", "name": "Recorded", "file": file, **fields}
    return account.api.post("/api/v1/submissions/", body, headers=headers)


def headline(run):
    return run["scores"]["all_episodes"]["macro"]["all_mean_iou"]


def board(slug="boxes"):
    rows = Client().get(f"/api/v1/splits/{slug}/leaderboard/").json()["results"]
    return [(row["name"], row["rank"]) for row in rows]


def download(client, run):
    response = client.get(f"/api/v1/submissions/{run}/download/")
    return b"".join(response.streaming_content) if response.status_code == 200 else response.status_code


@pytest.fixture
def files(split_store):
    return record_run(split_store)


@pytest.fixture
def upload(alice, worker):
    def upload(data, account=alice, **fields):
        response = try_upload(account, data, **fields)
        assert response.status_code == 201, response.content
        worker.do_jobs()
        run = account.read(response.json()["id"])
        assert run["status"] == "done", run
        return run

    return upload


@pytest.fixture
def add_split(site, split_store):
    def add(slug, rooms, scorer="official"):
        source = TaskSource(list(rooms), rooms.__getitem__, scorer)
        return index_split(split_store.add(slug, TRACKS["mapping"], lambda blobs: source))

    return add


@pytest.fixture
def add_sample(add_split):
    truths = shared("data/official-sample/benchmark").rglob("ground_truth.json")
    return lambda *scorer: add_split("sample", {p.parent.name: read_ground_truth(p) for p in truths}, *scorer)


@pytest.mark.parametrize("scorer", ["official", "interchangeable"])
def test_the_official_harness_runs_get_their_expected_scores(upload, add_sample, scorer):
    add_sample(scorer)
    runs = shared("data/conformance/runs")
    for api, pack in zip(APIS, [*PACKERS.values(), as_zip], strict=True):
        expected = json.loads((runs / "expected.json").read_text())[api][scorer]
        run = upload(pack(read_folder(runs / api)), split="sample")
        assert_holds(run["scores"], expected, 1e-9, api)
        assert_holds(score_folder(runs / api, scorer=scorer, replay=True).scores, expected, 1e-9, api)
        assert (run["ranked"], run["upload"]["findings"], run["endpoint"]["api"]) == (True, [], api)


def test_one_change_to_the_official_harness_run_is_named_and_its_truth_is_never_read(upload, add_sample):
    add_sample()
    files = read_folder(shared("data/conformance/runs/anthropic"))
    honest = upload(files, split="sample")

    def shift(point):
        point[0] += 0.001

    def first(scene, tool):
        entries = enumerate(map(json.loads, files[f"{scene}/agent_trace.jsonl"].splitlines()), start=1)
        return next(n for n, e in entries if e.get("tool") == tool and "error" not in e["result"])

    pose, fix = (
        first("replicacad_apt_1", "capture_image"),
        first("replicacad_apt_3", "triangulate_observations"),
    )
    edited = edit_json(
        files, "replicacad_apt_0/predictions.json", lambda p: shift(p["predictions"][3]["xyz_m"])
    )
    edited = edit_line(
        edited, "replicacad_apt_1/agent_trace.jsonl", pose, lambda e: shift(e["result"]["pose"]["xyz_m"])
    )
    edited = edit_line(
        edited, "replicacad_apt_3/agent_trace.jsonl", fix, lambda e: shift(e["result"]["xyz_m"])
    )
    run = upload(edited, split="sample")
    assert sorted((f["scene"][-1], f["line"]) for f in run["upload"]["findings"]) == [
        ("0", None),
        ("1", pose),
        ("3", fix),
    ]
    assert (run["ranked"], run["scores"]) == (False, honest["scores"])

    edited = files | {"replicacad_apt_0/ground_truth.json": files["replicacad_apt_2/ground_truth.json"]}
    run = upload(
        edited | {"replicacad_apt_1/ground_truth.json": b"{", "eight_metrics.json": b"1"}, split="sample"
    )
    assert (run["ranked"], run["scores"], run["upload"]) == (True, honest["scores"], honest["upload"])


def test_an_upload_becomes_an_ordinary_run(upload, split_store):
    run = upload(record_run(split_store, model="openai/gpt-4o"), public="true")
    assert (headline(run), run["origin"], run["attempt"], run["progress"]["done"]) == (0.25, "uploaded", 1, 3)
    assert (run["usage"]["replies"], run["usage"]["cost_usd"]) == (15, pytest.approx(15 * 0.0035))
    assert board() == [("Recorded", 1)]
    exchanges = exchanges_of(Episode.objects.first())
    assert [[(r.call.name, r.call.arguments) for r in e.results] for e in exchanges] == PLAN
    odd = with_settings(
        record_run(split_store), model="gpt-4o", extra_body={"service_tier": "?", "speed": "?"}
    )
    assert upload(odd)["usage"]["replies"] == 15
    unpriced = upload(record_run(split_store))
    assert (unpriced["usage"]["cost_usd"], unpriced["price_source"], unpriced["attempt"]) == (None, "", 3)


def test_the_earlier_of_two_equal_uploads_stays_ahead_through_a_rescoring(upload, files, bob, site):
    wrapped = {f"run/{path}": data for path, data in files.items()} | {
        "__MACOSX/run/._x": b"",
        ".DS_Store": b"",
    }
    first, second = (
        upload(files, name="Z first", public=True),
        upload(wrapped, bob, name="A second", public=True),
    )
    assert first["scores"] == second["scores"]
    assert [name for name, _ in board()] == ["Z first", "A second"]
    scoring = previews.start_preview(actor=None, split=site["boxes"], scorer="interchangeable")
    previews.complete(scoring)
    scoring.refresh_from_db()
    switching.make_switch(switching.plan_apply(actor=None, scoring=scoring, reason="Fairer"))
    assert Client().get("/api/v1/splits/boxes/").json()["scorer"] == "interchangeable"
    assert [name for name, _ in board()] == ["Z first", "A second"]


def test_what_is_missing_extra_or_over_the_pictures_is_listed_and_keeps_its_rank(upload, alice, files, room):
    files |= record_episode(room, [[CAPTURE] * 100, PLAN[3]]) | record_episode(replace(room, name="<b>spare"))
    run = upload(without(files, "box_room_2"), public=True)
    assert (headline(run), board()) == (pytest.approx(0.5 / 3), [("Recorded", 1)])
    assert run["upload"] == {
        "findings": [],
        "finding_count": 0,
        "missing": ["box_room_2"],
        "untraced": [],
        "cut_off": ["box_room_0"],
        "ignored": ["<b>spare"],
        "picture_overruns": {"box_room_0": 101},
    }
    page = Client().get(f"/submissions/{run['id']}/").text
    assert "box_room_0 (101)" in page
    assert "&lt;b&gt;spare" in page


def with_settings(files, **changes):
    settings = {
        "split": "boxes",
        "split_digest": "",
        "track": "mapping",
        "protocol_version": 1,
        "scorer": "official",
    }
    budgets = {"max_turns": 100, "max_pictures": 100} | changes.pop("budgets", {})
    about = {
        "model": "mock",
        "api": "responses",
        "reasoning_effort": "",
        "extra_body": {},
        "budgets": budgets,
    }
    return files | {"scout_run.json": json.dumps(settings | about | changes).encode()}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda f: without(f, "agent_trace"), "without a trace"),
        (lambda f: edit_line(f, TRACE, 5, lambda e: e["result"].update(xyz_m=[0, 0, 0])), "disagree"),
        (
            lambda f: with_settings(f, budgets={"max_turns": 7, "picture_size_px": 256}),
            "7 replies, pictures of 256",
        ),
        (lambda f: with_settings(f, budgets={"prompts": {"opening": "\0\ud800"}}), "its own prompts"),
        (lambda f: with_settings(f, budgets={"depth_maps": True}), "another depth_maps"),
        (lambda f: with_settings(f, api="baseline", model="marker-1px"), "reads the true answers"),
    ],
)
def test_an_unranked_upload_says_why_and_so_does_its_download(upload, alice, files, change, said):
    run = upload(change(files), public=True)
    assert said in run["unranked_reason"]
    again = upload(download(alice.api, run["id"]), public=True)
    assert (headline(again), again["scores"]) == (0.25, run["scores"])
    assert again["unranked_reason"] == run["unranked_reason"]
    assert board() == [("Recorded", None)] * 2


def test_a_variant_is_replayed_under_its_own_budgets(upload, split_store):
    run = upload(with_settings(record_run(split_store, plan=PLAN[:4]), budgets={"max_turns": 4}))
    assert (run["upload"]["cut_off"], Submission.objects.get().budgets.max_turns) == ([], 4)
    assert set(Episode.objects.values_list("ending", flat=True)) == {"out_of_turns"}


@pytest.mark.parametrize("api", APIS)
def test_a_run_played_here_downloads_and_uploads_to_the_same_score(upload, alice, worker, api, tmp_path):
    played = alice.submit(endpoint={"api": api})
    worker.drain()
    (tmp_path / "run.zip").write_bytes(packed := download(alice.api, played))
    run, played = upload(packed), alice.read(played)
    assert headline(run) > 0
    assert run["scores"] == played["scores"] == score_folder(tmp_path / "run.zip").scores
    assert run["upload"]["findings"] == []


@pytest.mark.parametrize(
    ("baseline", "ablation", "said"),
    [
        ("marker-1px", {}, "It reads the true answers."),
        ("random", {"picture_size_px": 64}, "It is a variant of the protocol, with pictures of 64 px."),
    ],
)
def test_scenes_packed_without_their_runs_settings_gain_no_rank(
    upload, split_store, renderer, tmp_path, baseline, ablation, said
):
    budgets = TRACKS["mapping"].budgets.changed(**ablation)
    local = LocalRun(split_store, split_store.manifest("boxes"), baseline, tmp_path, budgets=budgets)
    local.play(renderer, tasks=["box_room_0"], concurrency=1)
    files = read_folder(tmp_path)
    assert upload(files)["unranked_reason"] == said
    assert upload(without(files, "scout_run.json"))["unranked_reason"] == said


def test_the_cost_of_predictions_without_a_trace_is_unknown(upload, split_store):
    files = record_run(split_store, model="gpt-5")
    whole, part, none = (upload(without(files, *gone))["usage"] for gone in ([], [TRACE], ["agent_trace"]))
    assert (part["cost_usd"], none["cost_usd"], none["cost_usd_at_least"]) == (None, None, None)
    assert part["cost_usd_at_least"] == pytest.approx(whole["cost_usd"] * 2 / 3)


def test_a_download_gains_no_rank(upload, alice, files, site, worker):
    baseline = submit_baseline(split=site["boxes"], name="marker-1px")
    worker.drain()
    assert upload(download(Client(), baseline.pk))["unranked_reason"] == "It reads the true answers."
    run = upload(files)["id"]
    assert upload(download(alice.api, run))["ranked"]
    Submission.objects.filter(pk=run).update(moderation="disqualified")
    assert "disqualified" in upload(download(alice.api, run))["unranked_reason"]


def test_a_download_is_for_those_who_may_read_transcripts_and_holds_nothing_private(upload, alice, bob, room):
    files = record_episode(room, PLAN[:4])
    files[TRACE] += b'{"turn": 4, "error": "HTTP 401: sk-quoted"}\n'
    run = upload(with_settings(files, extra_body={"user": "ada"}))["id"]
    assert (download(bob.api, run), bob.pages.get(f"/submissions/{run}/download/").status_code) == (404, 404)
    alice.act(run, "publish")
    assert (download(bob.api, run), bob.pages.get(f"/submissions/{run}/download/").status_code) == (403, 403)
    Submission.objects.update(public_transcripts=True)
    archive = zipfile.ZipFile(io.BytesIO(download(Client(), run)))
    everything = b"".join(map(archive.read, archive.namelist()))
    assert [word for word in (b"sk-quoted", b"ada", b"frame_0001.png") if word in everything] == [
        b"frame_0001.png"
    ]
    assert b"sk-quoted" in b"".join(evidence_of(Submission.objects.get()))
    assert download(alice.api, alice.submit(split="secret")) == 403


def test_a_refused_upload_leaves_nothing_and_costs_no_quota(
    alice, files, split_store, settings, add_split, room
):
    settings.SCOUT_PUBLIC_RUNS_PER_MONTH = 1
    other = replace(box_room(room.name, split_store.blobs), target_radius_m=9.0)
    add_split("wider", {other.name: other})
    files |= {"box_room_0/token_usage.json": b"no other test has these bytes"}
    stored, packed = set(split_store.blobs.root.rglob("*")), as_zip(files)
    settings.SCOUT_MAX_UPLOAD_BYTES = len(packed)
    one = record_episode(room)
    for data, fields, status, said in [
        (packed, {"split": "secret"}, 400, "is hidden"),
        (packed + b" ", {}, 413, "limit of"),
        (packed[:-200], {}, 400, "damaged or incomplete"),
        (one | {"../x": b""}, {}, 400, "leads out"),
        (one | {PREDICTIONS: b"{"}, {}, 400, "predictions.json is not valid JSON"),
        (record_episode(other), {}, 400, "It looks like wider"),
        (record_episode(replace(room, target_radius_m=8.0)), {}, 400, "another scene than"),
        (record_run(split_store, "secret"), {}, 400, "nor for any other public split"),
        (with_settings(one, budgets={"without_tools": ["x"]}), {}, 400, "no tool named"),
        (with_settings(one, budgets={"picture_size_px": 0}), {}, 400, "picture_size_px is 0"),
        (with_settings(one, extra_body={"effort": "low"}), {}, 400, "effort"),
        ({"notes.txt": b""}, {}, 400, "no episode"),
        (one, {"api_key": "k"}, 400, "no such field"),
    ]:
        response = try_upload(alice, data, **fields)
        assert (response.status_code, said in response.text) == (status, True), response.text
    body = encode_multipart(
        BOUNDARY, {"split": "boxes", "name": "n", "file": SimpleUploadedFile("r", packed)}
    )
    halved = alice.api.generic("POST", "/api/v1/submissions/", body[: len(body) // 2], MULTIPART_CONTENT)
    assert halved.status_code == 400
    assert (Submission.objects.count(), set(split_store.blobs.root.rglob("*"))) == (0, stored)
    assert [try_upload(alice, packed).status_code for _ in range(2)] == [201, 429]


def test_a_repeat_with_the_same_key_is_the_same_submission(alice, files, settings):
    settings.SCOUT_PUBLIC_RUNS_PER_MONTH = 1
    first, second = (try_upload(alice, files, headers={"Idempotency-Key": "k"}).json() for _ in range(2))
    assert first["id"] == second["id"]
    assert try_upload(alice, without(files, "room_1"), headers={"Idempotency-Key": "k"}).status_code == 409


def test_an_upload_can_be_cancelled_but_not_paused_resumed_or_relayed(alice, files, worker):
    run = try_upload(alice, files).json()["id"]
    sweep()
    assert alice.read(run)["status"] == "queued"
    assert "Checking the endpoint" not in alice.pages.get(f"/submissions/{run}/").text
    poll = {"relay": run, "holding": []}
    refusals = [alice.act(run, "pause"), alice.act(run, "resume"), alice.act(run, "relay", **poll)]
    assert [response.status_code for response in refusals] == [409] * 3
    alice.act(run, "cancel")
    worker.drain()
    assert (alice.read(run)["status"], Turn.objects.count()) == ("cancelled", 0)
    assert "no episode" in try_upload(alice, download(alice.api, run)).text


@pytest.mark.database
def test_a_replay_that_is_interrupted_or_doubled_counts_everything_once(alice, files, monkeypatch):
    run = try_upload(alice, edit_json(files, PREDICTIONS, lambda p: p["predictions"].pop())).json()["id"]
    save, together = replaying._save, threading.Barrier(2, timeout=30)

    def dies(episode, name, *rest):
        return save(episode, name, *rest) and (name == "box_room_0" or 1 / 0)

    def races(*arguments):
        together.wait()
        return save(*arguments)

    def replay(_):
        try:
            replaying.replay_upload(run)
        finally:
            connection.close()

    monkeypatch.setattr(replaying, "_save", dies)
    with pytest.raises(ZeroDivisionError):
        replaying.replay_upload(run)
    monkeypatch.setattr(replaying, "_save", races)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(replay, range(2)))
    done = alice.read(run)
    assert (headline(done), done["usage"]["replies"], done["upload"]["finding_count"]) == (0.25, 15, 1)
    assert (Turn.objects.count(), Scoring.objects.get(split__slug="boxes").standings.count()) == (15, 1)


def test_a_replay_that_keeps_failing_is_our_fault_and_is_refunded(alice, files, worker):
    run = try_upload(alice, files).json()["id"]
    Job.objects.filter(subject=run).update(tries=5)
    worker.do_jobs()
    failed = Submission.objects.get()
    assert (failed.status, failed.uses_quota, "upload it again" in failed.reason) == ("failed", False, True)


def test_the_top_of_its_page_says_what_an_upload_lacks_and_that_it_disagrees(upload, alice, files):
    lacking = upload(without(files, "box_room_2"))
    page = alice.pages.get(f"/submissions/{lacking['id']}/").text
    assert (lacking["progress"], "2 of 3 episodes" in page) == ({"done": 2, "total": 3}, True)
    assert ("1 missing, and scored as the worst" in page, "disagrees" in page) == (True, False)
    trace = next(path for path in files if path.endswith("trace.jsonl"))
    edited = upload(files | {trace: files[trace].replace(b"sofa-0", b"sofa-9", 1)})
    page = alice.pages.get(f"/submissions/{edited['id']}/").text
    assert 'class="tag bad" href="#upload-report">disagrees with its replay' in page
    assert 'class="note warn">Not ranked. Its records disagree' in page
