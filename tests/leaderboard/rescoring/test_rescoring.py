import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from benchmark.mapping.scoring import SCORERS
from leaderboard.accounts.deleting import delete_account
from leaderboard.accounts.erasing import erase_abandoned
from leaderboard.boards import scoring
from leaderboard.models import AuditEntry, Episode, Scoring, Submission, Task
from leaderboard.queue.sweeping import sweep
from leaderboard.rescoring import previews, switching
from leaderboard.rescoring.upgrading import rescore_outdated_boards
from leaderboard.runs.quota import quota_of
from tests.leaderboard.uploads.test_uploads import try_upload
from tests.support.board import add_run
from tests.support.recordings import record_run
from tests.support.staff import CENTERS, SOFA, SWAPPED_CHAIRS, add_played, add_scored, shown
from tests.support.waiting import wait_until

pytestmark = pytest.mark.database

OFFICIAL = [(1, "sofa", 0.25), (2, "chairs", 0.0625)]
INTERCHANGEABLE = [(1, "chairs", 0.5), (2, "sofa", 0.25)]


@pytest.fixture
def boxes(site):
    add_scored(site["boxes"], "chairs", SWAPPED_CHAIRS)
    add_scored(site["boxes"], "sofa", SOFA)
    return site["boxes"]


class Desk:
    """Re-scoring through the staff API, with a worker."""

    def __init__(self, staff, worker):
        self.staff, self.worker = staff, worker

    def preview(self, split="boxes", **rules):
        response = self.staff.post("staff/scorings/", {"split": split, **rules})
        assert response.status_code == 202, response.content
        self.worker.do_jobs()
        return response.json()["id"]

    def read(self, scoring_id, tail=""):
        return self.staff.api.get(f"/api/v1/staff/scorings/{scoring_id}/{tail}").json()

    def ask(self, act, scoring_id, reason="Chairs look alike."):
        return self.staff.post(f"staff/scorings/{scoring_id}/{act}/", {"reason": reason})

    def do(self, act, scoring_id):
        response = self.ask(act, scoring_id)
        assert response.status_code == 202, response.content
        self.worker.do_jobs()
        return scoring_id

    def rescore(self, split="boxes", **rules):
        return self.do("apply", self.preview(split, **rules))


@pytest.fixture
def desk(staff, worker):
    return Desk(staff, worker)


def change_scorer(monkeypatch, name="official", **changes):
    monkeypatch.setitem(SCORERS, name, replace(SCORERS[name], **changes))


def test_a_preview_changes_nothing_until_it_is_applied_and_rollback_restores_the_board(client, boxes, desk):
    preview = desk.preview(scorer="interchangeable")
    changes = desk.read(preview, "changes/")
    assert (desk.read(preview)["state"], changes["scores_changed"], changes["ranks_changed"]) == (
        "ready",
        1,
        2,
    )
    assert [tuple(row.values())[1:] for row in changes["results"]] == [
        ("chairs", 0.0625, 0.5, 2, 1),
        ("sofa", 0.25, 0.25, 1, 2),
    ]
    assert desk.ask("apply", preview).json()["state"] == "switching"
    assert shown(client) == OFFICIAL
    desk.worker.do_jobs()
    assert (desk.read(preview)["state"], shown(client)) == ("current", INTERCHANGEABLE)
    assert client.get("/api/v1/splits/boxes/").json()["scorer"] == "interchangeable"

    desk.do("rollback", preview)
    assert (desk.read(preview)["state"], shown(client)) == ("past", OFFICIAL)
    assert [desk.ask(act, preview).status_code for act in ("apply", "rollback")] == [409, 409]
    assert list(AuditEntry.objects.values_list("actor_name", "act")) == [
        ("sam", act) for act in ("roll back", "re-score", "preview")
    ]
    history = client.get("/api/v1/splits/boxes/scorings/").json()["results"]
    assert [(era["change"], era["scorer"], era["reason"]) for era in history] == [
        ("rolled back", "official", "Chairs look alike."),
        ("re-scored", "interchangeable", "Chairs look alike."),
        ("first", "official", ""),
    ]


