from django import template
from django.utils.safestring import SafeString

from leaderboard.web.pages.boards.table import BoardTable

register = template.Library()


@register.simple_tag
def rows_of(table: BoardTable, ranked: bool, pick: bool) -> SafeString:
    return table.body(ranked=ranked, pick=pick)
