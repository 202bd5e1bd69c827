"""Cupboards, shelves and containers."""

import math

from scenes.camera import Vector
from scenes.geometry.shapes import Material
from scenes.rooms import finishes, prints, textures
from scenes.rooms.category import AgainstWall, Hung, NearWall, On, category
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BLACK, CHARCOAL, STEEL, WHITE, shaded, tinted
from scenes.rooms.furniture.joinery import around, carcass, centers, doors, drawers, ear, frame, legs
from scenes.rooms.model import CORNERS, FACE_UP, RIGHTWARD, SIDES, Parts, Use

_FEET = 0.09
_SIX_BOOKS, _BINDING = 0.17, tinted("#6b4a3a")
_MANILA = tinted("#dcc183")


def _cupboard(parts: Parts, dice: Dice, size: Vector, use: Use | None) -> tuple[Material, Material]:
    """A carcass of `size` on feet. Returns the materials for its fronts and handles."""
    width, depth, height = size
    body = finishes.joinery(dice)
    legs(parts, dice, shaded(body, 0.5), (width - 0.03, depth - 0.03, _FEET), 0.05)
    carcass(parts, shaded(body, 0.85), size, _FEET)
    parts.box(body, (width + 0.03, depth + 0.025, 0.025), (0, -0.0125, _FEET + height))
    if use:
        parts.ledge(use, (width, depth), (0, -0.01, _FEET + height + 0.025))
    return body, finishes.metal(dice)


@category(AgainstWall(), spread=0.12)
def dresser(parts: Parts, dice: Dice) -> None:
    width, rows = dice.uniform(0.75, 1.4), dice.randint(3, 4)
    body, handle = _cupboard(parts, dice, (width, 0.45, 0.22 * rows), Use.SIDE)
    columns = 1 if width < 1 else 2
    for x in centers(width, columns):
        drawers(parts, body, handle, (width / columns, 0.22 * rows), (x, -0.225, _FEET), rows)


@category(AgainstWall(0.4), spread=0.12)
def nightstand(parts: Parts, dice: Dice) -> None:
    width, height = dice.uniform(0.38, 0.52), dice.uniform(0.34, 0.48)
    body, handle = _cupboard(parts, dice, (width, 0.38, height), Use.SIDE)
    drawers(parts, body, handle, (width, height), (0, -0.19, _FEET), 2)


@category(AgainstWall(0.7), spread=0.08)
def wardrobe(parts: Parts, dice: Dice) -> None:
    width, height = dice.uniform(0.85, 1.5), dice.uniform(1.7, 2.0)
    body, handle = _cupboard(parts, dice, (width, 0.56, height), None)
    drawers(parts, body, handle, (width, 0.24), (0, -0.28, _FEET), 1)
    doors(parts, body, handle, (width, height - 0.24), (0, -0.28, _FEET + 0.24), grip=0.45)


@category(AgainstWall(), spread=0.12)
def cabinet(parts: Parts, dice: Dice) -> None:
    width, height = dice.uniform(0.7, 1.1), dice.uniform(0.62, 0.9)
    body, handle = _cupboard(parts, dice, (width, 0.38, height), Use.SIDE)
    doors(parts, body, handle, (width, height), (0, -0.19, _FEET), grip=0.7)


@category(AgainstWall(), spread=0.08)
def tv_stand(parts: Parts, dice: Dice) -> None:
    width, height = dice.uniform(1.4, 1.9), dice.uniform(0.3, 0.45)
    body, handle = _cupboard(parts, dice, (width, 0.42, height), Use.MEDIA)
    for side in SIDES:
        drawers(parts, body, handle, (width / 3, height), (side * width / 3, -0.21, _FEET), 1)
    parts.box(body, (width / 3, 0.018, 0.02), (0, -0.219, _FEET + height / 2))


