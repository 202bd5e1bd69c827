from django import template

from leaderboard.selectors import approval

register = template.Library()
register.filter(approval.may_run_hidden)
register.filter(approval.email_would_do)


@register.simple_tag
def count_awaiting_approval() -> int:
    return approval.awaiting_approval().count()
