"""A track's own templates. Each is optional."""

from typing import Any

from django import template
from django.utils.safestring import SafeString

from benchmark.track import Track
from benchmark.tracks import TRACKS

register = template.Library()


@register.filter
def part(track: Track[Any], name: str) -> list[str]:
    """For `include`, which takes the first that exists."""
    return [f"{track.name}/{name}", f"any_track/{name}", "any_track/nothing.html"]


@register.simple_tag(takes_context=True)
def part_of_each_track(context: template.Context, name: str) -> SafeString:
    assert context.template
    parts = (context.template.engine.select_template(part(track, name)) for track in TRACKS.values())
    return SafeString("".join(each.render(context) for each in parts))
