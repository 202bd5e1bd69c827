import html
import json
import re
from uuid import uuid4

import pytest
from django.test import Client

from benchmark.vqa.kinds import SCORED_TYPES, TITLE_OF
from leaderboard.models import Episode, Split, Submission
from leaderboard.moderation import seasons
from leaderboard.splits.indexing import index_split
from tests.support.browser import assert_accessible, load_figures, screenshots
from tests.support.endpoint import PLAN, follow
from tests.support.questions import (
    import_questions,
    question_records,
    student,
    submit_student,
    write_question_file,
)
from tests.support.walking import leaks, urls_about
from tests.support.watched_episode import transcript
from tests.support.wire import Say

QUESTIONS = "/splits/quiz/questions/"
RARE = ("order_backmost", "identify_distance")  # The second gives the first away.


@pytest.fixture
def run(quiz_site, alice, worker):
    run = submit_student(alice, public=True)
    worker.drain()
    return run


def asked(response):
    return [card["question"].id for group in response.context["groups"] for card in group["cards"]]


def test_questions_are_filtered_by_type_frame_and_what_a_run_got_wrong(run, alice):
    def found(**query):
        return asked(alice.pages.get(QUESTIONS, query))

    assert found() == [*"0123456789"]
    assert found(type="grounding") == ["3", "7"]
    assert found(run=run, wrong="on", frame="frame_001") == ["6", "7"]
    assert found(frame="nowhere") == []
    assert alice.pages.get(QUESTIONS, {"type": "riddle", "run": "x", "frame": "\0"}).status_code == 400
    assert Client().get(f"{QUESTIONS}frame_000/2.jpg").status_code == 404
    assert Client().get("/splits/boxes/questions/").status_code == 404


def test_replies_are_shown_only_to_those_who_may_read_the_transcripts(run, alice, bob):
    Submission.objects.update(public_transcripts=False)
    assert b"Cannot tell" in alice.pages.get(QUESTIONS, {"run": run}).content
    assert bob.pages.get(QUESTIONS, {"run": run}).status_code == 404


def test_the_worst_types_are_named_in_words_and_lead_to_their_wrong_answers(run, alice, bob):
    Submission.objects.update(public_transcripts=False)
    link = re.compile(r'<a href="([^"]+)">Whether a move hits it</a>')
    (address,) = link.findall(alice.pages.get(f"/submissions/{run}/").text)
    assert asked(alice.pages.get(html.unescape(address))) == ["2", "6"]
    without_replies = bob.pages.get(f"/submissions/{run}/").text
    assert ("Whether a move hits it" in without_replies, link.findall(without_replies)) == (True, [])
    assert len({TITLE_OF[name] for name in SCORED_TYPES}) == len(SCORED_TYPES)


def test_the_strip_of_turns_tells_right_from_wrong_while_a_frame_is_played_and_after(run, alice):
    episode = Episode.objects.filter(task__name="frame_000")
    address = f"/submissions/{run}/episodes/{episode.get().pk}/"

    def strip():
        page = alice.pages.get(address).text
        return re.findall(r'aria-label="Turn \d: ([a-z ]+)"', page), "2 of 4 right" in page

    assert strip() == (["right", "right", "wrong", "no choice"], True)
    questions = transcript(alice, address)["track"]["questions"]
    assert [each["choice"] for each in questions] == ["C", "B", "B", None]
    episode.update(state="running", ending="", answer=None)
    episode.get().turns.filter(number=3).delete()
    assert strip() == (["right", "right", "wrong"], False)


def test_a_long_reply_shows_both_its_ends_and_leads_to_the_rest(quiz_site, alice, bob, worker, endpoint):
    words = f"<b>First</b> {'then ' * 200}midway {'then ' * 200}Answer: C"
    endpoint.reply = lambda request: Say(text=words)
    run = submit_student(alice)
    worker.drain()
    page = alice.pages.get(QUESTIONS, {"run": run}).text
    assert [part in page for part in ("&lt;b&gt;First", "midway", "Answer: C")] == [True, False, True]
    address = re.search(r'href="([^"]+)">Read the whole reply', page)[1]
    whole = alice.pages.get(address)
    assert (whole.text, whole["Content-Type"]) == (words, "text/plain; charset=utf-8")
    assert bob.pages.get(address).status_code == 404
    for other in (address.partition("?")[0], address.replace("/0.txt", "/4.txt")):
        assert alice.pages.get(other).status_code == 404


def test_a_site_with_only_questions_has_a_home_page(quiz_site):
    Split.objects.exclude(pk=quiz_site.pk).update(retired_at="2026-01-01T00:00Z")
    assert b"read the road ahead" in Client().get("/").content


