"""Materials: the fixed ones, and families to draw from."""

from dataclasses import replace

from PIL import ImageColor

from scenes.geometry.shapes import Material
from scenes.rooms import textures
from scenes.rooms.dice import Dice

BRIGHT_COLORS = ("#c8372d", "#e0802b", "#e6bd35", "#3f9150", "#23929b", "#2c62b3", "#74489e", "#d6648c")
DEEP_COLORS = ("#6d1f24", "#1f3559", "#24492f", "#4a2f1d", "#2a2a2e", "#a8402f", "#1f5a63")
_MUTED_COLORS = ("#5d7692", "#6d8764", "#a85f48", "#c29b4a", "#7c7f86", "#3f5069", "#8c4a55", "#4b8583")
_PALE_COLORS = ("#ece7dc", "#dfe6ea", "#d5e0d0", "#ecdcc4", "#e8d6d2", "#c9d8e4", "#e4e2de", "#efe7c6")
_WOOD_COLORS = ("#d9b382", "#c2925c", "#a56f42", "#83532f", "#63402a", "#b5a188", "#9a5536")


def tinted(color: str, texture: bytes | None = None, *, roughness: float = 0.8) -> Material:
    """`color` is sRGB, as in CSS."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in ImageColor.getrgb(color))
    return Material((red, green, blue), texture, roughness)


def shaded(material: Material, brightness: float) -> Material:
    """Nothing casts a shadow, so recesses are painted darker."""
    red, green, blue = (channel * brightness for channel in material.color)
    return replace(material, color=(red, green, blue))


def glowing(material: Material) -> Material:
    return replace(material, emission=shaded(material, 0.4).color)


BLACK = tinted("#232326", roughness=0.5)
CHARCOAL = tinted("#494b50", roughness=0.6)
WHITE = tinted("#f6f5f1")
PORCELAIN = tinted("#fbfbfb", roughness=0.35)
STEEL = tinted("#b4b9bf", roughness=0.35)
BRASS = tinted("#c9a24c", roughness=0.35)
GLASS = tinted("#b9d9e3", roughness=0.25)
DARK_GLASS = tinted("#1d2630", roughness=0.25)
RED = tinted("#c92a22", roughness=0.45)
LEAF = tinted("#3d8338", roughness=0.6)
BARK = tinted("#46311f")


def wood(dice: Dice) -> Material:
    return tinted(dice.choice(_WOOD_COLORS), textures.wood(), roughness=0.65)


def joinery(dice: Dice) -> Material:
    return wood(dice) if dice.chance(0.65) else tinted(dice.choice(("#f1efe9", "#f1efe9", *_MUTED_COLORS)))


def upholstery(dice: Dice) -> Material:
    return tinted(dice.choice((*_MUTED_COLORS, "#c4b69c", "#7a5238")), textures.weave(), roughness=1)


def cloth(dice: Dice) -> Material:
    pattern = dice.choice((textures.weave(), textures.stripes(16, 0.25), textures.checks(8)))
    return tinted(dice.choice(BRIGHT_COLORS + _MUTED_COLORS), pattern, roughness=1)


def plastic(dice: Dice) -> Material:
    return tinted(dice.choice(BRIGHT_COLORS), roughness=0.45)


def ceramic(dice: Dice) -> Material:
    return tinted(dice.choice(("#f7f5ef",) * 5 + BRIGHT_COLORS + _MUTED_COLORS), roughness=0.35)


def metal(dice: Dice) -> Material:
    return dice.choice((STEEL, STEEL, BLACK, BRASS))


def enamel(dice: Dice) -> Material:
    return dice.choice((PORCELAIN, STEEL, STEEL, tinted("#eadfc3", roughness=0.4)))


def casing(dice: Dice) -> Material:
    return dice.choice((STEEL, STEEL, CHARCOAL, PORCELAIN, plastic(dice)))


def stone(dice: Dice) -> Material:
    return tinted(dice.choice(("#eeebe4", "#55565b", "#c9bca6", "#8d9096")), textures.stone(), roughness=0.5)


def granite(dice: Dice) -> Material:
    color = dice.choice(("#f4f1ea", "#4a4b50", "#c9b393", "#8d9096"))
    return tinted(color, dice.choice((textures.granite(), textures.stone())), roughness=0.4)


def paint(dice: Dice) -> Material:
    return tinted(dice.choice(_PALE_COLORS), textures.plaster(), roughness=1)


def wallpaper(dice: Dice) -> Material:
    pattern = dice.choice((textures.stripes(8, 0.07), textures.bricks(), textures.plaster()))
    return tinted(dice.choice((*_PALE_COLORS, "#a9bccb", "#b1c1a5", "#d3ab94")), pattern, roughness=1)


def wall_tiles(dice: Dice) -> Material:
    pattern = dice.choice((textures.tiles(4), textures.tiles(8), textures.bricks()))
    return tinted(dice.choice(("#9fc3cf", "#adc9b0", "#d6c3a5", "#b4b9c2", "#d9b8b0")), pattern)


def splashback(dice: Dice) -> Material:
    pattern = dice.choice((textures.tiles(8), textures.bricks()))
    return tinted(dice.choice(("#f6f5f1", "#f6f5f1", "#bcd6dc", "#e6d9bd")), pattern, roughness=0.4)


def floorboards(dice: Dice) -> Material:
    # Paler or greyer than any furniture, which has no shadow to set it off from the floor.
    color = dice.choice(("#e3d0b0", "#c4bcb0", "#cfb8a3", "#93897f", "#ebd7a8"))
    return tinted(color, textures.planks())


def floor_tiles(dice: Dice) -> Material:
    color = dice.choice(("#bdb5a6", "#8e949a", "#b58466", "#6f7780", "#a3b0a8"))
    return tinted(color, textures.tiles(dice.choice((2, 4))))


def carpet(dice: Dice) -> Material:
    return tinted(dice.choice(("#a79c8a", "#7f8791", "#8b937f", "#9b8582")), textures.weave(), roughness=1)
