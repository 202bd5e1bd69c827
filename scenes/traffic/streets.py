"""Generated roads: a straight, a bend or a crossroads, with right-hand traffic."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scenes.camera import Floats
from scenes.rooms.dice import Dice
from scenes.traffic.footprints import corners, overlap
from scenes.traffic.line import Line
from scenes.traffic.scenario import Feature, FeatureKind, Road

LAYOUTS = ("straight", "bend", "junction")
LANE_M, PARKING_M, PAVEMENT_M, CROSSING_M = 3.5, 2.6, 3.0, 3.5
START_M = 60.0  # along the main street, where the ego starts
LENGTH_M = 380.0
CENTRE_LINES: tuple[FeatureKind, ...] = ("yellow_double", "yellow_broken")  # the second on narrow roads


@dataclass(frozen=True)
class Street:
    middle: Line
    lanes: int  # each way
    gap_m: tuple[float, float] | None = None  # the stretch that a junction takes

    @property
    def half_width_m(self) -> float:
        return self.lanes * LANE_M + PARKING_M

    @property
    def stretches_m(self) -> list[tuple[float, float]]:
        end_m = self.middle.length_m
        return [(0, self.gap_m[0]), (self.gap_m[1], end_m)] if self.gap_m else [(0, end_m)]

    def lane(self, index: int) -> float:
        """How far left of the street's middle a lane's centre is. Lane 0 is next to the middle."""
        return -(index + 0.5) * LANE_M

    @property
    def parking(self) -> float:
        return PARKING_M / 2 - self.half_width_m

    def reversed(self) -> "Street":
        end_m = self.middle.length_m
        gap_m = (end_m - self.gap_m[1], end_m - self.gap_m[0]) if self.gap_m else None
        return Street(self.middle.reversed(), self.lanes, gap_m)

    def crossing(self, along_m: float) -> Feature:
        ends_m = along_m + CROSSING_M * np.array([-0.5, 0.5, 0.5, -0.5])
        return Feature.of("crossing", self.middle.at(ends_m, self.half_width_m * np.array([-1, -1, 1, 1])))


@dataclass(frozen=True)
class StreetPlan:
    main: Street
    side: Street | None  # it crosses from the ego's right to its left
    route: Line  # the ego's, which follows its lane of the main street until any turn
    lane: int
    turns: bool

    @property
    def streets(self) -> list[Street]:
        """Each street once for each direction."""
        return [way for street in (self.main, self.side) if street for way in (street, street.reversed())]


def plan_streets(dice: Dice, layout: str, *, may_turn: bool) -> StreetPlan:
    lanes = dice.choice([1, 2, 2])
    lane = dice.randrange(lanes)
    if layout == "junction":
        return _junction(dice, lanes, lane, dice.choice([-1, -1, 0, 1, 1]) if may_turn else 0)
    along_m = np.arange(0, LENGTH_M, 2.0)
    radius_m, angle_rad = dice.uniform(45, 110), math.radians(dice.uniform(35, 80))
    turned = ((along_m - START_M - dice.uniform(8, 30)) / radius_m).clip(0, angle_rad)
    headings = turned * (dice.choice([-1, 1]) if layout == "bend" else 0)
    middle = Line(np.cumsum(2.0 * np.column_stack([np.cos(headings), np.sin(headings)]), axis=0))
    main = Street(middle, lanes)
    return StreetPlan(main, None, Line(middle.beside(main.lane(lane))), lane, turns=False)


def _junction(dice: Dice, lanes: int, lane: int, turn: int) -> StreetPlan:
    x_m, side_lanes = START_M + dice.uniform(32, 48), dice.choice([1, 1, 2])
    across_m, along_m = (count * LANE_M + PARKING_M for count in (lanes, side_lanes))
    main = Street(Line(np.array([(0, 0), (LENGTH_M, 0)])), lanes, (x_m - along_m, x_m + along_m))
    side = Street(Line(np.array([(x_m, -200), (x_m, 200)])), side_lanes, (200 - across_m, 200 + across_m))
    if not turn:
        return StreetPlan(main, side, Line(main.middle.beside(main.lane(lane))), lane, turns=False)
    lane, radius_m = (0, 12.0) if turn > 0 else (lanes - 1, 9.0)
    corner = np.array([x_m - turn * side.lane(0 if turn > 0 else side_lanes - 1), main.lane(lane)])
    angles = np.linspace(0, np.pi / 2, 24)
    arc = corner + radius_m * np.column_stack([np.sin(angles) - 1, turn * (1 - np.cos(angles))])
    before = np.linspace((0, corner[1]), arc[0], 100)
    after = np.linspace(arc[-1], (corner[0], turn * 200), 200)
    return StreetPlan(main, side, Line(np.vstack([before, arc, after])), lane, turns=True)


def build_road(dice: Dice, plan: StreetPlan, crossings_m: list[float]) -> Road:
    features = [plan.main.crossing(along_m) for along_m in crossings_m]
    centre_line = dice.choice(CENTRE_LINES[: 3 - plan.main.lanes])
    for street in plan.streets[::2]:
        features.append(Feature.of("asphalt", _band(street, -street.half_width_m, street.half_width_m)))
        features += [Feature.of(centre_line, street.middle.beside(0, *span)) for span in _painted(street)]
    for street in plan.streets:
        features += _one_side(street)
    return Road((*features, *_scenery(dice, plan)))


def _painted(street: Street) -> list[tuple[float, float]]:
    """Lines stop short of a junction's crossings."""
    if not street.gap_m:
        return street.stretches_m
    return [(0, street.gap_m[0] - CROSSING_M - 2), (street.gap_m[1] + CROSSING_M + 2, math.inf)]