def test_a_switch_covers_runs_that_ended_or_changed_since_the_preview(client, boxes, desk, alice):
    private = add_scored(boxes, "private", CENTERS, owner=alice.user, public=False)
    preview = desk.preview(scorer="interchangeable")
    add_scored(boxes, "late", SWAPPED_CHAIRS)
    alice.act(private.pk, "publish")
    assert desk.read(preview, "changes/")["unscored"] == 1
    desk.do("apply", preview)
    assert shown(client) == [(1, "private", 1), (2, "chairs", 0.5), (3, "late", 0.5), (4, "sofa", 0.25)]

    add_scored(boxes, "later", SWAPPED_CHAIRS)
    for name, verdict in (("private", "disqualified"), ("chairs", "hidden")):
        run = Submission.objects.get(name=name)
        desk.staff.post(f"staff/submissions/{run.pk}/moderate/", {"verdict": verdict, "reason": "Copied."})
    desk.do("rollback", preview)
    assert shown(client) == [
        (None, "private", 1),
        (1, "sofa", 0.25),
        (2, "late", 0.0625),
        (3, "later", 0.0625),
    ]


def in_thread(work):
    def run():
        try:
            return work()
        finally:
            connection.close()

    return ThreadPoolExecutor(1).submit(run)


def ready_switch(split):
    preview = previews.start_preview(actor=None, split=split, scorer="interchangeable", in_background=False)
    previews.complete(preview)
    return switching.plan_apply(actor=None, scoring=preview, reason="")


def test_a_run_that_is_erased_while_it_is_tallied_stops_no_rescoring(client, boxes, alice, monkeypatch):
    run, tallies = (
        add_scored(boxes, "private", CENTERS, owner=alice.user, public=False),
        scoring.Marker.tallies,
    )
    delete_account(actor=alice.user, user=alice.user)

    def erase_meanwhile(marker, submission, rebuilt):
        made = tallies(marker, submission, rebuilt)
        if submission.pk == run.pk:
            erase_abandoned("")
        return made

    monkeypatch.setattr(scoring.Marker, "tallies", erase_meanwhile)
    switching.make_switch(ready_switch(boxes))
    assert (shown(client), Submission.objects.filter(pk=run.pk).exists()) == (INTERCHANGEABLE, False)


def test_a_run_tallied_before_a_switch_and_saved_after_it_is_tallied_again(client, boxes, monkeypatch):
    switches, official = [ready_switch(boxes)], SCORERS["official"].tally

    def switch_meanwhile(room, answer):
        if switches:
            switching.make_switch(switches.pop())
        return official(room, answer)

    change_scorer(monkeypatch, tally=switch_meanwhile)
    add_scored(boxes, "late", SWAPPED_CHAIRS)
    assert shown(client) == [(1, "chairs", 0.5), (2, "late", 0.5), (3, "sofa", 0.25)]


def test_a_switch_waits_for_a_run_whose_row_is_being_saved(client, boxes, monkeypatch):
    switch, late = ready_switch(boxes), add_played(boxes, "late", SWAPPED_CHAIRS)
    saving, go_on, set_status = threading.Event(), threading.Event(), scoring.set_status

    def dawdle(*arguments):
        saving.set()
        go_on.wait(30)
        set_status(*arguments)

    monkeypatch.setattr(scoring, "set_status", dawdle)
    ending = in_thread(lambda: scoring.score_if_complete(late.pk))
    wait_until(saving.is_set)
    switched = in_thread(lambda: switching.make_switch(switch))
    with pytest.raises(TimeoutError):
        switched.result(timeout=0.5)
    go_on.set()
    ending.result(30), switched.result(30)
    assert shown(client) == [(1, "chairs", 0.5), (2, "late", 0.5), (3, "sofa", 0.25)]


def test_rescoring_twice_with_an_interruption_keeps_runs_quota_and_ranks(client, boxes, desk):
    def interrupted(runs):
        yield runs[0]
        raise KeyboardInterrupt

    owner = Submission.objects.first().owner
    quota = quota_of(owner, boxes, at=timezone.now())
    first = previews.start_preview(actor=None, split=boxes, in_background=False)
    with pytest.raises(KeyboardInterrupt):
        previews.complete(first, progress=interrupted)
    assert (desk.ask("apply", first.pk).status_code, shown(client)) == (409, OFFICIAL)
    assert desk.rescore() == first.pk
    desk.rescore()
    assert (shown(client), Submission.objects.count()) == (OFFICIAL, 2)
    assert quota_of(owner, boxes, at=timezone.now()) == quota


