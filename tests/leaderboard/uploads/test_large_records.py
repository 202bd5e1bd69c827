"""Uploads and stored turns that are small as bytes, or cheap to make, and huge once they are built."""

import json
import random
import time
import tracemalloc
from contextlib import contextmanager

import pytest

from benchmark.uploads.limits import MAX_FILE_VALUES
from leaderboard.boards.analysing import analyse_standing
from leaderboard.models import Analysis, Episode, Standing, Submission, Turn
from leaderboard.rescoring import previews
from leaderboard.splits.indexing import index_split
from tests.leaderboard.uploads.test_uploads import TRACE, download, headline, try_upload
from tests.support.questions import question_records
from tests.support.recordings import APIS, as_zip, native_call, record_episode, record_run
from tests.support.watched_episode import address_of, transcript

MB = 1 << 20


@contextmanager
def under(limit_bytes):
    """Python's own allocations, in all threads. The process's size would hide what it had freed before."""
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < limit_bytes
    finally:
        tracemalloc.stop()


def empty_objects(count):
    return f"[{'{},' * (count - 1)}{{}}]"


def reply_line(calls, turn=0):
    return f'{{"turn": {turn}, "assistant": {{"tool_calls": {calls}}}}}\n'.encode()


def completion(calls="[]", bulk='""'):
    return f'{{"choices": [{{"message": {{"tool_calls": {calls}}}}}], "bulk": {bulk}}}'


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (TRACE, lambda: reply_line(empty_objects(1_390_000))),
        (TRACE, lambda: reply_line(json.dumps([{"function": {"arguments": empty_objects(1_390_000)}}]))),
        (TRACE, lambda: reply_line('[{"function": {"arguments": "' + r"\u005b" * 1_000_000 + '"}}]')),
        (TRACE, lambda: f'{{"tool": "", "result": {{"a": {empty_objects(100_000)}}}}}\n'.encode() * 100),
        *(
            (path, lambda: f'{{"a": {empty_objects(2_700_000)}}}'.encode())
            for path in ("box_room_0/run_info.json", "box_room_0/predictions.json", "scout_run.json")
        ),
    ],
    ids=["calls", "arguments", "escaped", "results", "info", "predictions", "settings"],
)
def test_an_upload_of_too_many_values_is_refused_before_they_are_built(alice, room, path, content):
    packed = as_zip(record_episode(room) | {path: content()})
    with under(100 * MB):
        refusal = try_upload(alice, packed)
    assert (refusal.status_code, "JSON values" in refusal.json()["detail"]) == (413, True)


