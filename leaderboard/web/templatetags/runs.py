from django import template

from leaderboard.boards import labels

register = template.Library()
register.filter(labels.how_obtained)
register.filter(labels.caveat_explanations)
register.filter(labels.tags)