@category(AgainstWall(), spread=0.14)
def filing_cabinet(parts: Parts, dice: Dice) -> None:
    body, rows = tinted(dice.choice(("#9da3aa", "#c4c7c9", "#5b6470", "#6f8577"))), dice.randint(2, 4)
    width, pitch = dice.uniform(0.38, 0.48), dice.uniform(0.29, 0.33)
    carcass(parts, shaded(body, 0.8), (width, 0.5, pitch * rows + 0.04), 0)
    pulled_out = dice.randrange(2 * rows)
    for row in range(rows):
        z, y = 0.03 + pitch * row, -0.262 - 0.17 * (row == pulled_out)
        parts.box(body, (width - 0.04, 0.02, pitch - 0.025), (0, y, z))
        parts.box(BLACK, (0.11, 0.004, 0.06), (0, y - 0.011, z + 0.6 * pitch))
        parts.panel(WHITE, (0.09, 0.042), (0, y - 0.015, z + 0.6 * pitch + 0.03))
        parts.box(CHARCOAL, (0.15, 0.025, 0.028), (0, y - 0.02, z + 0.35 * pitch), soft=0.008)
        if row == pulled_out:
            parts.box(shaded(body, 0.5), (width - 0.07, 0.18, 0.55 * pitch), (0, y + 0.09, z + 0.01))
            for offset in centers(0.14, 5):
                folder, tab = dice.choice((_MANILA, _MANILA, WHITE)), (dice.within(0.1), y + 0.09 + offset, z)
                parts.box(folder, (width - 0.1, 0.008, 0.72 * pitch), (0, *tab[1:]))
                parts.box(finishes.plastic(dice), (0.07, 0.006, 0.82 * pitch), tab)
    parts.ledge(Use.SIDE, (width - 0.02, 0.48), (0, 0, pitch * rows + 0.04))


@category(AgainstWall(0.8), spread=0.1)
def bookcase(parts: Parts, dice: Dice) -> None:
    """For a home whose books are listed, where any of its own would be taken for targets."""
    _bookcase(parts, dice, book_share=0)


def full_bookcase(parts: Parts, dice: Dice) -> None:
    _bookcase(parts, dice, book_share=0.85)


def _bookcase(parts: Parts, dice: Dice, *, book_share: float) -> None:
    body = finishes.wood(dice) if dice.chance(0.8) else WHITE
    width, bay, rows = dice.uniform(0.65, 1.25), dice.uniform(0.32, 0.37), dice.choice((3, 4, 5, 5))
    height, columns = rows * bay + 0.028, 1 if width < 0.95 else 2
    frame(parts, body, (width, 0.3, height), 0.028, 0.05)
    parts.box(shaded(body, 0.7), (width, 0.29, 0.05), (0, 0.005, 0))
    parts.box(shaded(body, 0.22), (width - 0.02, 0.01, height - 0.02), (0, 0.143, 0.06))
    if columns > 1:
        parts.box(body, (0.024, 0.28, height - 0.04), (0, 0, 0.07))
    for row in range(rows):
        z = 0.05 + row * bay
        if row:
            parts.box(body, (width - 0.056, 0.29, 0.028), (0, -0.004, z))
        for x in centers(width - 0.03, columns):
            space, side, taken = width / columns - 0.07, dice.choice(SIDES), 0.0
            if dice.chance(book_share):
                taken = _books(
                    parts, dice, space * dice.uniform(0.4, 1), (x + side * space / 2, z + 0.028), -side
                )
            if space - taken > 0.12:
                parts.ledge(
                    Use.SHELF, (space - taken, 0.26), (x - side * taken / 2, -0.018, z + 0.028), bay - 0.035
                )
    parts.ledge(Use.SHELF, (width - 0.02, 0.28), (0, 0, 0.05 + height))


def _books(parts: Parts, dice: Dice, most: float, start: tuple[float, float], way: int) -> float:
    """A row from an x and z, to the left (-1) or right (1), in blocks of six. Returns its length."""
    count = int(most / _SIX_BOOKS)
    for block in range(count):
        x, height = start[0] + way * (block + 0.5) * _SIX_BOOKS, dice.uniform(0.19, 0.27)
        parts.box(_BINDING, (_SIX_BOOKS, 0.2, height), (x, -0.02, start[1]))
        spines = prints.spines(dice.randrange(6))
        parts.panel(spines, (_SIX_BOOKS, height), (x, -0.121, start[1] + height / 2))
    return count * _SIX_BOOKS


@category(AgainstWall(0.7), spread=0.1)
def shelving_unit(parts: Parts, dice: Dice) -> None:
    posts = dice.choice((STEEL, BLACK, WHITE, finishes.wood(dice)))
    boards = dice.choice((WHITE, finishes.wood(dice)))
    width, depth, bay = dice.uniform(0.7, 1.15), dice.uniform(0.34, 0.42), dice.uniform(0.36, 0.43)
    levels = [0.08 + row * bay for row in range(dice.randint(4, 5))]
    for x, y in CORNERS:
        parts.box(posts, (0.03, 0.03, levels[-1] + 0.04), (x * (width - 0.03) / 2, y * (depth - 0.03) / 2, 0))
    for z in levels:
        parts.box(boards, (width - 0.01, depth - 0.01, 0.035), (0, 0, z))
        parts.ledge(Use.SHELF, (width - 0.07, depth - 0.03), (0, 0, z + 0.035), bay - 0.04)


