from django import template
from django.conf import settings
from django.urls import reverse

from leaderboard.models import Submission
from leaderboard.web.exports.citations import cite_run

register = template.Library()


@register.simple_tag
def citation_of(run: Submission) -> dict[str, str]:
    site, badge = settings.SCOUT_PUBLIC_URL, reverse("badge", args=[run.pk])
    return {"bibtex": cite_run(run), "markdown": f"[![Scout]({site}{badge})]({site}{run.get_absolute_url()})"}
