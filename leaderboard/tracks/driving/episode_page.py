"""A drive, decision by decision: what the camera showed, and where everything was."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string

from benchmark.dialogue import Json
from benchmark.driving.analysis import SAFE_ARRIVAL, outcome_of, situation_of
from benchmark.driving.drive import STEPS_PER_DECISION, Drive
from benchmark.driving.environment import OPTIONS, choice_of, picture_name
from benchmark.driving.prompts import situation
from benchmark.driving.scoring import drive_of, scores_of
from benchmark.turns.transcript import Exchange
from leaderboard.base.storage import split_store
from leaderboard.models import Episode
from leaderboard.runs.transcripts import outline_of
from leaderboard.tracks.driving.overhead import placed, road_paths, svg_path, view_from
from leaderboard.web.episode_display import EpisodeDisplay, Verdict, picture_url, pictures_url
from leaderboard.web.pages.drawing import ASSETS_BYTES, drawn
from scenes.blobs import Blobs
from scenes.render import Renderer
from scenes.traffic.scenario import STEP_S

SHOWN_WITHIN_M = 70.0
GLYPHS = {
    **{"BIG_LEFT": "←", "TURN_LEFT": "↖", "KEEP_STRAIGHT": "↑", "TURN_RIGHT": "↗", "BIG_RIGHT": "→"},
    **{"SPEED_UP": "⇈", "SLOW_DOWN": "▽", "BRAKE": "▼"},
}


class DrivingDisplay(EpisodeDisplay):
    template = "driving/_episode.html"
    stylesheet = "driving/episode.css"
    script = "driving/episode.js"

    def describe(self, episode: Episode, exchanges: Sequence[Exchange]) -> Json:
        drive = _drive(episode, exchanges)
        sent, folder = set(episode.pictures.values_list("name", flat=True)), pictures_url(episode)
        contacts, decisions = drive.contacts(), []
        for number in range(len(drive.choices)):
            name = picture_name(step := number * STEPS_PER_DECISION)
            picture = {"url": picture_url(folder, name), "as_sent": name in sent}
            decisions.append(_decision(drive, step) | {"picture": picture})
        first_touches = contacts.argmax(axis=1)[contacts.any(axis=1)].tolist()
        return {
            "situation": situation_of(drive.scenario),
            "outcome": outcome_of(drive),
            "scores": scores_of(drive) if drive.end else None,
            "road": road_paths(drive.scenario.road),
            "rule": drive.scenario.rule,
            "logged_path": svg_path(drive.logged_m),
            "driven_path": svg_path(np.array([car.footprint[:2] for car in drive.cars])),
            "destination": placed(drive.scenario.ego_at(drive.scenario.steps - 1)),
            "collisions": [placed(drive.cars[step]) for step in first_touches],
            "decisions": decisions,
        }

    def embed(self, described: Json | None) -> str:
        return render_to_string("driving/_drive.html", {"described": described})

    def verdict(self, described: Json) -> Verdict:
        return Verdict(described["outcome"], "good" if described["outcome"] == SAFE_ARRIVAL else "bad")

    def turn_verdicts(self, described: Json) -> list[Verdict]:
        return [_verdict_on(decision) for decision in described["decisions"]]

    def redraw(self, request: HttpRequest, episode: Episode, name: str) -> HttpResponse:
        from benchmark.driving.camera import marked_frame  # slow to load, and few pages need it

        assert episode.task
        drive = _drive(episode, outline_of(episode).exchanges)
        size_px = episode.submission.budgets.picture_size_px
        steps = {picture_name(step): step for step in range(0, drive.step, STEPS_PER_DECISION)}
        if (step := steps.get(name)) is None:
            raise Http404
        subject = episode.task.digest, drive.choices[: step // STEPS_PER_DECISION], size_px
        return drawn(
            request,
            subject,
            lambda: marked_frame(_renderer(split_store().blobs), drive, step, size_px=size_px),
        )


def _drive(episode: Episode, exchanges: Sequence[Exchange]) -> Drive:
    """An episode that has ended is drawn from its answer, which is what was scored."""
    assert episode.task
    answer = episode.answer if episode.ending else {"actions": [choice_of(each.reply) for each in exchanges]}
    return drive_of(episode.task.load(episode.submission.split.track), answer)


def _decision(drive: Drive, step: int) -> Json:
    scenario, car, choice = drive.scenario, drive.cars[step], drive.choices[step // STEPS_PER_DECISION]
    # A decision answers for the steps that it leads to, and the first for the start as well.
    touches = drive.touched(step + 1 if step else 0, step + 1 + STEPS_PER_DECISION)
    return {
        "time_s": round(step * STEP_S, 1),
        "told": situation(car, scenario.ego_at(scenario.steps - 1)),
        "action": choice and OPTIONS[choice],
        "speed_mps": round(car.speed_mps, 2),
        "touches": touches,
        "end": drive.end if step + STEPS_PER_DECISION >= drive.step else None,
        "view": view_from(car),
        "car": placed(car),
        "logged": placed(scenario.ego_at(step)),
        "others": [placed(body) for body in drive.bodies_at(step) if car.distance_to(body) < SHOWN_WITHIN_M],
    }


def _verdict_on(decision: Json) -> Verdict:
    action = decision["action"] or "unreadable"
    faults = ["with a collision"] if decision["touches"] else []
    if decision["end"] in ("off road", "wrong way"):
        faults.append(f"then {decision['end']}")
    return Verdict(", ".join([action, *faults]), "bad" if faults else "", GLYPHS.get(action, "?"))


@cache
def _renderer(blobs: Blobs) -> Renderer:
    from scenes.render.cpu.renderer import CpuRenderer

    return CpuRenderer(blobs, memory_cap_bytes=ASSETS_BYTES)