def test_a_response_file_is_held_to_its_values_and_not_to_the_commas_of_its_prose(alice, quiz):
    split, records = index_split(quiz).slug, question_records()
    prose = {
        key: record | {"model_response": "A, " * (MAX_FILE_VALUES // 8)} for key, record in records.items()
    }
    assert try_upload(alice, {"responses.json": json.dumps(prose)}, split=split).status_code == 201
    packed = as_zip({"responses.json": f'{{"0": {{"a": {empty_objects(5_000_000)}}}}}'})
    with under(100 * MB):
        assert "JSON values" in try_upload(alice, packed, split=split).json()["detail"]


def test_a_reply_of_very_many_calls_makes_a_small_page(alice, room, worker):
    run = try_upload(alice, record_episode(room) | {TRACE: reply_line(empty_objects(120_000))}).json()["id"]
    with under(100 * MB):
        worker.do_jobs()
        page = alice.pages.get(address_of(run)).text
    assert ("The first 512 calls" in page, len(page) < MB // 2) == (True, True)


def test_results_that_a_trace_leaves_to_the_replay_are_bounded_too(alice, room, worker, monkeypatch):
    monkeypatch.setattr("benchmark.uploads.replay.MAX_TRACE_VALUES", 5_000)
    calls = json.dumps([native_call("chat", number, "list_entities", {}) for number in range(100)])
    trace = b"".join(reply_line(calls, turn) for turn in range(40))
    run = try_upload(alice, record_episode(room) | {TRACE: trace}).json()["id"]
    worker.do_jobs()
    assert Turn.objects.count() < 5
    assert (Episode.objects.get(task__name=room.name).ending, alice.read(run)["ranked"]) == (
        "over_limit",
        False,
    )


@pytest.fixture
def run(alice, worker):
    run = alice.submit()
    worker.drain()
    return run


def read_in_every_way(alice, run):
    """Returns the replay page, the transcript and the download."""
    address, submission = address_of(run), Submission.objects.get(pk=run)
    for route in ("pictures/frame_0000.png", "turns/1/panel/"):
        assert alice.pages.get(address + route).status_code == 200
    analyse_standing(str(Standing.objects.get().pk))
    preview = previews.start_preview(actor=None, split=submission.split, replayed=[submission.pk])
    previews.complete(preview)
    assert preview.standings.get().scores == submission.split.current_scoring.standings.get().scores
    return alice.pages.get(address).text, transcript(alice, address), download(alice.api, run)


def test_a_huge_reply_that_is_already_stored_stops_the_reading_and_changes_no_score(alice, run, worker):
    episode = address_of(run).split("/")[-2]
    Turn.objects.filter(episode=episode, number=2).update(body=completion(empty_objects(1_390_000)))
    with under(50 * MB):
        page, read, packed = read_in_every_way(alice, run)
    assert "too large to show from turn 3 on" in page
    assert (len(read["turns"]), read["is_whole"], read["track"]["answer"]["mean_iou"]) == (2, False, 0.4)
    assert Analysis.objects.get().summary["episodes_with_turns"] == 2
    copy = try_upload(alice, packed).json()["id"]
    worker.do_jobs()
    assert headline(alice.read(copy)) == headline(alice.read(run))


def test_a_stored_upload_past_the_limits_keeps_its_score_at_a_rescoring(
    alice, split_store, worker, monkeypatch
):
    try_upload(alice, record_run(split_store))
    worker.do_jobs()
    monkeypatch.setattr("benchmark.uploads.files.MAX_VALUES", 1)
    run = Submission.objects.get()
    preview = previews.start_preview(actor=None, split=run.split, replayed=[run.pk])
    previews.complete(preview)
    assert [standing.scores for standing in Standing.objects.all()] == [Standing.objects.first().scores] * 2


def test_an_episode_of_bulky_replies_is_read_a_turn_at_a_time(alice, run):
    episode = Episode.objects.get(pk=address_of(run).split("/")[-2])
    for number in range(4, 44):
        body = completion(bulk=json.dumps("x" * 2 * MB))
        episode.turns.create(number=number, receipt_id=number, played=True, seconds=0, body=body)
    with under(30 * MB):
        page, read, _ = read_in_every_way(alice, run)
    assert ("</strong> of 44" in page, len(read["turns"]), read["is_whole"]) == (True, 44, True)


def bulk(dice, size):
    """JSON of about that many bytes, in one of the shapes that cost the most to build."""
    shapes = [
        "{}",
        "[]",
        "[[[[[[[[0]]]]]]]]",
        '{"a":{"a":{}}}',
        "1e3",
        '"ab"',
        "NaN",
        '{"frame":"f","pixel_xy":[1,1]}',
    ]
    if dice.random() < 0.25:
        unit = dice.choice(["x", "<", ",", "\U0001f600", r"\"", r"\ud800"])
        return f'"{unit * (size // len(unit.encode()))}"'
    unit = dice.choice(shapes)
    return f"[{','.join([unit] * (size // (len(unit) + 1)))}]"


def random_trace(dice, size):
    api, replies, lines = dice.choice(APIS), dice.choice([1, 3, 30, 300]), []
    tools = ["list_entities", "capture_image", "triangulate_observations", "submit_positions", "@"]
    for turn in range(replies):
        count, place = (
            dice.choice([0, 1, 20, 600 // replies]),
            dice.choice(["arguments", "calls", "result", "text"]),
        )
        part = bulk(dice, size // replies // (max(count, 1) if place in ("arguments", "result") else 1))
        arguments = {"id": "sofa-0", "observations": "@", "predictions": "@"} if place == "arguments" else {}
        if api in ("chat", "responses"):
            arguments = json.dumps(arguments).replace('"@"', part, 1)
        calls = [native_call(api, number, dice.choice(tools[:-1]), arguments) for number in range(count)]
        said = {"content": "@" if place == "text" else "", "tool_calls": "@" if place == "calls" else calls}
        line = json.dumps({"turn": turn} | ({"assistant": said} if api == "chat" else said))
        lines.append(
            line.replace('"observations": "@"', f'"observations": {part}')
            if place == "arguments"
            else line.replace('"@"', part)
        )
        if place == "result":
            lines += [f'{{"tool": "list_entities", "result": {{"error": {part}}}}}'] * count
    return "\n".join([*lines, ""]).encode()


def throw(alice, room, worker, trace):
    """Through the request, the replay, the analysis, the page, the transcript and the download.

    Returns whether it was let in.
    """
    response = try_upload(alice, {TRACE: trace})
    if response.status_code != 201:
        assert "limit" in response.json()["detail"]
        return False
    worker.do_jobs()
    assert alice.read(run := response.json()["id"])["status"] == "done"
    assert len(alice.pages.get(address_of(run)).content) < 10 * len(trace) + MB
    assert transcript(alice, address_of(run))["turns"]
    assert download(alice.api, run)
    return True


@pytest.mark.parametrize(
    ("seed", "size"),
    [
        *((seed, 100_000) for seed in (0, 1, 3)),
        *(pytest.param(seed, 31 * MB, marks=pytest.mark.slow) for seed in (7, 15, 18, 20)),
    ],
)
def test_a_trace_of_any_shape_costs_a_bounded_multiple_of_its_bytes(alice, room, worker, seed, size):
    """Memory: 10 MB and 100 times its bytes, up to 300 MB. CPU, while traced: 10 s, and 10 s for each MB.

    One that is refused is thrown again a third smaller, so the last is close to a limit.
    """
    throw(alice, room, worker, record_episode(room)[TRACE])  # loads the code
    is_in = False
    while not is_in:
        trace, size = random_trace(random.Random(seed), size), size * 2 // 3
        started_s = time.process_time()
        with under(min(10 * MB + 100 * len(trace), 300 * MB)):
            is_in = throw(alice, room, worker, trace)
        assert time.process_time() - started_s < 10 + 10 * len(trace) / MB
