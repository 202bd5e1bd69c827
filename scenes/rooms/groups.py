"""Furniture that belongs together."""

from collections.abc import Sequence

from scenes.rooms.block import Block
from scenes.rooms.category import Category
from scenes.rooms.dice import Dice
from scenes.rooms.furniture import bathroom, decor, electronics, hangings, kitchen, seating, storage, tables
from scenes.rooms.layout import Layout, Piece
from scenes.rooms.model import SIDES, Model


def fitted_kitchen(layout: Layout) -> None:
    dice = layout.dice
    middle = dice.shuffled([kitchen.stove, kitchen.kitchen_sink])
    units = [kitchen.fridge, middle[0], kitchen.kitchen_counter, middle[1]][:: dice.choice(SIDES)]
    style = dice.randbytes(32)

    def matching(category: Category) -> Model:
        # Every cupboard throws for its width, its body and its handles in that order.
        return category.build(Dice(style))

    pieces = _row(layout, dice.choice(layout.walls), [(unit, matching(unit)) for unit in units])
    pieces.append(layout.add(kitchen.kitchen_counter, model=matching(kitchen.kitchen_counter)))
    for below, above in [
        (kitchen.stove, kitchen.range_hood),
        (kitchen.kitchen_counter, storage.wall_cabinet),
    ]:
        for piece in pieces:
            if piece and piece.category is below:
                layout.add_by(piece, above, model=matching(above))


def _row(layout: Layout, wall: Block, units: Sequence[tuple[Category, Model]]) -> list[Piece | None]:
    widths_m = [model.size_m[0] + 0.006 for _, model in units]
    left_m = layout.dice.within((wall.size_m[0] - sum(widths_m)) / 2) - sum(widths_m) / 2
    return [
        layout.add_along(wall, category, model, left_m + sum(widths_m[:index]) + widths_m[index] / 2)
        for index, (category, model) in enumerate(units)
    ]


def dining_set(layout: Layout) -> None:
    if not (table := layout.add(tables.dining_table)):
        return
    dice = layout.dice
    chair, width_m = layout.build(seating.chair), table.block.size_m[0]
    places = [(bearing_deg, 0.0) for bearing_deg in (0, 90, 180, 270)]
    if width_m > 1.4:
        places = [(bearing_deg, side * width_m / 4.5) for bearing_deg in (0, 180) for side in SIDES]
    for bearing_deg, shift_m in dice.sample(places, dice.randint(3, 4)):
        gap_m = dice.uniform(0.01, 0.12)
        layout.add_around(
            table,
            seating.chair,
            bearing_deg=bearing_deg,
            gap_m=gap_m,
            shift_m=shift_m,
            askew_deg=18,
            model=chair,
        )


def lounge(layout: Layout) -> None:
    if not (sofa := layout.add(seating.sofa)):
        return
    dice = layout.dice
    stand = layout.build(storage.tv_stand)
    wall = layout.wall_behind(sofa)
    opposite = layout.walls[layout.walls.index(wall) - 2]
    facing_m = dice.within(0.3) - layout.along_m(wall, sofa)
    if media := layout.add_along(opposite, storage.tv_stand, stand, facing_m) or layout.add(storage.tv_stand):
        layout.add(electronics.television, on=media)
    for side, category in zip(dice.shuffled(SIDES), (tables.side_table, decor.floor_lamp), strict=True):
        layout.add_by(sofa, category, side)
    layout.add_by(sofa, hangings.painting)
    if table := layout.add_around(sofa, tables.coffee_table, gap_m=dice.uniform(0.42, 0.6), askew_deg=4):
        armchair = layout.build(seating.armchair)
        for bearing_deg in (90, 270):
            layout.add_around(
                table, seating.armchair, bearing_deg=bearing_deg, gap_m=0.3, askew_deg=25, model=armchair
            )
    for _ in range(2):
        layout.add(seating.cushion, on=sofa)


def sleeping_corner(layout: Layout) -> None:
    if not (bed := layout.add(seating.bed)):
        return
    nightstand, pillow = layout.build(storage.nightstand), layout.build(seating.pillow)
    for side in SIDES:
        layout.add(seating.pillow, on=bed, model=pillow)
        if (stand := layout.add_by(bed, storage.nightstand, side, nightstand)) and layout.dice.chance(0.7):
            layout.add(decor.table_lamp, on=stand)


def writing_desk(layout: Layout) -> Piece | None:
    if desk := layout.add(tables.desk):
        gap_m, shift_m = layout.dice.uniform(0.02, 0.15), layout.dice.within(0.25)
        layout.add_around(desk, seating.office_chair, gap_m=gap_m, shift_m=shift_m, askew_deg=45)
    return desk


def workstation(layout: Layout) -> None:
    if desk := writing_desk(layout):
        for category in (electronics.computer_monitor, electronics.keyboard, electronics.computer_mouse):
            layout.add(category, on=desk)


def bath(layout: Layout) -> None:
    if tub := layout.add(bathroom.bathtub):
        layout.add_by(tub, bathroom.shower_head)
        layout.add_around(tub, decor.bath_mat, gap_m=0.08, shift_m=layout.dice.within(0.3), askew_deg=8)


def washstand(layout: Layout) -> None:
    if vanity := layout.add(bathroom.bathroom_vanity):
        layout.add_by(vanity, hangings.mirror)


def lavatory(layout: Layout) -> None:
    if toilet := layout.add(bathroom.toilet):
        for side in layout.dice.shuffled(SIDES):
            if layout.add_by(toilet, bathroom.toilet_paper, side):
                return