@pytest.mark.parametrize("head_start", [timedelta(0), timedelta(seconds=1)])
def test_the_earlier_of_equals_stays_ahead_after_rescoring(client, site, desk, head_start):
    now = timezone.now()
    order = range(6) if not head_start else reversed(range(6))  # Later ones may end sooner.
    for index in order:
        add_scored(site["boxes"], f"run {index}", SOFA, created_at=now + index * head_start)
    ranks = shown(client)
    desk.rescore(scorer="interchangeable")
    assert shown(client) == ranks == [(index + 1, f"run {index}", 0.25) for index in range(6)]


def test_rescoring_ranks_on_unrounded_scores_and_never_ranks_a_run_without_one(client, site, desk):
    for name, error_m in (("coarse", 2e-5), ("fine", 1e-5)):
        add_scored(site["boxes"], name, {"sofa-0": [3 + error_m, 0, -0.5]})
    for status in ("failed", "cancelled"):
        add_played(site["boxes"], status, CENTERS, status=status)
    desk.rescore(scorer="interchangeable")
    assert [(rank, name, f"{score:.2%}") for rank, name, score in shown(client)] == [
        (1, "fine", "25.00%"),
        (2, "coarse", "25.00%"),
    ]


def test_a_scorer_that_crashes_blanks_no_score_and_names_the_run(client, boxes, desk, monkeypatch):
    with monkeypatch.context() as patch:
        change_scorer(patch, "interchangeable", tally=lambda room, answer: 1 / 0)
        preview = desk.preview(scorer="interchangeable")
    state = desk.read(preview)
    assert (state["state"], desk.ask("apply", preview).status_code, shown(client)) == (
        "failed",
        409,
        OFFICIAL,
    )
    assert str(Submission.objects.get(name="chairs").pk) in state["error"]
    assert desk.rescore(scorer="interchangeable") == preview
    assert shown(client) == INTERCHANGEABLE


def test_a_switch_that_cannot_score_a_late_run_is_called_off(client, boxes, desk, monkeypatch):
    preview = desk.preview(scorer="interchangeable")
    add_scored(boxes, "late", {})
    change_scorer(monkeypatch, "interchangeable", tally=lambda room, answer: 1 / 0)
    desk.do("apply", preview)
    assert (desk.read(preview)["state"], shown(client)) == ("failed", [*OFFICIAL, (3, "late", 0)])


def test_of_two_previews_only_one_is_applied(client, boxes, desk):
    one, other = desk.preview(scorer="interchangeable"), desk.preview(excluded=["box_room_0"])
    assert [desk.ask("apply", preview).status_code for preview in (one, one, other)] == [202, 202, 409]
    desk.worker.do_jobs()
    assert (desk.ask("apply", other).status_code, shown(client)) == (404, INTERCHANGEABLE)
    assert client.get("/api/v1/splits/boxes/scorings/").json()["count"] == 2


def test_only_a_preview_can_be_discarded(client, boxes, desk):
    preview = desk.preview(scorer="interchangeable")
    desk.ask("apply", preview)
    codes = [
        desk.staff.api.delete(f"/api/v1/staff/scorings/{pk}/").status_code
        for pk in (boxes.current_scoring_id, preview)
    ]
    desk.worker.do_jobs()
    assert (codes, shown(client)) == ([409, 204], OFFICIAL)


def test_a_task_is_left_out_for_old_and_new_runs_alike_until_it_is_counted_again(client, site, desk):
    def add_with_a_perfect_room(name):
        run = add_played(site["boxes"], name, SOFA)
        run.episodes.filter(task__name="box_room_1").update(answer={"predictions": CENTERS, "finished": True})
        scoring.score_if_complete(run.pk)

    add_with_a_perfect_room("old")
    desk.rescore(excluded=["box_room_1"])
    add_with_a_perfect_room("new")
    desk.rescore(scorer="interchangeable")
    assert shown(client) == [(1, "old", 0.25), (2, "new", 0.25)]
    assert "box_room_1" in client.get("/splits/boxes/scorings/").text
    desk.rescore(excluded=[])
    assert shown(client) == [(1, "old", 0.5), (2, "new", 0.5)]


