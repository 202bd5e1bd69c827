"""What can be on a road. Each name is the one that a question uses."""

from typing import Literal, TypeAlias, get_args

from scenes.camera import Vector

Color: TypeAlias = Literal["white", "black", "grey", "red", "blue", "orange", "yellow", "green"]
COLORS: tuple[Color, ...] = get_args(Color)

Kind: TypeAlias = Literal[
    "hatchback",
    "sedan",
    "sports car",
    "SUV",
    "pickup",
    "truck",
    "bus",
    "police car",
    "ambulance",
    "motorcycle",
    "bike",
    "pedestrian",
    "traffic cone",
    "traffic barrier",
    "warning sign",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
WITHOUT_HEADING: tuple[Kind, ...] = ("traffic cone", "traffic barrier", "warning sign")
VEHICLES: tuple[Kind, ...] = KINDS[: KINDS.index("bike")]

# Length, width and height. Those that MetaVQA's closed loop has are its stock models'.
SIZES_M: dict[Kind, Vector] = {
    "hatchback": (4.3, 1.7, 1.7),
    "sedan": (4.6, 1.85, 1.37),
    "sports car": (4.4, 1.9, 1.15),
    "SUV": (4.8, 1.95, 1.85),
    "pickup": (4.87, 2.046, 1.85),
    "truck": (5.74, 2.3, 2.8),
    "bus": (10.5, 2.5, 3.1),
    "police car": (4.8, 1.9, 1.58),
    "ambulance": (5.6, 2.15, 2.6),
    "motorcycle": (2.1, 0.7, 1.6),
    "bike": (1.75, 0.4, 1.75),
    "pedestrian": (0.7, 0.7, 1.75),
    "traffic cone": (0.4, 0.4, 0.75),
    "traffic barrier": (0.3, 2.0, 1.05),
    "warning sign": (0.5, 0.9, 1.6),
}
EGO_SIZE_M: Vector = (4.515, 1.852, 1.19)

# The kinds that come in only some colours.
LIVERIES: dict[Kind, tuple[Color, ...]] = {
    "police car": ("white", "black", "blue"),
    "ambulance": ("white", "yellow"),
    "traffic cone": ("orange",),
    "traffic barrier": ("white", "orange", "yellow"),
    "warning sign": ("yellow", "orange"),
}
