from uuid import UUID

import msgspec
from django.core.paginator import Paginator
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from benchmark.dialogue import Json
from benchmark.scores.metrics import POOLINGS, Tally
from leaderboard.boards.analyses import analysed_episodes, analyses_of
from leaderboard.boards.board import with_ranks
from leaderboard.installation.waiting import Waits
from leaderboard.models import Standing, Submission
from leaderboard.models.episodes import State
from leaderboard.runs import access, details, owner_acts
from leaderboard.web.api.inputs import ResumeInput
from leaderboard.web.pages.accounts.account import signed_in
from leaderboard.web.pages.boards.table import rank_range
from leaderboard.web.pages.buttons import button
from leaderboard.web.pages.runs.publishing_forms import DetailsForm, PublishForm
from leaderboard.web.pages.runs.resume_form import ResumeForm
from scenes.base.errors import InputError
from scenes.render import DEFAULT_LOOK

EPISODES_PER_PAGE = 100


@never_cache
def show(request: HttpRequest, pk: UUID, **refused: Form) -> HttpResponse:
    """`refused` is a form to show again with its errors, by its name in the template."""
    context = _context(request, pk)
    if context["owns"]:
        submission = context["submission"]
        context |= {
            "form": submission.is_resumable and ResumeForm(signed_in(request), submission),
            "describe_form": DetailsForm(submission),
            "publish_form": PublishForm(submission),
            "share_url": details.share_url(request, submission),
        }
    return render(request, "submission.html", context | refused, status=400 if refused else 200)


@never_cache
def progress(request: HttpRequest, pk: UUID) -> HttpResponse:
    return render(request, "_progress.html", _context(request, pk) | {"alone": True})


@sensitive_post_parameters()
@button(on="submission")
def resume(request: HttpRequest, pk: UUID) -> HttpResponse:
    submission = get_object_or_404(Submission, access.own(signed_in(request)), pk=pk)
    form = ResumeForm(signed_in(request), submission, request.POST)
    if form.is_valid() and form.passes(checked := ResumeInput(data=form.body())):
        try:
            owner_acts.resume_run(
                actor=signed_in(request), submission_id=submission.pk, **checked.validated_data
            )
        except InputError as error:
            form.refuse(error)
        else:
            return redirect(submission)
    return show(request, pk, form=form)


def _context(request: HttpRequest, pk: UUID) -> Json:
    viewer, waits = access.viewer_of(request), Waits()
    submission = get_object_or_404(access.visible_to(viewer), pk=pk)
    standing = submission.standings.filter(scoring=submission.split.current_scoring_id).first()
    tallies = msgspec.convert(standing.tallies if standing else {}, dict[str, Tally])
    episodes = []
    if access.sees_episodes(viewer, submission):
        episodes = details.episodes_of(submission, tallies, analysed_episodes(viewer, submission))
    return {
        "submission": submission,
        "submissions": [submission],
        "split": submission.split,
        "owns": access.owns(viewer, submission),
        "sees_details": access.sees_details(viewer, submission),
        "checking": submission.is_active
        and submission.episodes.filter(task=None).exclude(state=State.DONE).exists(),
        "sees_transcripts": access.sees_transcripts(viewer, submission),
        "drawable": submission.split.look == DEFAULT_LOOK,
        "usage": submission.spending.report(),
        "hold_up": lambda: waits.reason(submission),  # The template calls these, if it shows them.
        "may_resend": lambda: not submission.relay and waits.silence(submission),
        "warnings": details.warnings_of(submission),
        "analysis": analyses_of(viewer, submission.split, [submission])[0],
        "episodes": episodes,
        "faulty": details.faulty_episodes(viewer, submission),
        "page": Paginator(episodes, EPISODES_PER_PAGE).get_page(request.GET.get("page")),
        **(_scores(submission, standing) if standing else {}),
    }


def _scores(submission: Submission, standing: Standing) -> Json:
    track, scopes = submission.split.track, ("all_episodes", "finished_only")
    columns = [standing.scores[scope][pooling] for scope in scopes for pooling in POOLINGS]
    (row,) = with_ranks([standing])
    return {
        "row": row,
        "rank_range": rank_range(row.rank_range),
        "rival": details.best_rival(standing),
        "score": submission.split.headline.overall(standing.scores),
        "interval": standing.intervals.get("all_episodes", {}).get(submission.split.headline.pooling),
        "measures": [
            (metric.label, metric.display(standing.measures.get(metric.key))) for metric in track.measures
        ],
        "metrics": [
            {"label": metric.label, "cells": [metric.display(column[metric.key]) for column in columns]}
            for metric in track.metrics
        ],
    }
