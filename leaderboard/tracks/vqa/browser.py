"""A split's questions beside their pictures, and what one run answered."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from uuid import UUID

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache

from benchmark.dialogue import Json
from benchmark.splits import load_task
from benchmark.tracks import TRACKS
from benchmark.vqa.frame import QuestionFrame
from benchmark.vqa.kinds import SCORED_TYPES, TITLE_OF
from benchmark.vqa.scoring import Marked, mark
from leaderboard.base.storage import split_store
from leaderboard.boards.analyses import analysed_episodes
from leaderboard.models import Episode, Split, Submission, Task
from leaderboard.runs import access
from leaderboard.runs.episodes import watchable_run
from leaderboard.tracks.vqa.cards import card_of
from leaderboard.web.pages import drawing
from scenes.blobs import Digest

PAGE_SIZE = 20


class Place(NamedTuple):
    frame: str
    number: int
    type: str


class Filters(forms.Form):
    type = forms.ChoiceField(choices=[(name, name) for name in SCORED_TYPES], required=False)
    frame = forms.CharField(required=False)
    run = forms.UUIDField(required=False)
    wrong = forms.BooleanField(required=False)


@never_cache
def show(request: HttpRequest, slug: str) -> HttpResponse:
    viewer, form = access.viewer_of(request), Filters(request.GET)
    is_valid, chosen = form.is_valid(), form.cleaned_data
    split, run, tasks = _questions_for(viewer, slug, chosen.get("run"))
    everything = _places(tuple(tasks.values_list("name", "digest")))
    places = [
        place
        for place in everything
        if chosen.get("type") in (None, "", place.type) and chosen.get("frame") in (None, "", place.frame)
    ]
    rows = analysed_episodes(viewer, run) if run else None
    if rows and chosen["wrong"]:
        wrong = {(row["task"], number) for row in rows for number in row["wrong_at"]}
        places = [place for place in places if place[:2] in wrong]
    page = Paginator(places, PAGE_SIZE).get_page(request.GET.get("page"))
    present = {place.type for place in everything}
    context = {
        "split": split,
        "run": run,
        "analysed": bool(rows),
        "chosen": chosen,
        "refused": list(form.errors),
        "types": {name: TITLE_OF[name] for name in SCORED_TYPES if name in present},
        "total": len(everything),
        "page": page,
        "groups": _by_picture(split, tasks, list(page), run),
    }
    return render(request, "vqa/questions.html", context, status=200 if is_valid else 400)


def picture(request: HttpRequest, slug: str, task: str, number: int) -> HttpResponse:
    (form := Filters(request.GET)).is_valid()
    split, _, tasks = _questions_for(access.viewer_of(request), slug, form.cleaned_data.get("run"))
    return picture_response(request, get_object_or_404(tasks, name=task).load(split.track), number)


@never_cache
def reply(request: HttpRequest, slug: str, task: str, number: int) -> HttpResponse:
    """A run's whole reply to a frame's question, as plain text. Questions count from 0."""
    (form := Filters(request.GET)).is_valid()
    split, run, tasks = _questions_for(access.viewer_of(request), slug, form.cleaned_data.get("run"))
    questions = get_object_or_404(tasks, name=task).load(split.track).questions
    answer = _answer_of(run, task)
    if not answer or number >= len(questions) or questions[number].id not in answer["replies"]:
        raise Http404
    return HttpResponse(answer["replies"][questions[number].id], content_type="text/plain; charset=utf-8")


def picture_response(request: HttpRequest, frame: QuestionFrame, number: int) -> HttpResponse:
    if number >= len(frame.pictures):
        raise Http404
    return drawing.stored(request, frame.pictures[number])


def _questions_for(
    viewer: access.Viewer, slug: str, run_id: UUID | None
) -> tuple[Split, Submission | None, QuerySet[Task]]:
    """The split, any run, and their tasks. On a dealt split only a run has questions."""
    split = get_object_or_404(Split, slug=slug, track_name="vqa")
    if run_id:
        run = watchable_run(viewer, run_id, split=split)
        return split, run, run.tasks().exclude(digest="")
    if split.dealt or not access.sees_tasks(viewer, split):
        raise Http404("This split's questions are hidden.")
    return split, None, split.tasks.all()


def _answer_of(run: Submission | None, frame: str) -> Json | None:
    episodes = run.episodes.scored().filter(task__name=frame) if run else Episode.objects.none()
    return episodes.values_list("answer", flat=True).first()


@lru_cache(maxsize=16)
def _places(tasks: tuple[tuple[str, Digest], ...]) -> Sequence[Place]:
    """Where each question is, in frames given by name and digest. Those on one picture are adjacent."""
    places = []
    for name, digest in tasks:
        frame: QuestionFrame = load_task(TRACKS["vqa"], split_store().blobs, digest)
        order = sorted(enumerate(frame.questions), key=lambda pair: frame.pictures.index(pair[1].picture))
        places += [Place(name, number, question.type) for number, question in order]
    return places


def _by_picture(
    split: Split, tasks: QuerySet[Task], places: Sequence[Place], run: Submission | None
) -> list[Json]:
    names, of_run = {place.frame for place in places}, f"?run={run.pk}" if run and split.dealt else ""
    frames: dict[str, QuestionFrame] = {t.name: t.load(split.track) for t in tasks.filter(name__in=names)}

    @lru_cache(1)  # An answer holds every word of its frame's replies, so one is read at a time.
    def marked(name: str) -> Sequence[Marked]:
        return list(mark(frames[name], _answer_of(run, name)))

    def card(place: Place) -> Json:
        url = reverse("question-reply", args=[split.slug, place.frame, place.number])
        return card_of(marked(place.frame)[place.number]) | {"reply_url": run and f"{url}?run={run.pk}"}

    def picture_of(place: Place) -> tuple[str, int]:
        frame = frames[place.frame]
        return place.frame, frame.pictures.index(frame.questions[place.number].picture)

    return [
        {
            "frame": name,
            "picture": reverse("question-picture", args=[split.slug, name, number]) + of_run,
            "cards": [card(place) for place in together],
        }
        for (name, number), together in groupby(places, picture_of)
    ]


urlpatterns = [
    path("splits/<slug:slug>/questions/", show, name="questions"),
    path("splits/<slug:slug>/questions/<slug:task>/<int:number>.jpg", picture, name="question-picture"),
    path("splits/<slug:slug>/questions/<slug:task>/<int:number>.txt", reply, name="question-reply"),
]
