from django import template

from leaderboard.runs import hidden_access

register = template.Library()
register.filter(hidden_access.may_run_hidden)
register.filter(hidden_access.email_would_do)


@register.simple_tag
def count_awaiting_approval() -> int:
    return hidden_access.awaiting_approval().count()
