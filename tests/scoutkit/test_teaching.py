"""`scout teach`, read back with the real `datasets`. test_training.py gives its output to the trainers."""

import csv
import json
import os
import signal
import subprocess
import sys
from base64 import b64decode
from functools import partial
from pathlib import Path

import datasets
import psutil
import pytest

import scoutkit
from benchmark.vision.messages import for_template, read_calls_in_text
from scenes.base.drafts import staging_folder
from tests.support.endpoint import FINISH, LOOK, PLAN, SUBMIT, Raw
from tests.support.traffic import add_short_split
from tests.support.training import load, replies, said
from tests.support.waiting import wait_until
from tests.support.wire import Chat, Say


def rows(out):
    """With each picture as its bytes."""
    return list(load(out).cast_column("images", datasets.List(datasets.Image(decode=False))))


def jpegs(row):
    return [image["bytes"] for image in row["images"]]


def episodes(out):
    return list(csv.DictReader((out / "episodes.csv").read_text().splitlines()))


def calls(message):
    return [call["function"] for call in message["tool_calls"]]


def test_a_home_replays_from_its_row_to_the_same_pictures_results_and_score(teach, out):
    teach("--track", "mapping", "--level", "easy", "--count", 1, "--seed", "a")
    [row], [episode] = rows(out), episodes(out)
    assert list(row) == ["messages", "tools", "images"]
    env = scoutkit.make("mapping", level="easy")
    seen = [env.reset(seed=int(episode["task"]))[0]]
    for reply in replies(row):
        observation, _, finished, _, info = env.step(calls(reply))
        seen.append(observation)
        assert said(reply).startswith("I ")
    assert finished
    assert info["score"] == float(episode["score"]) > 0.5
    assert said(row["messages"][0]) == seen[0]["instructions"]
    assert [tool["function"] for tool in row["tools"]] == seen[0]["tools"]
    assert jpegs(row) == [jpeg for each in seen for jpeg in each["pictures"].values()]
    results = [json.loads(said(message)) for message in row["messages"] if message["role"] == "tool"]
    assert results == [result for each in seen[:-1] for result in each["results"]]


@pytest.mark.parametrize("track", ["vqa", "driving"])
def test_without_history_each_reply_is_a_row_with_its_reason(teach, out, track):
    teach("--track", track, "--count", 1, "--seed", "a")
    env = scoutkit.make(track)
    observation, _ = env.reset(seed=int(episodes(out)[0]["task"]))
    for row in rows(out):
        system, user, reply = row["messages"]
        assert said(system) == observation["instructions"]
        assert user["content"][1:] == [{"type": "image"}, {"type": "text", "text": observation["text"]}]
        assert (jpegs(row), row["tools"]) == (list(observation["pictures"].values()), [])
        assert len(said(reply).partition(" Answer: ")[0].split()) > 3
        observation, _, finished, _, info = env.step(said(reply))
    assert (finished, info["score"]) == (True, 1)
    assert load(out)[0]["images"][0].width >= 1600


@pytest.mark.parametrize("api", ["chat", "anthropic"])
def test_a_run_is_exported_as_it_was_sent(run, teach, endpoint, tmp_path, out, api):
    """The second run, in the chat format, shows what the first's conversation is in that format."""
    endpoint.reply = lambda request: Say(PLAN[request.seen.turn], text="Thinking.")
    run("--limit", 1, api=api)
    teach("--from", tmp_path / "run")
    run("--limit", 1, "--out", tmp_path / "again")
    [row], sent = rows(out), endpoint.requests[-1].body
    wanted = for_template(sent["messages"])
    urls = [part.pop("url") for message in wanted for part in message["content"] if "url" in part]
    assert jpegs(row) == [b64decode(url.partition(",")[2]) for url in urls]
    assert len(urls) > 1
    assert row["tools"] == sent["tools"]
    for ours, theirs in zip(row["messages"][:-1], wanted, strict=True):
        assert (ours["role"], ours["content"]) == (theirs["role"], theirs["content"])
        assert "tool_calls" not in theirs or calls(ours) == calls(theirs)


def test_only_episodes_that_reach_the_score_are_kept(run, teach, endpoint, tmp_path, out):
    run("--limit", 1)
    endpoint.reply = lambda request: Say([FINISH])
    run("--limit", 2)
    best = partial(teach, "--from", tmp_path / "run")
    assert "the best scores 0.4" in best("--min-score", 0.5, status=1).stderr
    assert "from 1 of 2 episodes. Their mean all_mean_iou is 40.0" in best("--min-score", 0.39).output
    assert [episode["task"] for episode in episodes(out)] == ["box_room_0"]
    assert "from 1 of 2" in best("--out", tmp_path / "by default").output
    assert "from 2 of 2" in best("--out", tmp_path / "all", "--min-score", 0).output


def test_replies_that_were_all_cut_off_are_named_as_the_cause(run, teach, quiz, endpoint, tmp_path):
    body = Chat.write(Say(text="I think"), 0)
    body["choices"][0]["finish_reason"] = "length"
    endpoint.reply = lambda request: Raw(body)
    run("--split", "quiz", "--limit", 1)
    assert "cut off" in teach("--from", tmp_path / "run", "--min-score", 0, status=1).stderr


