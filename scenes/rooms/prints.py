"""Pictures for flat faces: paintings, screens, dials, covers and labels."""

import itertools
import math
import random
from collections.abc import Sequence
from functools import cache

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from scenes.geometry.shapes import Material
from scenes.rooms.dice import Dice
from scenes.rooms.finishes import BRIGHT_COLORS, DEEP_COLORS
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

    def blur(self, radius: float) -> None:
        self._image.paste(self._image.filter(ImageFilter.GaussianBlur(radius * _SIZE_PX / 100)))

    def brush(self, dice: Dice) -> None:
        """Paints the picture over in short strokes."""
        hand, sketch = random.Random(dice.random()), self._image.tobytes()
        for _ in range(900):
            x, y = hand.randrange(_SIZE_PX), hand.randrange(_SIZE_PX)
            at, lift = 3 * (y * _SIZE_PX + x), hand.randint(-28, 28)
            color = tuple(min(max(channel + lift, 0), 255) for channel in sketch[at : at + 3])
            slant = hand.uniform(-4, 4)
            self._draw.line((x - 7, y - slant, x + 7, y + slant), color, 4)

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


def _abstract(dice: Dice) -> _Canvas:
    canvas = _Canvas(dice.choice((_PAPER, *DEEP_COLORS)))
    for color in dice.sample(BRIGHT_COLORS, 6):
        x, y, size = dice.uniform(15, 85), dice.uniform(15, 85), dice.uniform(12, 26)
        if dice.chance(0.5):
            canvas.disc(color, x, y, size)
        else:
            canvas.polygon(color, x - size, y + size, x + size, y + size, x + dice.within(size), y - size)
    return canvas


def artwork(dice: Dice) -> Material:
    sky = dice.choice(("#f2b880", "#9cc6e6", "#e79a8a", "#4d5c94"))
    canvas = _scenery(dice, sky) if dice.chance(0.6) else _abstract(dice)
    canvas.brush(dice)
    return canvas.material()


@cache
def spines(number: int) -> Material:
    """Six books on a shelf. There are few such pictures, so that all homes share them."""
    canvas, dice = _Canvas(_INK), Dice(f"spines {number}".encode())
    edges = [0, *(100 * index / 6 + dice.within(4) for index in range(1, 6)), 100]
    colors = dice.sample((*DEEP_COLORS, *BRIGHT_COLORS, _PAPER), 6)
    for color, (left, right) in zip(colors, itertools.pairwise(edges), strict=True):
        width, ink = right - left, _INK if color == _PAPER else dice.choice(("#e3c56b", _PAPER))
        canvas.rectangle(color, left + 0.7, dice.uniform(0, 9), width - 1.4, 100)
        for y in (dice.uniform(12, 18), dice.uniform(84, 92)):
            canvas.rectangle(ink, left + 1, y, width - 2, 1.2)
        for y in range(28, dice.randint(50, 74), 5):
            canvas.rectangle(ink, left + 0.35 * width, y, 0.3 * width, dice.uniform(1.5, 3.5))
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
    for mark in range(60):
        canvas.line(_INK, 0.8, *_towards(mark / 5, 40 if mark % 5 == 0 else 44), *_towards(mark / 5, 48))
    for hour in range(0, 12, 2):
        canvas.text(_INK, str(10 * hour), *_towards(hour, 31), 12)
    canvas.line("#c8372d", 3, *_towards(6, 10), *_towards(0, 44))
    canvas.text(_INK, "kg", 50, 66, 12)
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


def reflection(dice: Dice) -> Material:
    """A pale room, out of focus."""
    canvas, corner, door = _Canvas("#d5dde0"), dice.uniform(55, 75), dice.uniform(8, 25)
    canvas.rectangle("#b4bfc4", corner, 0, 100, 100)
    canvas.polygon("#f1f4f4", 0, 0, 100, 0, 100, 8, corner, 20, 0, 13)
    canvas.polygon("#a39a8c", 0, 86, corner, 76, 100, 90, 100, 100, 0, 100)
    canvas.polygon("#f7f8f6", door, 28, door + 24, 30, door + 24, 81, door, 84)
    canvas.polygon("#7f888c", door + 3, 31, door + 21, 33, door + 21, 81, door + 3, 84)
    canvas.line("#eef5f8", 3, 105, 25, 45, 105)
    canvas.blur(1.2)
    return canvas.material()


