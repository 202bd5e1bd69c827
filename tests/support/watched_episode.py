"""A short episode in the box rooms with one of everything that an episode's page shows."""

import json

from leaderboard.models import Episode
from tests.support.endpoint import FINISH, SUBMIT
from tests.support.exchanges import triangulate
from tests.support.wire import Say

MARKUP = '</script><img src=x onerror="alert(1)">'
WORDS = f"I will list the objects first. {MARKUP} {{{{ 7 }}}}"
SOFA_MARKS = {0: (256, 334.1), 1: (162.3, 334.1)}  # its true centre, from the start and from 0.6 m right
PLAN = [
    [("list_entities", {}), (MARKUP, {MARKUP: MARKUP})],
    [("move_camera", {"forward": 0, "right": 0.6, "up": 0}), ("capture_image", {})],
    [triangulate("sofa-0", SOFA_MARKS), triangulate(MARKUP, {0: (40, 1e140), 1: (60, 60), 9: (1, 1)})],
    [SUBMIT],
    [FINISH],
]


def talk(request):
    return Say(PLAN[request.seen.turn], text="" if request.seen.turn else WORDS)


def address_of(run):
    episode = Episode.objects.scored().filter(submission=run).order_by("task_id")[0]
    return f"/submissions/{run}/episodes/{episode.pk}/"


def transcript(account, address):
    return json.loads(account.api.get(f"/api/v1{address}").getvalue())