def test_the_history_of_a_hidden_split_names_no_task(client, site, desk, alice):
    add_scored(site["secret"], "sofa", SOFA)
    preview = desk.preview("secret", excluded=["hidden_room_1"])
    refusal = desk.ask("apply", preview, reason="The sofa in Hidden_Room_1 floats.")
    assert (refusal.status_code, "name the hidden task" in refusal.text) == (400, True)
    desk.do("apply", preview)
    page, route = "/splits/secret/scorings/", "/api/v1/splits/secret/scorings/"
    assert "1 of 2" in client.get(page).text
    assert client.get(route).json()["results"][0]["excluded_count"] == 1
    for reader in (client, alice.pages, alice.api):
        assert "hidden_room" not in reader.get(page).text + reader.get(route).text
    assert "hidden_room_1" in desk.staff.pages.get(page).text


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"scorer": "oficial"}, "Choose from: official, interchangeable"),
        ({"excluded": ["box_room_9"]}, "no task named 'box_room_9'"),
        ({"excluded": [f"box_room_{index}" for index in range(3)]}, "At least one task"),
        ({"replayed": ["00000000-0000-0000-0000-000000000001"]}, "has no score on boxes"),
        ({"exclude": ["box_room_0"]}, "no such field"),
        ({"split": "box\0"}, "Null characters"),
        ({"split": "box"}, "no split named 'box'"),
    ],
)
def test_a_bad_preview_is_refused_with_the_cause(staff, rules, words):
    response = staff.post("staff/scorings/", {"split": "boxes", **rules})
    assert (response.status_code, Scoring.objects.count()) == (400, 2)
    assert words in response.text


@pytest.mark.parametrize("api", ["chat", "responses", "anthropic", "gemini"])
def test_a_selection_is_rebuilt_from_its_turns_with_no_model_call(client, alice, desk, endpoint, api):
    runs = [alice.submit(name=name, public=True, endpoint={"api": api}) for name in ("chosen", "other")]
    desk.worker.drain()
    rebuilt, spoilt = Episode.objects.scored().first().answer, {"predictions": SOFA, "finished": True}
    Episode.objects.scored().update(answer=spoilt)
    desk.rescore()
    assert shown(client) == [(1, "chosen", 0.25), (2, "other", 0.25)]
    requests = len(endpoint.requests)

    def answers(run):
        return list(Episode.objects.scored().filter(submission=run).values_list("answer", flat=True))

    preview = desk.preview(replayed=runs[:1])
    assert answers(runs[0]) == [spoilt] * 3
    desk.do("apply", preview)
    assert shown(client) == [(1, "chosen", 0.4), (2, "other", 0.25)]
    assert (answers(runs[0]), answers(runs[1])) == ([rebuilt] * 3, [spoilt] * 3)
    desk.do("rollback", preview)
    assert (answers(runs[0]), shown(client)[0]) == ([spoilt] * 3, (1, "chosen", 0.25))
    assert len(endpoint.requests) == requests


def test_replay_keeps_answers_that_have_no_turns_and_a_missing_episode_scores_nothing(client, site, desk):
    run = add_played(site["boxes"], "bare", CENTERS)
    run.episodes.filter(task__name="box_room_0").delete()
    scoring.score_if_complete(run.pk)
    desk.rescore(replayed=[str(run.pk)])
    assert shown(client) == [(1, "bare", round(2 / 3, 9))]


def test_an_upload_is_replayed_from_its_files_with_or_without_traces(client, alice, desk, split_store):
    files = record_run(split_store)
    untraced = {path: data for path, data in files.items() if "agent_trace" not in path}
    runs = [try_upload(alice, data, public=True).json()["id"] for data in (files, untraced)]
    desk.worker.do_jobs()
    honest = shown(client)
    assert desk.read(desk.preview(replayed=runs), "changes/")["results"] == []
    Episode.objects.update(answer={"predictions": {}, "finished": True})
    desk.rescore()
    assert [score for _, _, score in shown(client)] == [0, 0]
    desk.rescore(replayed=runs)
    assert shown(client) == honest
    assert [(rank, score > 0) for rank, _, score in honest] == [(1, True), (None, True)]


