"""The real Inspect and the real SDKs, against the endpoint that `scout run` is tested with."""

import json
import logging
import subprocess
import sys
from pathlib import Path

import pytest

import scoutkit
from benchmark.home import scout_home
from benchmark.runs.scoring import open_run, score_folder
from benchmark.uploads.traced import settings_in
from tests.support.endpoint import FINISH, LOOK, PLAN, PLAN_SCORES, SUBMIT, Raw, failure, follow
from tests.support.questions import STUDENT_SCORES, student
from tests.support.site import KEY
from tests.support.traffic import add_short_split, always
from tests.support.wire import Chat, Say

MODELS = {"chat": "openai-api/mock/m", "anthropic": "anthropic/claude-sonnet-4-5"}
ONE_ROOM = {"sample_id": "box_room_0"}


@pytest.fixture
def inspect(split_store, endpoint, tmp_path, monkeypatch):
    import inspect_ai

    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "xdg"))
    for name in ("MOCK_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setattr(logging.root, "handlers", list(logging.root.handlers))  # Inspect adds its own.
    level, endpoint.signed = logging.root.level, False

    def evaluate(track="mapping", split="boxes", *, api="chat", arguments=None, status="success", **options):
        [log] = inspect_ai.eval(
            f"scoutkit/{track}",
            model=MODELS[api],
            model_base_url=endpoint.url.removesuffix("/v1" * (api == "anthropic")),
            task_args={"split": split, **(arguments or {})},
            log_dir=str(tmp_path / "logs"),
            display="none",
            max_retries=0,
            **options,
        )
        assert log.status == status, log.error or [each.error.traceback for each in log.samples if each.error]
        return log

    yield evaluate
    logging.root.setLevel(level)


def metrics_of(log):
    return {name: metric.value for score in log.results.scores for name, metric in score.metrics.items()}


def taken_from(endpoint):
    """All that the model was shown, in no order, since episodes overlap."""
    shown = [
        vars(seen) | {"tools": [(tool["name"], tool["description"]) for tool in seen.tools]}
        for seen in (request.seen for request in endpoint.requests)
    ]
    endpoint.requests.clear()
    return sorted(map(json.dumps, shown))


@pytest.mark.parametrize(
    ("track", "split", "reply", "expected"),
    [
        ("mapping", "boxes", follow([*PLAN[:2], [], [("no_such_tool", {})], *PLAN[2:]]), PLAN_SCORES),
        ("vqa", "quiz", student, STUDENT_SCORES),
        ("driving", "short", always("E"), {"safe_arrival": 0.5, "collision_rate": 0.5}),
    ],
    ids=["mapping", "vqa", "driving"],
)
def test_a_model_is_shown_and_scored_as_under_scout_run(
    inspect, scout, split_store, quiz, endpoint, tmp_path, track, split, reply, expected
):
    add_short_split(split_store, "short")
    endpoint.reply = reply
    where = ["--base-url", endpoint.url, "--model", "m", "--api", "chat", "--no-preflight"]
    scout("run", "--split", split, "--out", tmp_path / "run", *where)
    shown, ours = taken_from(endpoint), score_folder(tmp_path / "run")

    log = inspect(track, split)
    assert taken_from(endpoint) == shown
    assert {key: metrics_of(log)[key] for key in expected} == pytest.approx(expected)
    overall = {metric.key: metric.overall(ours.scores) for metric in ours.track.metrics}
    assert metrics_of(log) == {key: value for key, value in overall.items() if value is not None}
    assert next(iter(metrics_of(log))) == ours.track.metric(ours.ranking.headline).key
    replayed = score_folder(Path(log.location), replay=True)
    assert (replayed.scores, replayed.report.unranked) == (ours.scores, [])
    usage = ["task", "turns", "input_tokens", "cached_input_tokens", "output_tokens"]
    theirs, own = (
        [[r[k] for k in usage] for r in scoutkit.load(p).episodes] for p in (log.location, tmp_path / "run")
    )
    assert theirs == own
    assert not any(scout_home().glob(f"inspect/{log.eval.task_id}*"))


def test_a_retry_pays_for_no_turn_again_and_signed_reasoning_goes_back_whole(inspect, scout, endpoint):
    import inspect_ai

    endpoint.signed = True
    endpoint.reply = lambda request: failure(403, "No.") if request.seen.turn == 3 else follow(PLAN)(request)
    options = {"reasoning_tokens": 1024, "max_tokens": 2048, "model_args": {"streaming": False}}
    failed = inspect(api="anthropic", status="error", **options, **ONE_ROOM)
    assert any(scout_home().glob(f"inspect/{failed.eval.task_id}*"))
    assert "403" in failed.samples[0].error.message, failed.samples[0].error.traceback
    assert "inspect eval-retry" in scout("score", failed.location, status=1).stderr

    endpoint.reply = follow(PLAN)
    endpoint.requests.clear()
    [log] = inspect_ai.eval_retry(failed.location, log_dir=str(Path(failed.location).parent), display="none")
    assert [request.seen.turn for request in endpoint.requests] == [3]
    assert metrics_of(log) == pytest.approx(PLAN_SCORES)
    [episode] = scoutkit.load(log.location).episodes
    assert (episode["model"], episode["turns"], episode["ending"]) == ("claude-sonnet-4-5", 4, "finished")
    assert episode["cost_usd"] > 0
    files = open_run(Path(log.location))
    assert not any(KEY in files.text(path).read() for path in files.paths())


def test_a_refused_request_is_never_played_as_a_reply(inspect, quiz, endpoint):
    endpoint.reply = lambda request: failure(400, "C", code="content_filter")
    log = inspect("vqa", "quiz")
    assert metrics_of(log)["parse_failure_rate"] == 1
    assert {turn["flaw"] for turn in scoutkit.load(log.location).turns} == {"filtered"}


def test_broken_arguments_are_refused_and_a_full_context_ends_the_episode(inspect, endpoint):
    def reply(request):
        body = Chat.write(Say([SUBMIT, FINISH]), 0)
        body["choices"][0]["message"]["tool_calls"][1]["function"]["arguments"] = "{oops"
        return failure(400, "Too long.", code="context_length_exceeded") if request.seen.turn else Raw(body)

    endpoint.reply = reply
    [episode] = scoutkit.load(inspect(**ONE_ROOM).location).episodes
    assert (episode["ending"], episode["refused_calls"]) == ("context_overflow", 1)
    assert episode["all_mean_iou"] == pytest.approx(0.4)


def test_a_sample_that_reaches_a_limit_of_inspects_is_scored_as_it_stands(inspect, endpoint):
    endpoint.reply = follow([[SUBMIT], LOOK, LOOK, LOOK])
    log = inspect(token_limit=2000, **ONE_ROOM)
    assert (len(endpoint.requests), metrics_of(log)["all_mean_iou"]) == (2, pytest.approx(0.4))
    assert not scoutkit.load(log.location).episodes[0]["finished"]
    assert not any(scout_home().glob(f"inspect/{log.eval.task_id}*"))


def test_epochs_are_repeats_and_settings_reach_the_row(inspect, scout, endpoint):
    plans = iter([[SUBMIT, FINISH], [FINISH]])
    endpoint.reply = lambda request: Say(next(plans))
    settings = {"temperature": 0.5, "reasoning_effort": "low", "system_message": "The sofa is ahead."}
    log = inspect(epochs=2, max_samples=1, arguments={"max_turns": 7}, **settings, **ONE_ROOM)
    assert metrics_of(log)["all_mean_iou"] == pytest.approx(0.2)
    assert [row["all_mean_iou"] for row in scoutkit.load(log.location).episodes] == pytest.approx([0.4, 0])
    assert "repeat_2" in scout("score", log.location, status=1).stderr
    said = scout("score", first := Path(log.location, "repeat_1"), "--replay").stderr
    assert "Inspect's system_message. It is a variant of the protocol, with 7 replies" in said
    recorded = settings_in(open_run(first))
    assert (recorded.reasoning_effort, recorded.extra_body) == ("low", {"temperature": 0.5})


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"split": "quiz"}, "of the vqa track"),
        ({"max_turn": 3}, "no option named 'max_turn'"),
        ({"without_tools": ["fly"]}, "fly"),
        ({"keep_pictures": 0}, "keep_pictures"),
    ],
)
def test_bad_arguments_are_refused_before_any_request(inspect, quiz, endpoint, arguments, said):
    with pytest.raises(scoutkit.InputError, match=said):
        inspect(arguments=arguments)
    assert not endpoint.requests


