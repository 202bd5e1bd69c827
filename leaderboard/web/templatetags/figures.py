from django import template
from django.urls import reverse

from leaderboard.web.figures import colour_of

register = template.Library()
register.filter("colour", colour_of)


@register.simple_tag
def plotly_url() -> str:
    return reverse("plotly")