def test_control_episodes_are_never_scored(client, site, desk):
    run = add_played(site["boxes"], "sofa", SOFA)
    control = Task.objects.create(name="box_room_0", digest=site["boxes"].tasks.first().digest)
    answer = {"predictions": CENTERS, "finished": True}
    Episode.objects.create(submission=run, task=control, set_aside="control", state="done", answer=answer)
    scoring.score_if_complete(run.pk)
    desk.rescore(scorer="interchangeable", replayed=[str(run.pk)])
    assert shown(client) == [(1, "sofa", 0.25)]


def test_a_run_waits_while_the_board_has_another_version_of_the_scorer(
    client, boxes, desk, alice, monkeypatch
):
    change_scorer(monkeypatch, version=3, tally=SCORERS["interchangeable"].tally)
    run = alice.submit(name="new", public=True)
    desk.worker.drain()
    Submission.objects.filter(pk=run).update(status="paused", status_changed_at=timezone.now() - timedelta(9))
    sweep()
    state = alice.read(run)
    assert (state["status"], state["scores"], shown(client)) == ("paused", None, OFFICIAL)
    assert "re-scored" in state["reason"]
    assert Submission.objects.get(pk=run).sealed_secrets == ""
    assert desk.staff.api.get("/api/v1/staff/operations/").json()["outdated_splits"] == ["secret", "boxes"]

    applied = desk.rescore()
    sweep()
    assert shown(client) == [(1, "chairs", 0.5), (2, "new", 0.4), (3, "sofa", 0.25)]
    refusal = desk.ask("rollback", applied)
    assert (refusal.status_code, "does not have the scorer official v2" in refusal.text) == (409, True)


def test_rollback_needs_no_scorer_when_no_run_has_ended_since(client, boxes, desk, monkeypatch):
    change_scorer(monkeypatch, version=3, tally=SCORERS["interchangeable"].tally)
    desk.do("rollback", desk.rescore())
    assert shown(client) == OFFICIAL


def test_an_upgrade_rescores_once_with_its_reason_and_respects_a_rollback(client, boxes, desk, monkeypatch):
    change_scorer(monkeypatch, version=3, tally=SCORERS["interchangeable"].tally, change="Chairs are alike.")
    rescore_outdated_boards()
    rescore_outdated_boards()
    assert shown(client) == INTERCHANGEABLE
    assert [switch.reason for switch in boxes.switches.all()] == ["Chairs are alike."]
    switching.make_switch(switching.plan_rollback(actor=None, scoring=boxes.switches.get().new, reason=""))
    rescore_outdated_boards()
    assert shown(client) == OFFICIAL


def test_an_upgrade_that_cannot_score_a_run_leaves_the_board_whole_until_the_next(client, boxes, monkeypatch):
    tally, calls = SCORERS["interchangeable"].tally, iter(range(4))  # enough for one run of the two
    change_scorer(monkeypatch, version=3, tally=lambda *given: (next(calls), tally(*given))[1])
    rescore_outdated_boards()
    assert shown(client) == OFFICIAL
    change_scorer(monkeypatch, tally=tally)
    rescore_outdated_boards()
    assert shown(client) == INTERCHANGEABLE


def test_each_task_is_loaded_once(boxes, monkeypatch):
    loaded, load = [], Task.load
    monkeypatch.setattr(Task, "load", lambda task, track: loaded.append(task.name) or load(task, track))
    ready_switch(boxes)
    assert loaded == ["box_room_0", "box_room_1", "box_room_2"]


def test_what_a_run_spent_is_carried_over_until_other_tasks_count(client, site, desk):
    def cost_usd():
        return client.get("/api/v1/splits/boxes/leaderboard/?q=dear").json()["results"][0][
            "cost_per_task_usd"
        ]

    add_run(site["boxes"], "dear", [0.5] * 3, replies=[{"cost_usd": usd} for usd in (90, 1, 2)])
    desk.rescore(scorer="interchangeable")
    assert cost_usd() == 31
    desk.rescore(excluded=["box_room_0"])
    assert cost_usd() == 1.5
