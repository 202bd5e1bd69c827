"""The ego car: a kinematic bicycle fitted to MetaDrive's default vehicle. Nothing can push it."""

import math
from dataclasses import dataclass

from msgspec.structs import replace

from scenes.traffic.scenario import Body

TICK_S, TICKS_PER_STEP = 0.02, 5
REAR_AXLE_M, WHEELBASE_M = 1.4166, 2.469  # the first is from the centre
FULL_LOCK_RAD = math.radians(40)
ENGINE_MPS2, BRAKES_MPS2 = 2.909, 27.27  # at a throttle of 1 and of -1
TOP_SPEED_MPS, COASTING_MPS2 = 22.22, -0.364
GRIP_MPS2, SKIDDING_MPS2 = 6.5, -0.5


@dataclass(frozen=True, slots=True)
class Action:
    name: str
    steering: float  # a share of full lock; positive is left
    throttle: float  # negative brakes


ACTIONS = {
    "A": Action("TURN_LEFT", 0.15, 0.8),
    "B": Action("TURN_RIGHT", -0.15, 0.8),
    "C": Action("SLOW_DOWN", 0, -0.135),
    "D": Action("BRAKE", 0, -0.26),
    "E": Action("KEEP_STRAIGHT", 0, 0.15),
    "F": Action("SPEED_UP", 0, 0.3),
    "G": Action("BIG_LEFT", 0.6, 0.2),
    "H": Action("BIG_RIGHT", -0.6, 0.2),
}


def advance(car: Body, action: Action) -> Body:
    """The car one step, or 0.1 s, later."""
    x, y, heading, speed = car.x_m, car.y_m, car.heading_rad, car.speed_mps
    steered_slip = math.atan(REAR_AXLE_M / WHEELBASE_M * math.tan(FULL_LOCK_RAD * action.steering))
    for _ in range(TICKS_PER_STEP):
        slip, curvature = steered_slip, math.sin(steered_slip) / REAR_AXLE_M
        if speed**2 * abs(curvature) > GRIP_MPS2:
            curvature = math.copysign(GRIP_MPS2 / speed**2, curvature)
            slip, acceleration = math.asin(curvature * REAR_AXLE_M), SKIDDING_MPS2
        elif action.throttle < 0:
            acceleration = BRAKES_MPS2 * action.throttle
        else:
            acceleration = COASTING_MPS2 if speed > TOP_SPEED_MPS else ENGINE_MPS2 * action.throttle
        speed = max(speed + acceleration * TICK_S, 0.0)
        x += speed * math.cos(heading + slip) * TICK_S
        y += speed * math.sin(heading + slip) * TICK_S
        heading += speed * curvature * TICK_S
    return replace(car, x_m=x, y_m=y, heading_rad=heading, speed_mps=speed)


def roll_out(car: Body, action: Action, steps: int) -> list[Body]:
    """The car now, and after each step."""
    cars = [car]
    for _ in range(steps):
        cars.append(advance(cars[-1], action))
    return cars
