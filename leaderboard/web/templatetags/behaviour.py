from collections.abc import Iterable
from itertools import islice
from urllib.parse import urlencode

from django import template
from django.urls import reverse

from benchmark.dialogue import Json
from leaderboard.models import Split, Submission
from leaderboard.web.api.analyses import MAX_RUNS
from leaderboard.web.track_pages import charts_of

register = template.Library()


@register.simple_tag
def behaviour_figures(split: Split, submissions: Iterable[Submission], pooling: str = "") -> list[Json]:
    runs = [submission.pk for submission in islice(submissions, MAX_RUNS)]
    query = urlencode({"run": runs, "pooling": pooling or []}, doseq=True)
    return [
        {"chart": chart, "url": f"{reverse('api-behaviour', args=[split.slug, name])}?{query}"}
        for name, chart in charts_of(split).items()
        if runs and (chart.on_hidden_splits or not split.is_secret)
    ]
