"""The stage, which is only floor, walls, skirting and ceiling, and its lights."""

from scenes.camera import Vector
from scenes.geometry import Surface
from scenes.lighting import Lighting, PointLight, Sun
from scenes.rooms import finishes, shapes
from scenes.rooms.block import Block
from scenes.rooms.dice import Dice
from scenes.rooms.kinds import Kind
from scenes.rooms.layout import SKIRTING_DEPTH_M, Layout
from scenes.rooms.model import FACE_UP, FORWARD, Parts


def build_stage(layout: Layout, kind: Kind, dice: Dice) -> list[Surface]:
    """Each face is drawn from inside only, so a camera that strays through a wall still sees the room."""
    parts, space = Parts(), layout.space
    width_m, depth_m, height_m = space.size_m
    x_m, y_m, _ = space.base_m
    level = shapes.face(width_m, depth_m)
    parts.add(dice.choice(kind.floors)(dice), level, space.base_m, FACE_UP)
    parts.add(finishes.WHITE, level, (x_m, y_m, height_m), FORWARD)
    main, accent = (dice.choice(kind.walls)(dice) for _ in range(2))
    skirting = dice.choice((finishes.WHITE, finishes.wood(dice)))
    for wall, finish in zip(layout.walls, dice.shuffled([main, main, main, accent]), strict=True):
        length_m, turn = wall.size_m[0], (0, 0, wall.yaw_deg)
        parts.add(finish, shapes.face(length_m, height_m), (*wall.base_m[:2], height_m / 2), turn)
        parts.box(skirting, (length_m, 2 * SKIRTING_DEPTH_M, 0.09), wall.base_m, turn)
    return parts.surfaces()


def light(space: Block, dice: Dice) -> Lighting:
    """With no shadows, suns shine through the walls and give every direction its own brightness."""
    warmth, strength = dice.uniform(0, 0.12), dice.uniform(0.88, 1.12)

    def color(brightness: float) -> Vector:
        return (
            strength * brightness,
            strength * brightness * (1 - warmth),
            strength * brightness * (1 - 2 * warmth),
        )

    east, north = dice.choice((-1, 1)), dice.choice((-1, 1))
    x_m, y_m, _ = space.base_m
    return Lighting(
        points=(PointLight((x_m + dice.within(0.6), y_m + dice.within(0.6), space.top_m - 0.9), color(1.1)),),
        suns=(
            Sun((0.62 * east, 0.3 * north, -0.72), color(1.9)),
            Sun((-0.42 * east, -0.85 * north, 0.32), color(1.35)),
        ),
    )