@category(AgainstWall(0.4), spread=0.08)
def folding_screen(parts: Parts, dice: Dice) -> None:
    wood, width, height = finishes.wood(dice), dice.uniform(0.36, 0.44), dice.uniform(1.65, 1.85)
    panel = Parts()
    frame(panel, wood, (width, 0.025, height - 0.08), 0.035, 0.08)
    paper = dice.choice((finishes.cloth(dice), tinted("#efe6cf", textures.tiles(8))))
    panel.box(paper, (width - 0.06, 0.008, height - 0.14), (0, 0, 0.11))
    for side in SIDES:
        panel.box(wood, (0.035, 0.025, 0.08), (side * (width - 0.035) / 2, 0, 0))
    for index, x in enumerate(centers(3 * width * math.cos(math.radians(30)), 3)):
        parts.attach(panel, (x, 0, 0), (0, 0, 30 * (-1) ** index))


@category(NearWall(), spread=0.08)
def coat_rack(parts: Parts, dice: Dice) -> None:
    wood = dice.choice((finishes.wood, finishes.metal))(dice)
    parts.lathe(wood, [(0, 0), (0.17, 0), (0.16, 0.03), (0.022, 0.06), (0.02, 1.72), (0, 1.75)])
    for z, count in [(dice.uniform(1.2, 1.35), 3), (1.58, 4)]:
        for x, y in around(count, 0.19):
            parts.tube(wood, 0.011, [(0, 0, z), (0.7 * x, 0.7 * y, z + 0.03), (x, y, z + 0.13)])
            parts.ball(wood, 0.02, (x, y, z + 0.13))


@category(On(Use.SHELF | Use.WORKTOP, on_floor=0.3), spread=0.25)
def wicker_basket(parts: Parts, dice: Dice) -> None:
    weave = tinted(dice.choice(("#d1ae74", "#c0904f", "#9a7449")), textures.wicker())
    height, oval = dice.uniform(0.08, 0.12), (1.25, 1, 1)
    parts.vessel(weave, [(0.075, 0), (0.1, height)], wall=0.008, stretch=oval)
    arch = [(x, 0, height + z) for x, z in [(-0.12, -0.01), (-0.12, 0.13), (0.12, 0.13), (0.12, -0.01)]]
    parts.bend(shaded(weave, 0.75), 0.008, *arch)


@category(Hung(0.95, 1.35), spread=0.15)
def wall_shelf(parts: Parts, dice: Dice) -> None:
    width, bracket = dice.uniform(0.55, 1.0), finishes.metal(dice)
    parts.box(finishes.wood(dice), (width, 0.23, 0.028), (0, -0.115, 0.14))
    for side in SIDES:
        x = side * (width / 2 - 0.1)
        parts.box(bracket, (0.025, 0.008, 0.14), (x, -0.004, 0))
        parts.tube(bracket, 0.008, [(x, -0.01, 0.015), (x, -0.17, 0.14)])
    parts.ledge(Use.SHELF, (width - 0.02, 0.22), (0, -0.117, 0.168))


@category(Hung(1.48, 1.55), spread=0.1)
def wall_cabinet(parts: Parts, dice: Dice) -> None:
    width, body, handle = dice.uniform(0.7, 1.1), finishes.joinery(dice), finishes.metal(dice)
    height = dice.uniform(0.55, 0.72)
    carcass(parts, shaded(body, 0.85), (width, 0.3, height), 0)
    doors(parts, body, handle, (width, height), (0, -0.15, 0), grip=0.22)


@category(On(Use.SHELF, 20, on_floor=0.6), spread=0.3)
def cardboard_box(parts: Parts, dice: Dice) -> None:
    card = tinted(dice.choice(("#c29a62", "#b1854f")))
    width, depth, height = dice.uniform(0.3, 0.48), dice.uniform(0.25, 0.35), dice.uniform(0.2, 0.34)
    parts.box(card, (width, depth, height))
    parts.box(tinted("#7d5630"), (width + 0.003, 0.05, 0.08), (0, 0, height - 0.078))
    for side in SIDES:
        at = (side * width / 5, side * (depth / 2 + 0.002), height / 2)
        parts.panel(prints.buttons(12, 1, ("#ffffff",)), (0.1, 0.06), at, (0, 0, 90 + side * 90))


@category(NearWall())
def laundry_basket(parts: Parts, dice: Dice) -> None:
    weave, height = (
        tinted(dice.choice(("#d1ae74", "#efece4", "#9a7449")), textures.wicker()),
        dice.uniform(0.35, 0.6),
    )
    parts.vessel(weave, [(0.16, 0), (0.21, height)], wall=0.012)
    parts.ring(shaded(weave, 0.65), 0.207, 0.028, (0, 0, height))
    for side in SIDES:
        parts.ring(shaded(weave, 0.65), 0.055, 0.016, (side * 0.21, 0, height + 0.01), RIGHTWARD)
    for x, y in CORNERS:
        at = (x * 0.065, y * 0.065, height - dice.uniform(0, 0.04))
        parts.ball(finishes.cloth(dice), (0.11, 0.09, 0.06), at, (dice.within(25), dice.within(25), 0))


