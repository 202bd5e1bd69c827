"""Plays an agent or the teacher on a room that is in no split."""

from types import SimpleNamespace

from benchmark.agents.interface import Observer, completion_of
from benchmark.clients.formats.base import CallIds
from benchmark.clients.scripted import reply_in
from benchmark.dialogue import Cue, Prompt
from benchmark.episode import Referee
from benchmark.tracks import TRACKS

MAPPING = TRACKS["mapping"]


class Watched:
    """A renderer that gives only object ids, and remembers of which poses."""

    def __init__(self, renderer):
        self._renderer, self.poses = renderer, []

    def object_ids(self, scene, pose, lens):
        self.poses.append(pose)
        return self._renderer.object_ids(scene, pose, lens)


def play(agent, room, renderer, **budgets):
    environment = MAPPING.environment(room, renderer, MAPPING.budgets.changed(**budgets))
    rules, observer, ids = Referee(environment), Observer(environment.briefing), CallIds()
    cue, last, results, observations, replies = environment.opening(), [], [], [], []
    while isinstance(cue, Cue):
        observations.append(observer.observe(Prompt(last, cue.text, {v.name: v.draw() for v in cue.views})))
        replies.append(reply := agent(observations[-1]))
        last, cue = rules.play_turn(reply_in(completion_of(getattr(reply, "calls", reply)), ids))
        results += [result.value for result in last]
    tally = MAPPING.scorers["interchangeable"].tally(room, answer := environment.answer())
    return SimpleNamespace(
        tally=tally,
        score=tally.sums["mean_iou"] / tally.sums["targets"],
        answer=answer,
        frames=environment.survey.frames,
        observations=observations,
        replies=replies,
        results=results,
    )
