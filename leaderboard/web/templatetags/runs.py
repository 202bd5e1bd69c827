from django import template

from leaderboard.boards import labels

register = template.Library()
register.filter(labels.how_obtained)
register.filter(labels.what_it_is)
register.filter(labels.caveat_explanations)
register.filter(labels.tags)