def medallion(dice: Dice) -> Material:
    field, border, accent = dice.sample(("#8c2f35", "#2f4a73", "#b98a45", "#3f6b62", "#7b7d86", "#a85f48"), 3)
    cream = "#cdbf9f"
    canvas = _Canvas(border)
    for inset, color in [(3, accent), (4, border), (11, cream), (12, field)]:
        canvas.rectangle(color, inset, inset, 100 - 2 * inset, 100 - 2 * inset)
    for along in range(8, 93, 4):
        for x, y in [(along, 7.5), (along, 92.5), (7.5, along), (92.5, along)]:
            canvas.diamond(cream if along % 8 else accent, x, y, 1.8)
    step = dice.choice((6, 11))
    for x, y in itertools.product(range(17, 84, step), repeat=2):
        canvas.diamond(cream if (x + y - 34) // step % 2 else accent, x, y, 0.42 * step)
        canvas.diamond(border, x, y, 0.22 * step)
    if dice.chance(0.6):
        motif = dice.choice((canvas.diamond, canvas.disc))
        for reach, color in [(19, cream), (18, border), (12, accent), (7, cream), (5, field)]:
            motif(color, 50, 50, reach)
    canvas.blur(0.3)
    return canvas.material()


def book_cover(dice: Dice, color: str) -> Material:
    canvas, ink = _Canvas(color), dice.choice(("#e8cf8a", _PAPER))
    if dice.chance(0.5):
        canvas.line(ink, 1, 9, 6, 93, 6, 93, 94, 9, 94, 9, 6)
    title = dice.choice(
        ("Collected Poems", "World History", "Short Stories", "English Grammar", "Fairy Tales")
    )
    for row, word in enumerate(title.upper().split()):
        canvas.text(ink, word, 51, 24 + 15 * row, 14)
    canvas.diamond(ink, 51, 60, 5)
    canvas.text(ink, f"Volume {dice.randint(1, 9)}", 51, 82, 8)
    return canvas.material()


def page(dice: Dice) -> Material:
    canvas = _Canvas(_PAPER)
    for top in range(10, 91, 5):
        canvas.rectangle("#55555a", 12, top, 76 if dice.chance(0.8) else dice.uniform(25, 60), 1.3)
    if dice.chance(0.4):
        canvas.rectangle(dice.choice(DEEP_COLORS), 12, dice.choice((10, 55)), 76, 33)
    return canvas.material()


def lock_screen(dice: Dice) -> Material:
    canvas = _Canvas(dice.choice(("#16223f", "#101114", "#1d3b4a")))
    for color in dice.sample(BRIGHT_COLORS, 2):
        canvas.disc(color, dice.uniform(0, 100), dice.uniform(60, 100), 30)
    canvas.blur(14)
    canvas.text(_PAPER, f"{dice.randint(1, 12)}:{dice.randint(10, 59)}", 50, 22, 26)
    canvas.rectangle("#000000", 32, 0, 36, 4)
    for left in range(10, 80, 22):
        canvas.rectangle(dice.choice(BRIGHT_COLORS), left, 86, 14, 7)
    return canvas.material()


def recycling_sign(background: str) -> Material:
    """Three arrows that chase each other."""
    canvas = _Canvas(background)
    for hour in (0, 4, 8):
        turn = (*_towards(hour - 0.9, 27), *_towards(hour, 40), *_towards(hour + 0.9, 27))
        canvas.line(_PAPER, 11, *turn)
        canvas.polygon(
            _PAPER, *_towards(hour + 0.7, 13), *_towards(hour + 1.1, 42), *_towards(hour + 2.3, 22)
        )
    return canvas.material()


def china(dice: Dice) -> Material:
    canvas, color = _Canvas("#fbfbf8"), dice.choice(("#2f4f96", "#2f4f96", "#3f7a55", "#a8402f", "#b98a45"))
    for radius, shade in [(47, color), (45.5, "#fbfbf8"), (35, color), (34, "#dcdcd8"), (30, "#f4f4f0")]:
        canvas.disc(shade, 50, 50, radius)
    for mark in range(count := dice.choice((12, 20))):
        canvas.diamond(color, *_towards(12 * mark / count, 40), 3)
    for petal in range(dice.choice((0, 6))):
        canvas.disc(color, *_towards(2 * petal, 8), 3.5)
    return canvas.material()
