"""Where the furniture libraries' models belong."""

from scenes.rooms.category import AgainstWall, Hung, InOpen, NearWall, On, Spot
from scenes.rooms.model import Use

# What the level tops of a category's models are for.
TOPS = {
    "cabinet": Use.SIDE,
    "coffee_table": Use.TABLE,
    "desk": Use.DESK,
    "dining_table": Use.DINING,
    "dresser": Use.SIDE,
    "filing_cabinet": Use.SIDE,
    "nightstand": Use.SIDE,
    "tv_stand": Use.MEDIA,
    "washing_machine": Use.BASIN,
}

_MEALS = Use.DINING | Use.WORKTOP
_TO_HAND = Use.TABLE | Use.SIDE | Use.DESK | Use.BED | Use.SHELF
_ON_SHOW = Use.SIDE | Use.SHELF | Use.MEDIA | Use.DESK

# Categories that have no parametric design: the kinds of room that they suit, their spot, and their names.
_ADDED: list[tuple[str, Spot, str]] = [
    ("kitchen", On(Use.WORKTOP, 30, at_back=True), "toaster_oven rice_cooker kitchen_scale knife_block"),
    (
        "kitchen",
        On(_MEALS),
        "spatula utensil_holder paper_towel_roll spice_rack milk_carton butter salad cake",
    ),
    ("kitchen", On(_MEALS), "roast_chicken hot_dog salt_shaker"),
    ("kitchen living_room office", On(_MEALS | Use.TABLE | Use.DESK), "cupcake paper_cup fruit_bowl"),
    ("kitchen", NearWall(40), "high_chair"),
    ("kitchen bathroom", NearWall(40), "broom dustpan step_ladder"),
    ("kitchen office", NearWall(60), "fire_extinguisher"),
    ("living_room", AgainstWall(), "piano fireplace wood_stove pinball_machine"),
    ("living_room", NearWall(60), "christmas_tree firewood stroller tricycle"),
    ("living_room bedroom", NearWall(40), "beanbag rocking_horse dollhouse exercise_bike"),
    ("living_room bedroom", InOpen(), "cat dog skateboard soccer_ball"),
    ("living_room bedroom", NearWall(), "sneakers boots high_heels"),
    ("living_room bedroom", On(_TO_HAND), "game_controller hat baseball_cap sunglasses toy_car gift_box"),
    ("living_room bedroom", On(_TO_HAND), "tennis_racket table_tennis_paddle helmet"),
    ("living_room bedroom", On(_ON_SHOW, 30), "stereo deer_figurine lantern doll electronic_keyboard"),
    ("living_room bedroom office", On(_TO_HAND), "camera tablet puzzle_cube flashlight wristwatch"),
    ("living_room office", On(_ON_SHOW, 40), "telephone bonsai_tree"),
    ("living_room office", Hung(1.3, 1.6), "dartboard"),
    ("living_room bedroom office", Hung(1.85, 2.0), "air_conditioner"),
    ("bedroom", AgainstWall(), "dressing_table"),
    ("bedroom bathroom", NearWall(), "slippers"),
    ("bedroom bathroom", On(Use.BASIN | Use.SIDE | Use.BED), "hairbrush folded_clothes"),
    ("bathroom", AgainstWall(), "bidet"),
    ("bathroom", NearWall(20), "drying_rack"),
    ("bathroom", On(Use.BASIN | Use.SHELF), "baby_bottle"),
    ("office", AgainstWall(), "water_cooler safe"),
    ("office", NearWall(60), "briefcase wooden_crate traffic_cone"),
    ("office", On(Use.DESK | Use.SIDE), "stapler highlighter tape_roll tape_measure letter_tray projector"),
    ("office", On(Use.DESK | Use.SIDE), "power_drill hammer screwdriver"),
    ("office", Hung(1.7, 2.0), "exit_sign"),
]
ADDED = {name: (kinds.split(), spot) for kinds, spot, names in _ADDED for name in names.split()}