def test_numbers_and_text_come_back_as_the_model_wrote_them(run, teach, endpoint, tmp_path, out):
    odd = (
        "nothing",
        {"numbers": [n / 1000 for n in range(-1500, 1500)] + [1e-7], "text": 'a "0.3" \\ 0.7 é'},
    )
    endpoint.reply = lambda request: Say([odd, SUBMIT, FINISH])
    run("--limit", 1)
    teach("--from", tmp_path / "run")
    assert calls(replies(rows(out)[0])[0])[0]["arguments"] == odd[1]


def test_tools_in_text_are_what_a_local_model_is_told_and_read_by(run, teach, tmp_path, out):
    run("--limit", 1)
    teach("--from", tmp_path / "run", "--tools-in-text")
    [row] = rows(out)
    assert [message["role"] for message in row["messages"]] == ["system", *["user", "assistant"] * len(PLAN)]
    assert "triangulate_observations" in said(row["messages"][0]).partition("<tools>")[2]
    read = calls(read_calls_in_text(said(replies(row)[1])))
    assert ([(call["name"], call["arguments"]) for call in read], row["tools"]) == (LOOK, [])


def test_a_large_dataset_is_split_into_files(run, teach, tmp_path, out, monkeypatch):
    monkeypatch.setattr("scoutkit._teaching.dataset.SHARD_BYTES", 1)
    run()
    teach("--from", tmp_path / "run")
    assert len(list(out.glob("data/*.parquet"))) == len(rows(out)) == 3


def test_a_hidden_or_a_ranked_split_is_never_exported(run, teach, tmp_path, out):
    run("--split", "secret", "--limit", 1)
    assert "is hidden" in teach("--from", tmp_path / "run", status=1).stderr
    settings = tmp_path / "run/scout_run.json"
    settings.write_text(settings.read_text().replace('"secret"', '"dev"'))
    assert "on which models are ranked" in teach("--from", tmp_path / "run", status=1).stderr
    settings.write_text(settings.read_text().replace('"dev"', '"boxes"'))
    assert "is not the one that" in teach("--from", tmp_path / "run", status=1).stderr
    assert not out.exists()


def test_a_run_without_pictures_is_refused_and_leaves_nothing(scout, teach, split_store, tmp_path, out):
    add_short_split(split_store, "short-to-teach")
    scout("run", "--split", "short-to-teach", "--baseline", "straight", "--out", tmp_path / "run")
    assert "lacks step_000.jpg" in teach("--from", tmp_path / "run", status=1).stderr
    assert list(out.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--track", "vqa"], 2, "Give --track and --count"),
        (["--from", ".", "--count", 1], 2, "--count does not go with --from"),
        (["--from", "."], 1, "has no scout_run.json"),
        (["--track", "maping", "--count", 1], 1, "Choose from: mapping"),
        (["--track", "vqa", "--count", 1, "--level", "easy"], 1, "has no levels"),
        (["--track", "vqa", "--count", 1, "--min-score", 55], 1, "50% is --min-score 0.5"),
        (["--track", "vqa", "--count", 1, "--min-score", "nan"], 1, "No episode can score nan"),
        (["--track", "vqa", "--count", 1, "--out", Path(__file__).parent], 1, "is not empty"),
    ],
)
def test_bad_input_is_refused_by_name(teach, out, options, status, words):
    assert words in teach(*options, status=status).stderr
    assert not out.exists()


def test_two_commands_do_not_share_a_folder(teach, out):
    out.mkdir()
    with staging_folder(out):
        assert "Another command is writing" in teach("--track", "vqa", "--count", 1, status=1).stderr


@pytest.mark.slow
def test_a_seed_gives_the_same_dataset_on_any_number_of_cores(teach, tmp_path):
    files = []
    for seed, jobs in [("a", 1), ("a", 2), ("b", 1)]:
        out = tmp_path / f"{seed}{jobs}"
        teach("--track", "vqa", "--count", 7, "--seed", seed, "--jobs", jobs, "--out", out)
        files.append((out / "data/train-00000.parquet").read_bytes())
    assert files[0] == files[1] != files[2]


@pytest.mark.slow
@pytest.mark.parametrize("how", ["Ctrl-C", "a process is killed", "the command is killed"])
def test_a_stop_leaves_a_whole_dataset_or_none_and_no_process(teach, out, how):
    arguments = ["teach", "--track", "vqa", "--count", "10000", "--jobs", "2", "--out", out]
    with subprocess.Popen(
        [sys.executable, "-m", "scout_site", *arguments], stderr=subprocess.PIPE, start_new_session=True
    ) as command:
        try:
            wait_until(lambda: any(path.stat().st_size > 1e5 for path in out.glob(".*/data/*")))
            children = psutil.Process(command.pid).children()
            if how == "Ctrl-C":
                os.killpg(command.pid, signal.SIGINT)
            else:
                (children[-1] if how == "a process is killed" else command).kill()
            errors = command.communicate(timeout=60)[1].decode()  # Its children hold the pipe too.
        finally:
            command.kill()
    if how == "the command is killed":
        teach("--track", "vqa", "--count", 1)
    else:
        assert command.returncode == (130 if how == "Ctrl-C" else 1)
        assert "of 10,000 tasks" in errors
    assert len(load(out)) == sum(int(episode["rows"]) for episode in episodes(out)) > 0
    assert sorted(path.name for path in out.iterdir()) == ["README.md", "data", "episodes.csv"]