def _dustbin(parts: Parts, dice: Dice, radius: float, height: float) -> None:
    zinc = dice.choice((STEEL, tinted("#8b9197", roughness=0.45), tinted("#3f5a48")))
    parts.lathe(zinc, [(0, 0), (0.82 * radius, 0), (radius, height)])
    for x, y in around(18, radius):
        parts.tube(
            shaded(zinc, 0.5),
            0.005,
            [(0.84 * x, 0.84 * y, 0.1 * height), (0.97 * x, 0.97 * y, 0.85 * height)],
        )
    lid = [(radius, 0), (1.07 * radius, 0), (1.07 * radius, 0.025), (0.7 * radius, 0.045), (0, 0.055)]
    parts.lathe(zinc, lid, (0, 0, height))
    parts.ring(shaded(zinc, 0.4), 1.05 * radius, 0.008, (0, 0, height))
    parts.bend(
        CHARCOAL,
        0.007,
        *[(x, 0, height + z) for x, z in [(-0.05, 0.05), (-0.05, 0.1), (0.05, 0.1), (0.05, 0.05)]],
    )
    for side in SIDES:
        ear(parts, CHARCOAL, 0.012, side * 0.95 * radius, side * 0.04, 0.7 * height, 0.85 * height)


def _recycling_bin(parts: Parts, dice: Dice, radius: float, height: float) -> None:
    color = dice.choice(("#2f6b3c", "#27549c", "#4d5055", "#6f747a"))
    body = tinted(color, roughness=0.6)
    parts.lathe(body, [(0, 0), (0.8 * radius, 0), (radius, height)], squareness=0.8)
    parts.box(BLACK, (2.05 * radius, 2.05 * radius, 0.012), (0, 0, height - 0.012))
    parts.box(shaded(body, 0.75), (2.15 * radius, 2.15 * radius, 0.04), (0, 0, height), soft=0.015)
    parts.panel(BLACK, (1.3 * radius, 0.6 * radius), (0, -0.3 * radius, height + 0.041), FACE_UP)
    sign, face = prints.recycling_sign(color), Parts()
    lean_deg = math.degrees(math.atan2(0.2 * radius, height))
    face.panel(
        sign, (1.1 * radius, 1.1 * radius), (0, -0.92 * radius - 0.002, 0.6 * height), (lean_deg, 0, 0)
    )
    for turn_deg in (0, 90, 270):
        parts.attach(face, (0, 0, 0), (0, 0, turn_deg))


def _pedal_bin(parts: Parts, dice: Dice, radius: float, height: float) -> None:
    body = dice.choice((STEEL, STEEL, WHITE))
    parts.cylinder(BLACK, radius + 0.004, 0.04)
    parts.cylinder(body, radius, height)
    parts.cylinder(BLACK, radius + 0.005, 0.03, (0, 0, height - 0.02))
    parts.lathe(body, [(radius, 0), (0.7 * radius, 0.02), (0, 0.03)], (0, 0, height + 0.01))
    parts.box(CHARCOAL, (0.11, 0.07, 0.014), (0, -radius - 0.02, 0.02))


@category(NearWall(40))
def trash_can(parts: Parts, dice: Dice) -> None:
    radius = dice.uniform(0.12, 0.17)
    dice.choice((_dustbin, _recycling_bin, _pedal_bin))(parts, dice, radius, radius * dice.uniform(3, 3.9))


@category(NearWall(60))
def suitcase(parts: Parts, dice: Dice) -> None:
    shell, height = finishes.plastic(dice), dice.uniform(0.48, 0.62)
    parts.box(shell, (0.4, 0.23, height), (0, 0, 0.045), soft=0.045)
    parts.box(BLACK, (0.404, 0.014, height - 0.04), (0, 0, 0.067))
    for x in centers(0.3, 4):
        parts.box(shaded(shell, 0.6), (0.016, 0.24, height - 0.12), (x, 0, 0.105))
    for x, y in CORNERS:
        parts.ball(BLACK, (0.016, 0.028, 0.028), (x * 0.15, y * 0.07, 0.028))
    for side in SIDES:
        parts.cylinder(STEEL, 0.008, 0.3, (side * 0.08, 0.06, height))
    parts.box(BLACK, (0.19, 0.028, 0.028), (0, 0.06, height + 0.29), soft=0.01)
