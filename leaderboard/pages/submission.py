from collections.abc import Callable
from uuid import UUID

import msgspec
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from benchmark.dialogue import Json
from benchmark.metrics import POOLINGS, Tally
from leaderboard.api.inputs import ResumeInput
from leaderboard.models import Submission
from leaderboard.models.episodes import State
from leaderboard.pages.account import signed_in
from leaderboard.pages.forms import ResumeForm
from leaderboard.selectors import access, submissions
from leaderboard.selectors.board import with_ranks
from leaderboard.services import steering
from scenes.errors import InputError

ACTS: dict[str, Callable[..., None]] = {
    "pause": steering.pause_run,
    "cancel": steering.cancel_run,
}


@never_cache
def show(request: HttpRequest, pk: UUID, **refused: Form) -> HttpResponse:
    context = _context(request, pk)
    context["form"] = ResumeForm(initial={"max_cost_usd": context["submission"].max_cost_usd})
    return render(request, "submission.html", context | refused, status=400 if refused else 200)


@never_cache
def progress(request: HttpRequest, pk: UUID) -> HttpResponse:
    return render(request, "_progress.html", _context(request, pk))


@login_required
@require_POST
def steer(request: HttpRequest, pk: UUID, act: Callable[..., None]) -> HttpResponse:
    submission = get_object_or_404(Submission, access.own(signed_in(request)), pk=pk)
    try:
        act(submission_id=submission.pk)
    except InputError as error:
        messages.error(request, str(error))
    return redirect(submission)


@sensitive_post_parameters()
@login_required
@require_POST
def resume(request: HttpRequest, pk: UUID) -> HttpResponse:
    submission, form = (
        get_object_or_404(Submission, access.own(signed_in(request)), pk=pk),
        ResumeForm(request.POST),
    )
    if form.is_valid() and form.passes(checked := ResumeInput(data=form.body())):
        try:
            steering.resume_run(submission_id=submission.pk, **checked.validated_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect(submission)
    return show(request, pk, form=form)


def _context(request: HttpRequest, pk: UUID) -> Json:
    viewer = access.viewer_of(request)
    submission = get_object_or_404(access.visible_to(viewer), pk=pk)
    standing = submission.standings.filter(scoring=submission.split.current_scoring_id).first()
    shows_episodes = access.sees_tasks(viewer, submission.split)
    return {
        "submission": submission,
        "owns": access.owns(viewer, submission),
        "sees_details": access.sees_details(viewer, submission),
        "checking": submission.is_active
        and submission.episodes.filter(task=None).exclude(state=State.DONE).exists(),
        "usage": submission.spending.report(),
        "warnings": submissions.warnings_of(submission),
        "row": with_ranks([standing])[0] if standing else None,
        "metrics": _metric_rows(submission, standing.scores) if standing else [],
        "episodes": _episode_rows(submission, standing.tallies if standing else {}) if shows_episodes else [],
    }


def _metric_rows(submission: Submission, scores: Json) -> list[Json]:
    columns = [scores[scope][pooling] for scope in ("all_episodes", "finished_only") for pooling in POOLINGS]
    return [
        {"label": metric.label, "cells": [metric.display(column[metric.key]) for column in columns]}
        for metric in submission.split.track.metrics
    ]


def _episode_rows(submission: Submission, tallies: Json) -> list[Json]:
    headline = submission.split.track.headline
    rows = submissions.episodes_of(submission)
    for row in rows:
        own = [msgspec.convert(tallies[row["name"]], Tally)] if tallies else []
        row["score"] = headline.display(headline.pooled(own, "macro"))
        row["progress"] = row["ending"].replace("_", " ") or (
            "playing" if row["state"] == State.RUNNING else ""
        )
    return rows