def test_a_damaged_log_is_named(scout, tmp_path):
    (tmp_path / "run.eval").write_text("PK and no more")
    assert "Inspect cannot read" in scout("score", tmp_path / "run.eval", status=1).stderr


@pytest.mark.slow
def test_inspect_eval_then_scout_submit(service, endpoint, tmp_path):
    service.add_boxes()
    service.serve()
    service.sign_in()
    endpoint.signed = False
    command = [Path(sys.executable).with_name("inspect"), "eval", "scoutkit/mapping", "-T", "split=boxes"]
    command += ["--model", MODELS["chat"], "--model-base-url", endpoint.url, "--display", "plain"]
    own = {"MOCK_API_KEY": KEY, "XDG_DATA_HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    done = subprocess.run(
        command, env=service.environment | own, cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "all_mean_iou" in done.stdout) == (0, True), done.stdout + done.stderr
    [log] = tmp_path.glob("logs/*.eval")
    sent = service.run("submit", log, "--json", SCOUT_URL=service.url, SCOUT_TOKEN=service.token)
    run = json.loads(sent.stdout)
    assert (run["status"], run["model"], run["ranked"]) == ("done", "mock/m", True)
    assert run["scores"]["all_episodes"]["macro"] == pytest.approx(PLAN_SCORES)
