"""Generated roads, with right-hand traffic. Each one winds, and some come to a junction."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from scenes.camera import Floats
from scenes.rooms.dice import Dice
from scenes.traffic.footprints import corners, overlap
from scenes.traffic.line import Line
from scenes.traffic.scenario import Feature, FeatureKind, Road

Layout: TypeAlias = Literal["bends", "crossroads", "T-junction"]

# Lanes are wide, since a driver steers in steps of about 10 degrees.
LANE_M, PARKING_M, PAVEMENT_M, CROSSING_M = 4.0, 3.0, 3.0, 3.5
START_M = 40.0  # along the main street, where the ego starts
LENGTH_M, SIDE_LENGTH_M, SPACING_M = 380.0, 300.0, 2.0
WINDS_UNTIL_M = START_M + 170
# Ranges to draw a bend from: the straight before it in metres, its radius in metres, and its degrees.
BEND = (2, 16), (40, 60), (30, 65)
FEINT = ((2, 8), (40, 45), (18, 26)), ((2, 6), (40, 45), (62, 78))  # a short bend, and a long one back
STRAIGHT_AT_JUNCTION_M = (22.0, 16.0)  # before its centre and after
MAX_SWING_RAD = math.radians(80)  # from the heading at the junction or the start, so that no streets meet
CENTRE_LINES: tuple[FeatureKind, ...] = ("yellow_double", "yellow_broken")  # the second on narrow roads


@dataclass(frozen=True)
class Street:
    middle: Line
    lanes: int  # each way
    gap_m: tuple[float, float] | None = None  # the stretch that a junction takes

    @property
    def half_width_m(self) -> float:
        return self.lanes * LANE_M + PARKING_M

    def stretches_m(self, short_by_m: float = 0.0) -> list[tuple[float, float]]:
        """The parts on either side of the junction, which stop this far short of it."""
        end_m = self.middle.length_m
        if not self.gap_m:
            return [(0, end_m)]
        spans = (0, self.gap_m[0] - short_by_m), (self.gap_m[1] + short_by_m, end_m)
        return [(start_m, stop_m) for start_m, stop_m in spans if start_m < stop_m]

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
    layout: Layout
    main: Street
    side: Street | None  # it crosses from the ego's right to its left
    route: Line  # the ego's, which follows its lane of the main street until any turn
    lane: int

    @property
    def streets(self) -> list[Street]:
        """Each street once for each direction, the ego's first."""
        if not (side := self.side):
            return [self.main, self.main.reversed()]
        far_side = replace(side, gap_m=None) if self.layout == "T-junction" else side
        return [self.main, self.main.reversed(), side.reversed(), far_side]

    @property
    def next_lane_m(self) -> float:
        """How far left of the ego's lane the other one of its direction is, on a street that has two."""
        return self.main.lane(1 - self.lane) - self.main.lane(self.lane)

    def abreast(self, along_route_m: float) -> float:
        """The same place along the main street, whose middle is longer or shorter than a lane in a bend."""
        gaps_m = np.hypot(*(self.main.middle.points_m - self.route.at(along_route_m)).T)
        return float(self.main.middle.distances_m[gaps_m.argmin()])


def plan_streets(dice: Dice, layout: Layout, *, lanes: int, junction_m: float) -> StreetPlan:
    """`junction_m` is how far along the main street a junction is, if the layout has one."""
    lane, middle = dice.randrange(lanes), _winding(dice, None if layout == "bends" else junction_m)
    if layout == "bends":
        main = Street(middle, lanes)
        return StreetPlan(layout, main, None, Line(middle.beside(main.lane(lane))), lane)
    ends = layout == "T-junction"
    side_lanes, half_m = 1 if ends else dice.choice([1, 1, 2]), SIDE_LENGTH_M / 2
    across_m, along_m = (count * LANE_M + PARKING_M for count in (lanes, side_lanes))
    side = Street(
        Line(middle.at([junction_m] * 2, [-half_m, half_m])),
        side_lanes,
        (half_m - across_m, half_m + across_m),
    )
    kept = Line(middle.beside(0, 0, junction_m)) if ends else middle
    main = Street(kept, lanes, (junction_m - along_m, junction_m + along_m))
    if not ends:
        return StreetPlan(layout, main, side, Line(middle.beside(main.lane(lane))), lane)
    turn, radius_m = dice.choice([(1, 11.0), (-1, 9.0)])
    from_m, angles = junction_m - turn * side.lane(0) - radius_m, np.linspace(0, np.pi / 2, 12)
    onward_m = np.arange(SPACING_M, half_m - 20, SPACING_M)
    ahead_m = np.concatenate([radius_m * np.sin(angles), np.full(len(onward_m), radius_m)])
    aside_m = np.concatenate([radius_m * (1 - np.cos(angles)), radius_m + onward_m])
    after = middle.at(from_m + ahead_m, main.lane(lane) + turn * aside_m)
    return StreetPlan(
        layout, main, side, Line(np.vstack([middle.beside(main.lane(lane), 0, from_m), after])), lane
    )


