from django import template

from leaderboard.base import amounts

register = template.Library()
register.filter(amounts.dollars)
register.filter(amounts.duration)
register.filter(amounts.rounded)


@register.filter
def counted(number: int | None) -> str:
    return "unknown" if number is None else f"{number:,}"
