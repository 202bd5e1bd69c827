"""Every word that a driver is told. A new split stores a copy."""

import math
from functools import lru_cache
from string import Template

from benchmark.driving.moves import LETTERS, moves_at
from benchmark.metavqa.bands import distance_band, speed_band
from benchmark.track import Budgets
from scenes.traffic.scenario import Body, OffRoadRule

AHEAD_DEG = 5.0
TEXTS = {
    "instructions": """\
You are driving a car. Reach the destination before time runs out, and touch nothing. Other traffic does \
not react to you.

$rule

Every half second you get a picture from the car's front camera, in which nearby objects are boxed and \
numbered. The car itself is not in the picture: it is 1.9 m wide, and its nose is 4.3 m ahead of the camera. \
You choose one action, and the car holds it for the next 0.5 seconds.""",
    # One of these two is the $rule, as the scenario says.
    "road": """\
Traffic keeps to the right. Follow the road through its bends, and go straight over a crossroads. Where the \
road ends at a junction, turn towards the destination. You may change lanes. The drive ends if the middle of \
the car crosses a kerb, or if you go the wrong way. There is time enough if you do about 8 m/s wherever the \
way is clear.""",
    "corridor": """\
The destination is where a recorded driver went from here, and you have as long as that driver took. The \
drive ends if you are more than 4 m to either side of that driver's path, even if you are still on the road. \
The path is not shown, so keep your lane unless the destination calls for a turn.""",
    "decision": """\
The destination's distance is $distance ($distance_limits), and its direction is $direction.
Your speed is $speed ($speed_limits): about $speed_mps m/s.

Which action do you take for the next 0.5 seconds? At your speed, they do about this:
(A) TURN_LEFT: turn $turn_a degrees left, speed $change_a m/s.
(B) TURN_RIGHT: turn $turn_b degrees right, speed $change_b m/s.
(C) SLOW_DOWN: go straight, speed $change_c m/s.
(D) BRAKE: go straight, speed $change_d m/s.
(E) KEEP_STRAIGHT: go straight, speed $change_e m/s.
(F) SPEED_UP: go straight, speed $change_f m/s.
(G) BIG_LEFT: turn $turn_g degrees left, speed $change_g m/s.
(H) BIG_RIGHT: turn $turn_h degrees right, speed $change_h m/s.

Answer with one capital letter and nothing else.""",
}


class DrivingWording:
    """The prompts of a split or an ablation."""

    def __init__(self, budgets: Budgets) -> None:
        self._texts = budgets.texts(TEXTS)

    def instructions(self, rule: OffRoadRule) -> str:
        return self._texts["instructions"].replace("$rule", self._texts[rule])

    def decision(self, car: Body, destination: Body) -> str:
        facts = situation(car, destination) | _effects(round(car.speed_mps))
        return Template(self._texts["decision"]).safe_substitute(facts)


@lru_cache(maxsize=64)
def _effects(speed_mps: int) -> dict[str, str]:
    facts = {}
    for letter, (*_, turn_rad, later_mps) in zip(LETTERS, moves_at(speed_mps)[:, -1].tolist(), strict=True):
        facts[f"turn_{letter.lower()}"] = f"{abs(math.degrees(turn_rad)):.0f}"
        facts[f"change_{letter.lower()}"] = f"{later_mps - speed_mps:+.1f}"
    return facts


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
        "speed_mps": str(round(car.speed_mps)),
    }
