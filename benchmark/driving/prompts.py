"""Every word that a driver is told. A new split stores a copy."""

import math
from string import Template

from benchmark.metavqa.bands import distance_band, speed_band
from benchmark.track import Budgets
from scenes.traffic.scenario import Body

AHEAD_DEG = 5.0
TEXTS = {
    "instructions": """\
You are driving a car. Reach the destination safely and quickly: stay on the road, and touch nothing.

Every half second you get a picture from the car's front camera, in which nearby objects are boxed and \
numbered. You choose one action, and the car holds it for the next 0.5 seconds.""",
    "decision": """\
The destination's distance is $distance ($distance_limits), and its direction is $direction.
Your speed is $speed ($speed_limits).

Which action do you take for the next 0.5 seconds?
(A) TURN_LEFT: steer gently left, and gain speed quickly.
(B) TURN_RIGHT: steer gently right, and gain speed quickly.
(C) SLOW_DOWN: go straight, and brake moderately.
(D) BRAKE: go straight, and brake hard.
(E) KEEP_STRAIGHT: go straight, at about the same speed.
(F) SPEED_UP: go straight, and gain speed.
(G) BIG_LEFT: steer sharply left.
(H) BIG_RIGHT: steer sharply right.

Answer with one capital letter and nothing else.""",
}


class DrivingWording:
    """The prompts of a split or an ablation."""

    def __init__(self, budgets: Budgets) -> None:
        texts = budgets.texts(TEXTS)
        self.instructions, self._decision = texts["instructions"], Template(texts["decision"])

    def decision(self, car: Body, destination: Body) -> str:
        return self._decision.safe_substitute(situation(car, destination))


def situation(car: Body, destination: Body) -> dict[str, str]:
    ahead_m, left_m = car.offset_to(destination.x_m, destination.y_m)
    bearing_deg = abs(math.degrees(math.atan2(left_m, ahead_m)))
    aside = f"{'left' if left_m > 0 else 'right'}-{'front' if bearing_deg < 90 else 'back'}"
    distance, speed = distance_band(car.distance_to(destination)), speed_band(car.speed_mps)
    return {
        "distance": distance.name,
        "distance_limits": distance.limits,
        "direction": "front" if bearing_deg <= AHEAD_DEG else aside,
        "speed": speed.name,
        "speed_limits": speed.limits,
    }
