"""Pictures for flat faces: paintings, screens, dials, covers and labels."""

import itertools
import math
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from scenes.geometry import Material
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BRIGHT_COLORS
from scenes.rooms.textures import encode

_SIZE_PX = 192
_INK = "#222226"
_PAPER = "#f7f4ec"


class _Canvas:
    """Coordinates are percentages, from the top left corner."""

    def __init__(self, background: str) -> None:
        self._image = Image.new("RGB", (_SIZE_PX, _SIZE_PX), background)
        self._draw = ImageDraw.Draw(self._image)

    @staticmethod
    def _px(percentages: Sequence[float]) -> list[float]:
        return [value * _SIZE_PX / 100 for value in percentages]

    def rectangle(self, color: str, left: float, top: float, width: float, height: float) -> None:
        self._draw.rectangle(self._px((left, top, left + width, top + height)), color)

    def disc(self, color: str, x: float, y: float, radius: float) -> None:
        self._draw.ellipse(self._px((x - radius, y - radius, x + radius, y + radius)), color)

    def polygon(self, color: str, *coordinates: float) -> None:
        self._draw.polygon(self._px(coordinates), color)

    def diamond(self, color: str, x: float, y: float, reach: float) -> None:
        self.polygon(color, x - reach, y, x, y - reach, x + reach, y, x, y + reach)

    def line(self, color: str, width: float, *coordinates: float) -> None:
        self._draw.line(self._px(coordinates), color, round(width * _SIZE_PX / 100))

    def text(self, color: str, words: str, x: float, y: float, height: float) -> None:
        x_px, y_px, height_px = self._px((x, y, height))
        self._draw.text((x_px, y_px), words, color, ImageFont.load_default(height_px), anchor="mm")

    def material(self) -> Material:
        return Material(texture=encode(self._image), roughness=0.7)


def _scenery(dice: Dice, sky: str) -> _Canvas:
    canvas = _Canvas(sky)
    canvas.disc("#fff6cf", dice.uniform(15, 85), dice.uniform(15, 30), dice.uniform(5, 10))
    for horizon, color in [(48, "#7d8fb0"), (66, "#5d8f62"), (82, dice.choice(("#86ad4e", "#c9ad55")))]:
        ridge = [
            value for x in range(0, 101, 20) for value in (x, horizon + dice.within(60 - horizon / 1.5) / 2)
        ]
        canvas.polygon(color, *ridge, 100, 100, 0, 100)
    for _ in range(dice.randint(1, 4)):
        x, y = dice.uniform(8, 92), dice.uniform(78, 92)
        canvas.rectangle("#4a3320", x - 1, y, 2, 5)
        canvas.polygon("#24522f", x - 6, y, x + 6, y, x, y - 24)
    return canvas


def view(dice: Dice) -> Material:
    return _scenery(dice, "#b9e0ff").material()


def artwork(dice: Dice) -> Material:
    if dice.chance(0.6):
        return _scenery(dice, dice.choice(("#f2b880", "#9cc6e6", "#e79a8a", "#4d5c94"))).material()
    canvas = _Canvas(_PAPER)
    for color in dice.sample(BRIGHT_COLORS, 6):
        x, y, size = dice.uniform(15, 85), dice.uniform(15, 85), dice.uniform(12, 26)
        if dice.chance(0.5):
            canvas.disc(color, x, y, size)
        else:
            canvas.polygon(color, x - size, y + size, x + size, y + size, x + dice.within(size), y - size)
    return canvas.material()


def portrait(dice: Dice) -> Material:
    canvas = _Canvas(dice.choice(("#a9cbe4", "#d8ceb6", "#b5d2ac")))
    for x in dice.choice(((50,), (30, 70))):
        canvas.disc(dice.choice(BRIGHT_COLORS), x, 92, 29)
        canvas.disc(dice.choice(("#3a2618", "#a4702e", _INK)), x, 42, 18)
        canvas.disc(dice.choice(("#efc3a0", "#c48c60", "#8a5a3a")), x, 49, 15)
        canvas.disc(_INK, x - 6, 46, 1.6)
        canvas.disc(_INK, x + 6, 46, 1.6)
        canvas.line("#8c2f2f", 1.5, x - 6, 55, x, 58, x + 6, 55)
    return canvas.material()


def desktop(dice: Dice) -> Material:
    canvas = _Canvas(dice.choice(("#2a6fc4", "#1d8a96", "#58459c")))
    left, top = dice.uniform(18, 38), dice.uniform(8, 25)
    canvas.rectangle(_PAPER, left, top, 55, 58)
    canvas.rectangle("#9aa7b8", left, top, 55, 7)
    for row in range(5):
        canvas.rectangle("#6b7280", left + 5, top + 14 + row * 8, dice.uniform(20, 45), 2)
        canvas.rectangle(dice.choice(BRIGHT_COLORS), 4, 6 + row * 15, 6, 9)
    canvas.rectangle(_INK, 0, 92, 100, 8)
    return canvas.material()


def buttons(columns: int, rows: int, colors: Sequence[str], *, space_bar: bool = False) -> Material:
    canvas = _Canvas(_INK)
    width, height = 100 / columns, 100 / rows
    for index in range(columns * rows):
        row, column = divmod(index, columns)
        left, top = (column + 0.14) * width, (row + 0.14) * height
        canvas.rectangle(colors[index % len(colors)], left, top, 0.68 * width, 0.68 * height)
    if space_bar:
        canvas.rectangle(colors[0], 25, 100 - 0.86 * height, 42, 0.68 * height)
    return canvas.material()