def _one_side(street: Street) -> Iterator[Feature]:
    kerb_m, line = -street.half_width_m, street.middle.beside
    for span in street.stretches_m:
        yield Feature.of("pavement", _band(street, kerb_m - PAVEMENT_M, kerb_m, *span))
        yield Feature.of("kerb", line(kerb_m, *span))
    for span in _painted(street):
        yield Feature.of("white_solid", line(-street.lanes * LANE_M, *span))
        for between in range(1, street.lanes):
            yield Feature.of("white_broken", line(-between * LANE_M, *span))
    if street.gap_m:
        yield street.crossing(street.gap_m[0] - CROSSING_M / 2 - 0.5)


def _band(street: Street, right_m: float, left_m: float, *span_m: float) -> Floats:
    return np.vstack([street.middle.beside(right_m, *span_m), street.middle.beside(left_m, *span_m)[::-1]])


def _scenery(dice: Dice, plan: StreetPlan) -> Iterator[Feature]:
    """Scenery is set back from the road and its junction, so that it hides little that moves."""
    built_up, lots = dice.uniform(0.2, 0.9), np.empty((0, 5))
    for street in plan.streets:
        verge_m = street.half_width_m + PAVEMENT_M
        for start_m, stop_m in street.stretches_m:
            along_m = start_m + 14
            while (along_m := along_m + (front_m := dice.uniform(12, 22))) < stop_m - 14:
                middle_m = along_m - front_m / 2
                if not dice.chance(built_up):
                    spot = street.middle.at(middle_m, -verge_m - dice.uniform(2.5, 7))
                    yield Feature.of("trees", spot, dice.uniform(5, 9))
                    continue
                x, y = street.middle.at(middle_m, -verge_m - dice.uniform(9, 12))
                lot = np.array([x, y, float(street.middle.headings(middle_m)), front_m - 3, 10])
                if not overlap(lots, lot).any():
                    lots = np.vstack([lots, lot])
                    yield Feature.of("building", corners(lot), 3.2 * dice.randint(2, 5))
