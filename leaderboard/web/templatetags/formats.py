from django import template

from leaderboard.base import amounts

register = template.Library()
register.filter(amounts.dollars)
register.filter(amounts.duration)
register.filter(amounts.rounded)


@register.filter
def counted(number: int | None) -> str:
    return "unknown" if number is None else f"{number:,}"


@register.filter
def break_at_commas(label: str) -> str:
    return ", ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in label.split(", "))