def _towards(hour: float, reach: float) -> tuple[float, float]:
    return 50 + reach * math.sin(hour * math.pi / 6), 50 - reach * math.cos(hour * math.pi / 6)


def burners() -> Material:
    canvas = _Canvas("#c3c6ca")
    for x, y, radius in [(26, 27, 17), (74, 27, 21), (26, 73, 21), (74, 73, 17)]:
        for turn in range(7):
            canvas.disc("#6d7076" if turn % 2 else _INK, x, y, radius * (1 - turn / 8))
    return canvas.material()


def gauge() -> Material:
    canvas = _Canvas(_PAPER)
    for mark in range(-8, 9):
        canvas.line(_INK, 2, *_towards(mark / 2, 34), *_towards(mark / 2, 46))
    canvas.line("#c8372d", 4, 50, 50, *_towards(0, 42))
    canvas.text(_INK, "kg", 50, 72, 28)
    return canvas.material()


def readout(digits: str) -> Material:
    canvas = _Canvas("#b7c7a5")
    canvas.text(_INK, digits, 52, 50, 40)
    return canvas.material()


def dial(dice: Dice) -> Material:
    canvas = _Canvas(_PAPER)
    for hour in range(1, 13):
        canvas.text(_INK, str(hour), *_towards(hour, 39), 14)
    canvas.line(_INK, 4.5, 50, 50, *_towards(dice.uniform(0, 12), 21))
    canvas.line(_INK, 3, 50, 50, *_towards(dice.uniform(0, 12), 33))
    return canvas.material()


def label(dice: Dice, words: str) -> Material:
    background, emblem = dice.sample(BRIGHT_COLORS, 2)
    canvas = _Canvas(background)
    canvas.rectangle(_PAPER, 6, 12, 88, 26)
    canvas.text(_INK, words, 50, 25, min(22, 135 / len(words)))
    canvas.disc(_PAPER, 50, 68, 21)
    canvas.disc(emblem, 50, 68, 16)
    return canvas.material()


def newsprint(dice: Dice) -> Material:
    canvas = _Canvas("#e6e3d9")
    canvas.text(_INK, "DAILY NEWS", 50, 11, 15)
    for left in (5, 36, 67):
        for top in range(24, 95, 4):
            canvas.rectangle("#66666a", left, top, dice.uniform(23, 28), 1.2)
    canvas.rectangle("#55708a", dice.choice((5, 36)), dice.choice((24, 44)), 58, 30)
    return canvas.material()


def month(dice: Dice) -> Material:
    canvas = _Canvas(_PAPER)
    canvas.rectangle(dice.choice(BRIGHT_COLORS), 0, 0, 100, 26)
    canvas.text(_PAPER, dice.choice(("MARCH", "MAY", "JULY", "AUGUST")), 50, 14, 19)
    first = dice.randrange(4)
    for day in range(31):
        week, weekday = divmod(first + day, 7)
        canvas.text(
            "#c8372d" if weekday == 6 else _INK, str(day + 1), 9 + weekday * 13.6, 36 + week * 13.5, 9
        )
    return canvas.material()


def scribbles(dice: Dice) -> Material:
    canvas = _Canvas("#ffffff")
    canvas.text("#2c62b3", dice.choice(("To do", "Plan", "Ideas")), 22, 14, 12)
    for top in range(30, 85, 12):
        stroke = [value for x in range(8, dice.randint(28, 44), 2) for value in (x, top + dice.within(2.5))]
        canvas.line(_INK, 0.8, *stroke)
    canvas.line(_INK, 1, 55, 25, 55, 80, 93, 80)
    canvas.line("#c8372d", 1.4, *[value for x in range(57, 94, 9) for value in (x, dice.uniform(28, 75))])
    return canvas.material()


def reflection() -> Material:
    canvas = _Canvas("#b7cfda")
    for left, width in [(35, 16), (58, 5), (105, 9)]:
        canvas.polygon("#e6f2f7", left, 0, left + width, 0, left + width - 60, 100, left - 60, 100)
    return canvas.material()


def medallion(dice: Dice) -> Material:
    field, border = dice.sample(("#8c2f35", "#2f4a73", "#b98a45", "#3f6b62", "#7b7d86", "#a85f48"), 2)
    cream = "#e5d9bf"
    canvas = _Canvas(border)
    for inset, color in [(4, cream), (6, border), (12, cream), (14, field)]:
        canvas.rectangle(color, inset, inset, 100 - 2 * inset, 100 - 2 * inset)
    for along in range(9, 92, 6):
        for x, y in [(along, 9), (along, 91), (9, along), (91, along)]:
            canvas.disc(cream, x, y, 1.3)
    motif = dice.choice(("diamond", "rosette", "lattice"))
    if motif == "lattice":
        for x, y in itertools.product(range(26, 75, 16), repeat=2):
            canvas.diamond(cream, x, y, 7)
            canvas.diamond(border, x, y, 4)
        return canvas.material()
    for reach, color in [(30, cream), (26, border), (15, cream), (9, field)]:
        (canvas.diamond if motif == "diamond" else canvas.disc)(color, 50, 50, reach)
    return canvas.material()