def _winding(dice: Dice, junction_m: float | None) -> Line:
    """A place far ahead nearly always lies on the side of a full first bend, so half begin with a feint."""
    along_m, side = np.arange(0, LENGTH_M, SPACING_M), dice.choice([-1, 1])
    opening = list(zip((side, -side), FEINT, strict=True)) if dice.chance(0.5) else []
    while True:
        curvatures, at_m, planned = np.zeros(len(along_m)), START_M + 2, iter(opening)
        while at_m < WINDS_UNTIL_M:
            side, ranges = next(planned, (dice.choice([-1, 1]), BEND))
            straight_m, radius_m, degrees = (dice.uniform(*each) for each in ranges)
            from_m = at_m + straight_m
            at_m = from_m + radius_m * math.radians(degrees)
            curvatures[(along_m >= from_m) & (along_m < at_m)] = side / radius_m
        if junction_m:
            before_m, after_m = STRAIGHT_AT_JUNCTION_M
            curvatures[(along_m > junction_m - before_m) & (along_m < junction_m + after_m)] = 0
        headings = np.cumsum(curvatures * SPACING_M)
        if np.abs(headings - np.interp(junction_m or 0, along_m, headings)).max() < MAX_SWING_RAD:
            return Line(np.cumsum(SPACING_M * np.column_stack([np.cos(headings), np.sin(headings)]), axis=0))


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
    return street.stretches_m(CROSSING_M + 2)


def _one_side(street: Street) -> Iterator[Feature]:
    kerb_m, line = -street.half_width_m, street.middle.beside
    for span in street.stretches_m():
        yield Feature.of("pavement", _band(street, kerb_m - PAVEMENT_M, kerb_m, *span))
        yield Feature.of("kerb", line(kerb_m, *span))
    for span in _painted(street):
        yield Feature.of("white_solid", line(-street.lanes * LANE_M, *span))
        for between in range(1, street.lanes):
            yield Feature.of("white_broken", line(-between * LANE_M, *span))
    if street.gap_m and street.gap_m[0] > 0:
        yield street.crossing(street.gap_m[0] - CROSSING_M / 2 - 0.5)


def _band(street: Street, right_m: float, left_m: float, *span_m: float) -> Floats:
    return np.vstack([street.middle.beside(right_m, *span_m), street.middle.beside(left_m, *span_m)[::-1]])


def _scenery(dice: Dice, plan: StreetPlan) -> Iterator[Feature]:
    """Scenery is set back from every street, so that it hides little that moves."""
    built_up, lots = dice.uniform(0.2, 0.9), np.empty((0, 5))
    kerbs_m = np.vstack(
        [
            way.middle.at(np.arange(0, way.middle.length_m, SPACING_M), -way.half_width_m)
            for way in plan.streets
        ]
    )
    for street in plan.streets:
        verge_m = street.half_width_m + PAVEMENT_M
        for start_m, stop_m in street.stretches_m(14):
            along_m = start_m
            while (along_m := along_m + (front_m := dice.uniform(12, 22))) < stop_m:
                middle_m, is_tree = along_m - front_m / 2, not dice.chance(built_up)
                back_m = dice.uniform(2.5, 7) if is_tree else dice.uniform(9, 12)
                spot = street.middle.at(middle_m, -verge_m - back_m)
                lot = np.array([*spot, float(street.middle.headings(middle_m)), front_m - 3, 10])
                if (
                    np.hypot(*(kerbs_m - spot).T).min() < PAVEMENT_M + back_m - 0.5
                ):  # Another street is nearer.
                    continue
                if is_tree:
                    yield Feature.of("trees", spot, dice.uniform(5, 9))
                elif not overlap(lots, lot).any():
                    lots = np.vstack([lots, lot])
                    yield Feature.of("building", corners(lot), 3.2 * dice.randint(2, 5))
