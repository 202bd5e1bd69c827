"""Tasks that a board leaves out, and what staff are told of a task that is broken."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from leaderboard.boards.board import paper_scoring
from leaderboard.models import Episode, Split, Submission, Task
from leaderboard.rescoring import previews, switching
from scenes.base.errors import InputError
from tests.support.endpoint import PLAN
from tests.support.recordings import as_zip, record_run
from tests.support.staff import SOFA, add_scored
from tests.workers.test_owner_acts import assert_done_as_planned

BROKEN = "box_room_1"


def boxes():
    return Split.objects.get(slug="boxes")


def preview(**rules):
    previews.complete(scoring := previews.start_preview(actor=None, split=boxes(), **rules))
    return scoring


def rescore(**rules):
    switching.make_switch(switching.plan_apply(actor=None, scoring=preview(**rules), reason="Because."))


def roll_back():
    switching.make_switch(switching.plan_rollback(actor=None, scoring=boxes().current_scoring, reason="No."))


@pytest.fixture
def break_task(monkeypatch):
    load = Task.load

    def load_unless_broken(task, track):
        if task.name == BROKEN:
            raise ZeroDivisionError
        return load(task, track)

    return lambda: monkeypatch.setattr(Task, "load", load_unless_broken)


def test_a_broken_task_that_is_left_out_fails_no_more_runs(alice, staff, worker, endpoint, break_task):
    break_task()
    first = alice.submit(concurrency=1)
    worker.drain()
    assert alice.read(first)["status"] == "failed"
    rescore(excluded=[BROKEN])
    paid = len(endpoint.requests)
    second = alice.submit()
    worker.drain()
    assert_done_as_planned(state := alice.read(second))
    assert state["progress"] == {"done": 3, "total": 3}
    assert "so it was not played" in alice.pages.get(f"/submissions/{second}/").text
    assert len(endpoint.requests) - paid == 2 + 2 * len(PLAN)
    assert alice.api.get(f"/api/v1/submissions/{second}/download/").status_code == 200
    alice.act(first, "resume", api_key="")
    worker.drain()
    assert_done_as_planned(alice.read(first))


def test_staff_finish_a_failed_run_that_lacks_only_such_a_task(alice, staff, worker, break_task):
    run = alice.submit()
    Episode.objects.filter(task__name=BROKEN).update(position=1)
    break_task()
    worker.drain()
    rescore(excluded=[BROKEN])
    assert staff.post(f"staff/submissions/{run}/retry/", {"reason": "Left out."}).status_code == 200
    worker.drain()
    assert_done_as_planned(alice.read(run))


def test_nor_does_it_fail_an_upload(alice, worker, split_store, break_task):
    rescore(excluded=[BROKEN])
    file = SimpleUploadedFile("run.zip", as_zip(record_run(split_store)))
    run = alice.api.post("/api/v1/submissions/", {"split": "boxes", "name": "Up", "file": file}).json()["id"]
    break_task()
    worker.do_jobs()
    assert (alice.read(run)["status"], alice.read(run)["ranked"]) == ("done", True)


def test_a_task_cannot_count_again_for_runs_that_never_played_it(alice, worker):
    rescore(excluded=[BROKEN])
    early = preview(excluded=[])
    alice.submit()
    worker.drain()
    for again in (
        roll_back,
        lambda: preview(excluded=[]),
        lambda: switching.make_switch(switching.plan_apply(actor=None, scoring=early, reason="Mended.")),
    ):
        with pytest.raises(InputError, match=f"{BROKEN} cannot count again"):
            again()
    assert boxes().current_scoring.excluded == [BROKEN]


def test_a_run_under_way_plays_a_task_that_counts_again(alice, worker):
    rescore(excluded=[BROKEN])
    run = alice.submit()
    worker.slots.play_while_there_is_work()
    roll_back()
    worker.drain()
    worker.drain()
    assert_done_as_planned(state := alice.read(run))
    assert state["scores"]["all_episodes"]["episodes"] == 3


@pytest.mark.parametrize("fault", ["file", "answer"])
def test_a_failed_preview_names_the_run_and_the_task_and_search_finds_the_id(site, staff, break_task, fault):
    run = add_scored(site["boxes"], "Suspect", SOFA)
    add_scored(site["secret"], "Other", SOFA)
    if fault == "file":
        break_task()
    else:
        Episode.objects.filter(task__name=BROKEN).update(answer={"predictions": 7})
    with pytest.raises(
        InputError, match=rf"“Suspect” \({run.pk}\) could not be scored on the task {BROKEN}: "
    ):
        preview(scorer="interchangeable")
    for words in (str(run.pk), str(run.pk)[:8]):
        found = staff.pages.get("/admin/leaderboard/submission/", {"q": words}).context["cl"].result_list
        assert list(found) == [Submission.objects.get(name="Suspect")]


def test_apply_and_roll_back_name_the_split_and_what_is_left_out(site, staff):
    def asked(act, scoring):
        return staff.pages.post(
            "/admin/leaderboard/scoring/", {"action": act, "_selected_action": scoring.pk}
        ).text

    page = asked("apply", preview(excluded=[BROKEN]))
    assert "The board of boxes now: official v2, leaving out no task." in page
    assert f"Afterwards: official v2, leaving out {BROKEN}." in page
    rescore(excluded=[BROKEN])
    assert "Afterwards: official v2, leaving out no task." in asked("rollback", boxes().current_scoring)


def test_a_scoring_that_was_rolled_back_never_returns_in_the_paper_view(site):
    first = boxes().current_scoring
    rescore(excluded=[BROKEN])
    roll_back()
    rescore(scorer="interchangeable")
    assert paper_scoring(boxes()) == first
    first.scorer = "interchangeable"  # as on a board that never had the paper's scorer for good
    first.save()
    assert Client().get("/api/v1/splits/boxes/leaderboard/", {"view": "paper"}).status_code == 400
