"""Things that look like the start of a hazard and are none. A driver that stops for them runs out of time."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from scenes.camera import Floats
from scenes.rooms.dice import Dice
from scenes.traffic.cast import CARS
from scenes.traffic.hazards import Meeting, walking_across
from scenes.traffic.kinds import Kind
from scenes.traffic.motion import TIMES_S, follow
from scenes.traffic.streets import CROSSING_M, START_M

Extras: TypeAlias = Iterator[tuple[Kind, Floats]]


def people_at_the_kerb(dice: Dice, meeting: Meeting) -> Extras:
    main, along_m = meeting.plan.main, meeting.plan.abreast(meeting.at_m)
    if any(start_m < along_m < stop_m for start_m, stop_m in main.stretches_m(2)):
        for place in range(dice.randint(1, 3)):
            yield "pedestrian", walking_across(main, along_m + 1.1 * place - 1, -2 * main.half_width_m, 1)


def car_that_drives_on(dice: Dice, meeting: Meeting) -> Extras:
    along_m = START_M + meeting.cruise_mps * (dice.uniform(2.2, 2.8) + 1.2 * TIMES_S)
    yield dice.choice([*CARS, "truck"]), follow(meeting.plan.route, along_m)


def car_in_the_next_lane(dice: Dice, meeting: Meeting) -> Extras:
    """It is slow or has stopped, and stays in its lane. On a narrow street it is parked."""
    plan, main = meeting.plan, meeting.plan.main
    speed_mps, left_m = (
        (dice.choice([0, 3]), main.lane(1 - plan.lane)) if main.lanes > 1 else (0, main.parking)
    )
    along_m = plan.abreast(meeting.at_m) + speed_mps * (TIMES_S - meeting.at_s)
    if speed_mps or any(start_m < along_m[0] < stop_m for start_m, stop_m in main.stretches_m(10)):
        yield dice.choice([*CARS, "truck"]), follow(main.middle, along_m, left_m)


def car_that_gives_way(dice: Dice, meeting: Meeting) -> Extras:
    for street in meeting.plan.streets[2:] if meeting.plan.layout == "crossroads" else ():
        if street.gap_m and dice.chance(0.6):
            along_m = street.gap_m[0] - CROSSING_M - 3.5 + 2.5 * (TIMES_S - dice.uniform(1, 5)).clip(None, 0)
            yield dice.choice(CARS), follow(street.middle, along_m, street.lane(0))


LOOKALIKES: tuple[Callable[[Dice, Meeting], Extras], ...] = (
    people_at_the_kerb,
    car_that_drives_on,
    car_in_the_next_lane,
    car_that_gives_way,
)