@pytest.mark.slow
def test_no_route_shows_a_hidden_frame_until_it_is_published(
    quiz_site, alice, worker, endpoint, split_store, tmp_path
):
    records = question_records(7)
    records["0"]["type"] = "order_backmost"  # in one frame alone
    split = index_split(
        import_questions(split_store, "exam", write_question_file(tmp_path, records), hidden=True)
    )
    endpoint.reply = lambda request: Say(text="Answer: C, I reckon")
    for _ in range(2):
        submit_student(alice, "exam", public=True)
    worker.drain()
    Submission.objects.update(public_transcripts=True)
    runs = list(Submission.objects.all())
    Submission.objects.filter(pk=runs[0].pk).update(share_token=uuid4())
    runs[0].refresh_from_db()
    secrets = {
        "a frame's name": ["frame_00"],
        "a question": ["on scene"],
        "an explanation": ["Because of"],
        "the model's words": ["I reckon"],
        "one frame's score": [*RARE, *map(TITLE_OF.get, RARE)],
    }
    urls, submitter = (
        list(urls_about(split, runs)),
        Client(headers={"Authorization": f"Bearer {alice.token}"}),
    )
    submitter.force_login(alice.user)
    Split.objects.exclude(pk=split.pk).update(hidden=True)
    assert leaks(submitter, urls, secrets) == {}
    assert b"Whether a move hits it" in submitter.get(runs[0].get_absolute_url()).content

    seasons.retire_split(split, actor=None)
    seasons.publish_split(split, actor=None)
    assert leaks(submitter, urls, secrets).keys() == {*secrets, "a picture", "a file"}


def test_a_models_page_has_its_published_runs_on_each_track(run, alice, worker, endpoint):
    endpoint.reply = follow(PLAN)
    alice.submit(name="Indoors", public=True, endpoint={"model": "maker/Mock"})
    alice.submit(name="Unpublished")
    alice.submit(name="Another model", public=True, endpoint={"model": "other"})
    worker.drain()
    page = Client().get("/model/", {"name": "mock"})
    best = {each["track"].name: each["best"] and each["best"]["score"] for each in page.context["tracks"]}
    assert (best["mapping"], best["vqa"]) == ("40.00%", "42.86%")
    assert [word in page.text for word in ("Indoors", "Unpublished", "Another model")] == [True, False, False]
    assert "62.80%" in Client().get("/model/", {"name": "openai/gpt-4o"}).text
    assert Client().get("/model/", {"name": "unheard\0of"}).status_code == 404


@pytest.mark.slow
def test_a_reader_follows_a_run_from_the_board_to_its_mistakes(
    quiz_site, alice, worker, endpoint, live_server, page
):
    script = "<img src=x onerror=alert(1)>"
    endpoint.reply = lambda r: Say(text=script) if r.seen.texts[-1].startswith("Question 3") else student(r)
    run = submit_student(alice, public=True)
    worker.drain()
    Submission.objects.update(public_transcripts=True)
    page.goto(live_server.url + quiz_site.get_absolute_url())
    assert "failed" not in load_figures(page)
    page.get_by_role("link", name="browse the questions").click()
    assert not page.get_by_text("Because of scene 0").first.is_visible()
    page.get_by_text("The answer").first.click()
    assert page.get_by_text("Because of scene 0").first.is_visible()

    page.goto(f"{live_server.url}/submissions/{run}/")
    assert load_figures(page) == ["drawn", "drawn"]
    by_type = json.loads(
        page.request.get(live_server.url + page.locator(".figure").first.get_attribute("data-url")).text()
    )
    assert ["Mock run", "embodied_collision", "embodied", "0.00%", "50.00%", 2] in by_type["table"]["rows"]
    assert_accessible(page)
    page.get_by_role("link", name="Only the wrong ones").click()
    assert page.locator(".question").count() == 4
    assert page.locator(".reply").first.inner_text() == script
    page.wait_for_function("document.querySelector('.asked img').complete")
    assert page.evaluate("document.querySelector('.asked img').naturalWidth") == 160
    assert_accessible(page)
    screenshots(page, "vqa-questions")

    episode = Episode.objects.get(task__name="frame_000")
    page.goto(f"{live_server.url}/submissions/{run}/episodes/{episode.pk}/")
    page.get_by_label("Next turn").click()
    page.get_by_text("Question 1 on scene 0").wait_for()
    assert_accessible(page)
    screenshots(page, "vqa-replay")
    page.goto(f"{live_server.url}/submissions/{run}/")
    page.get_by_role("link", name="mock", exact=True).click()
    assert "42.86%" in page.locator(".tiles").inner_text()
    assert_accessible(page)
