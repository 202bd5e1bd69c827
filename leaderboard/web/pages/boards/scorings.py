from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from leaderboard.models import Split
from leaderboard.rescoring.history import history
from leaderboard.runs.access import viewer_of


def show(request: HttpRequest, slug: str) -> HttpResponse:
    split = get_object_or_404(Split, slug=slug)
    return render(request, "scorings.html", {"split": split, "eras": history(viewer_of(request), split)})
