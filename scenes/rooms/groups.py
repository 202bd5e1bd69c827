"""Furniture that belongs together."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import TypeAlias

from scenes.rooms.block import Block
from scenes.rooms.catalogue import CATALOGUE
from scenes.rooms.category import Category
from scenes.rooms.dice import Dice
from scenes.rooms.layout import FROM_WALL_M, RoomLayout
from scenes.rooms.model import SIDES, ObjectModel
from scenes.rooms.piece import Piece

Group: TypeAlias = Callable[[RoomLayout], object]

_ATTEMPTS = 8


def one(name: str) -> Group:
    category = CATALOGUE[name]
    return lambda layout: layout.add(category)


def maybe(chance: float, group: Group) -> Group:
    return lambda layout: layout.dice.chance(chance) and group(layout)


def divider(*names: str) -> Group:
    return lambda layout: layout.add_jutting(CATALOGUE[layout.dice.choice(names)])


def row(name: str, most: int) -> Group:
    """Several of one model, side by side as far as the wall allows."""

    def group(layout: RoomLayout) -> None:
        last, side = layout.add(CATALOGUE[name]), layout.dice.choice(SIDES)
        for _ in range(layout.dice.randint(1, most) - 1):
            last = last and layout.add_by(last, last.category, side, last.model)

    return group


def _found(layout: RoomLayout, name: str) -> list[Piece]:
    return [piece for piece in layout.pieces if piece.category.name == name]


def _either_side(
    layout: RoomLayout, anchor: Piece, name: str, model: ObjectModel | None = None
) -> Piece | None:
    model = model or layout.build(CATALOGUE[name])
    first, second = layout.dice.shuffled(SIDES)
    return layout.add_by(anchor, CATALOGUE[name], first, model) or layout.add_by(
        anchor, CATALOGUE[name], second, model
    )


def entrance(layout: RoomLayout) -> None:
    if (door := layout.add(CATALOGUE["door"])) and layout.dice.chance(0.4):
        _either_side(layout, door, "light_switch")


def doors_ajar(layout: RoomLayout) -> None:
    """Most rooms have a door, which opens inwards far enough to pass, and stands in the way of a look."""
    dice, opening = layout.dice, layout.way_in
    if opening and opening.is_doorway and dice.chance(0.8):
        layout.add_door(CATALOGUE["door_leaf"], opening.gap, dice.choice(SIDES), dice.uniform(55, 88))


def heating(layout: RoomLayout) -> None:
    if (windows := _found(layout, "window")) and layout.dice.chance(0.5):
        layout.add_by(windows[0], CATALOGUE["radiator"])


def fitted_kitchen(layout: RoomLayout) -> None:
    """One run of units from a corner. The fridge ends the run, or stands apart if the wall is short."""
    dice, style = layout.dice, layout.dice.randbytes(32)

    def matching(name: str) -> tuple[Category, ObjectModel]:
        # Every cupboard draws its width, its body and its handles at random, in that order.
        return CATALOGUE[name], CATALOGUE[name].build(Dice(style))

    first, last = dice.shuffled(["stove", "sink_cabinet"])
    units = [matching(name) for name in (first, "cabinet_2", last)]
    fridge = CATALOGUE["fridge"], layout.build(CATALOGUE["fridge"])
    starts = dice.shuffled(product(layout.walls, SIDES))
    if not any(_run(layout, wall, side, [*units, fridge]) for wall, side in starts):
        if not any(_run(layout, wall, side, units) for wall, side in starts):
            return
        layout.add(fridge[0], model=fridge[1])
    _lay_counter(layout, _found(layout, "cabinet_2")[0], matching("kitchen_counter")[1])
    layout.add(CATALOGUE["kitchen_sink"], on=_found(layout, "sink_cabinet")[0])
    for below, above, chance in [("cabinet_2", "wall_cabinet", 0.9), ("stove", "range_hood", 0.6)]:
        if dice.chance(chance):
            category, model = matching(above)
            layout.add_by(_found(layout, below)[0], category, model=model)


def _run(layout: RoomLayout, wall: Block, side: int, units: Sequence[tuple[Category, ObjectModel]]) -> bool:
    """All of the units, side by side from one end of the wall, or none."""
    before, left_m = list(layout.pieces), wall.size_m[0] / 2 - FROM_WALL_M
    for category, model in units:
        if not layout.add_along(wall, category, model, side * (left_m - model.size_m[0] / 2)):
            layout.pieces = before
            return False
        left_m -= model.size_m[0] + 0.006
    return True


def _lay_counter(layout: RoomLayout, unit: Piece, top: ObjectModel) -> Piece | None:
    width_m, depth_m, _ = unit.model.ledges[0].size_m
    cut = top.scaled(((width_m - 1e-4) / top.size_m[0], (depth_m - 1e-4) / top.size_m[1], 1))
    return layout.add(CATALOGUE["kitchen_counter"], on=unit, model=cut)


def second_counter(layout: RoomLayout) -> None:
    for counter, first in zip(_found(layout, "kitchen_counter"), _found(layout, "cabinet_2"), strict=True):
        unit = layout.add(first.category, model=first.model)
        if unit and not _lay_counter(layout, unit, counter.model):
            layout.pieces.remove(unit)


def dining_set(layout: RoomLayout) -> None:
    dice, chair = layout.dice, CATALOGUE["chair"]
    top, seat = layout.build(CATALOGUE["dining_table"]), layout.build(chair)
    places = [(bearing_deg, 0.0) for bearing_deg in (0, 90, 180, 270)]
    if (width_m := top.size_m[0]) > 1.4:
        places = [(bearing_deg, side * width_m / 5) for bearing_deg in (0, 180) for side in SIDES]
    for _ in range(_ATTEMPTS):
        before = list(layout.pieces)
        if not (table := layout.add(CATALOGUE["dining_table"], model=top)):
            return
        for bearing_deg, shift_m in dice.sample(places, dice.randint(2, 4)):
            gap_m = dice.uniform(-0.2, 0.08)
            layout.add_around(
                table, chair, bearing_deg=bearing_deg, gap_m=gap_m, shift_m=shift_m, askew_deg=18, model=seat
            )
        if len(layout.pieces) >= len(before) + 3:
            return
        layout.pieces = before


def place_settings(layout: RoomLayout) -> None:
    for table in _found(layout, "dining_table"):
        for names in (("plate", "bowl"), ("wine_glass", "mug")):
            model = layout.build(category := CATALOGUE[layout.dice.choice(names)])
            for chair in _found(layout, "chair")[:2]:
                layout.add(category, on=table, near=chair, model=model)


def lounge(layout: RoomLayout) -> None:
    """A sofa that faces the television across a coffee table, from the far wall or from the open floor."""
    dice = layout.dice
    categories = [CATALOGUE[name] for name in ("sofa", "tv_stand", "coffee_table")]
    couch, stand, top = map(layout.build, categories)
    for _ in range(4 * _ATTEMPTS):
        before, wall = list(layout.pieces), dice.choice(layout.walls)
        opposite = layout.walls[layout.walls.index(wall) - 2]
        along_m, gap_m = dice.within((wall.size_m[0] - couch.size_m[0]) / 2), dice.uniform(0.42, 0.55)
        if (
            (media := layout.add_along(wall, categories[1], stand, along_m))
            and (
                sofa := layout.add_around(media, categories[0], gap_m=dice.uniform(1.8, 2.1), model=couch)
                if dice.chance(0.5)
                else layout.add_along(opposite, categories[0], couch, dice.within(0.5) - along_m)
            )
            and layout.add_around(sofa, categories[2], gap_m=gap_m, askew_deg=4, model=top)
        ):
            any(layout.add(CATALOGUE["television"], on=media) for _ in range(3))
            return
        layout.pieces = before


def sofa_comforts(layout: RoomLayout) -> None:
    for sofa in _found(layout, "sofa"):
        cushion = layout.build(CATALOGUE["cushion"])
        for side, name in zip(layout.dice.shuffled(SIDES), ("side_table", "floor_lamp"), strict=True):
            layout.add(CATALOGUE["cushion"], on=sofa, model=cushion)
            layout.add_by(sofa, CATALOGUE[name], side)
        layout.add_by(sofa, CATALOGUE["painting"])


def armchairs(layout: RoomLayout) -> None:
    model = layout.build(armchair := CATALOGUE["armchair"])
    for table in _found(layout, "coffee_table"):
        for bearing_deg in layout.dice.sample((90, 270), layout.dice.randint(1, 2)):
            layout.add_around(table, armchair, bearing_deg=bearing_deg, gap_m=0.3, askew_deg=25, model=model)


def sleeping_corner(layout: RoomLayout) -> None:
    if not (bed := layout.add(CATALOGUE["bed"])):
        return
    pillow = layout.build(CATALOGUE["pillow"])
    for _ in SIDES:
        layout.add(CATALOGUE["pillow"], on=bed, model=pillow)
    _either_side(layout, bed, "nightstand")


def bedside(layout: RoomLayout) -> None:
    for bed, stand in zip(_found(layout, "bed"), _found(layout, "nightstand"), strict=False):
        _either_side(layout, bed, "nightstand", stand.model)
    lamp = layout.build(CATALOGUE["table_lamp"])
    for stand in _found(layout, "nightstand"):
        if layout.dice.chance(0.7):
            layout.add(CATALOGUE["table_lamp"], on=stand, model=lamp)


def writing_desk(layout: RoomLayout) -> tuple[Piece | None, Piece | None]:
    if not (desk := layout.add(CATALOGUE["desk"])):
        return None, None
    gap_m, shift_m = layout.dice.uniform(-0.15, 0.15), layout.dice.within(0.25)
    return desk, layout.add_around(
        desk, CATALOGUE["office_chair"], gap_m=gap_m, shift_m=shift_m, askew_deg=45
    )


def workstation(layout: RoomLayout) -> None:
    desk, near = writing_desk(layout)
    for name in ("computer_monitor", "keyboard", "computer_mouse") if desk else ():
        piece = layout.add(CATALOGUE[name], on=desk, near=near)
        near = piece if name == "keyboard" else near


def bath(layout: RoomLayout) -> None:
    model = layout.build(tub := CATALOGUE["bathtub"])
    any(
        _run(layout, wall, side, [(tub, model)])
        for wall, side in layout.dice.shuffled(product(layout.walls, SIDES))
    )


def shower(layout: RoomLayout) -> None:
    for tub in _found(layout, "bathtub"):
        layout.add_by(tub, CATALOGUE["shower_head"])
        layout.add_around(
            tub, CATALOGUE["bath_mat"], gap_m=0.08, shift_m=layout.dice.within(0.3), askew_deg=8
        )


def washstand(layout: RoomLayout) -> None:
    if vanity := layout.add(CATALOGUE["bathroom_vanity"]):
        layout.add_by(vanity, CATALOGUE["mirror"])


def lavatory(layout: RoomLayout) -> None:
    if toilet := layout.add(CATALOGUE["toilet"]):
        _either_side(layout, toilet, "toilet_paper")
