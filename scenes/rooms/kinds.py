"""What each kind of room holds, and which rooms make a home."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from scenes.geometry.shapes import Material
from scenes.rooms import finishes, groups
from scenes.rooms.catalogue import CATALOGUE
from scenes.rooms.category import Category
from scenes.rooms.dice import Dice
from scenes.rooms.groups import Group, one

Finish: TypeAlias = Callable[[Dice], Material]
Span: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class RoomKind:
    name: str
    length_m: Span
    width_m: Span
    floors: tuple[Finish, ...]
    walls: tuple[Finish, ...]
    core: tuple[Group, ...]  # always placed
    essentials: tuple[Category, ...]  # a room without them is laid out again
    comforts: tuple[Group, ...]  # placed in order, while the room has targets to spare
    extras: tuple[Category, ...]  # drawn like cards until the home is full


def _categories(names: str) -> tuple[Category, ...]:
    return tuple(CATALOGUE[name] for name in names.split())


_DRY_FLOORS = (finishes.floorboards, finishes.floorboards, finishes.carpet)
_DRY_WALLS = (finishes.paint, finishes.paint, finishes.wallpaper)

KITCHEN = RoomKind(
    name="kitchen",
    length_m=(3.8, 4.8),
    width_m=(3.0, 3.9),
    floors=(finishes.floor_tiles, finishes.floorboards),
    walls=(finishes.paint, finishes.paint, finishes.wall_tiles),
    core=(groups.fitted_kitchen,),
    essentials=_categories("fridge stove kitchen_sink kitchen_counter"),
    comforts=(
        one("window"),
        groups.dining_set,
        groups.second_counter,
        one("microwave"),
        one("trash_can"),
        groups.place_settings,
        one("wall_shelf"),
    ),
    extras=_categories("""
        toaster kettle coffee_machine blender cooking_pot cooking_pot frying_pan cutting_board teapot mug mug
        plate plate bowl bowl wine_glass fork spoon knife apple apple apple banana pineapple bread wine_bottle
        wine_bottle water_bottle cereal_box soap_dispenser spray_bottle vase stool cabinet wall_shelf
        house_plant wall_clock calendar painting power_outlet cardboard_box bucket
    """),
)
LIVING_ROOM = RoomKind(
    name="living_room",
    length_m=(4.2, 5.4),
    width_m=(3.5, 4.3),
    floors=_DRY_FLOORS,
    walls=_DRY_WALLS,
    core=(groups.lounge, one("window")),
    essentials=_categories("sofa coffee_table television"),
    comforts=(
        one("bookcase"),
        groups.sofa_comforts,
        groups.armchairs,
        one("remote_control"),
        one("cabinet"),
        groups.heating,
        one("rug"),
    ),
    extras=_categories("""
        side_table ottoman floor_lamp table_lamp house_plant house_plant cactus vase vase candle candle
        photo_frame photo_frame trophy speaker speaker book book book newspaper laptop cell_phone mug mug bowl
        wine_glass wine_bottle teapot tissue_box eyeglasses cushion guitar painting painting mirror window
        wall_clock wall_shelf power_outlet cardboard_box electric_fan bench remote_control
    """),
)
BEDROOM = RoomKind(
    name="bedroom",
    length_m=(3.7, 4.8),
    width_m=(3.1, 4.0),
    floors=_DRY_FLOORS,
    walls=_DRY_WALLS,
    core=(groups.sleeping_corner, one("window")),
    essentials=_categories("bed pillow nightstand"),
    comforts=(
        groups.bedside,
        one("wardrobe"),
        one("dresser"),
        one("alarm_clock"),
        groups.writing_desk,
        groups.heating,
        one("wall_shelf"),
    ),
    extras=_categories("""
        rug bookcase armchair laundry_basket suitcase backpack trash_can house_plant cactus desk_lamp laptop
        cell_phone headphones book book book pencil pen_holder eyeglasses teddy_bear photo_frame photo_frame
        trophy candle vase mug water_bottle tissue_box comb basketball dumbbell dumbbell guitar painting
        painting mirror calendar wall_shelf power_outlet electric_fan speaker alarm_clock
    """),
)
BATHROOM = RoomKind(
    name="bathroom",
    length_m=(3.0, 3.8),
    width_m=(2.5, 3.1),
    floors=(finishes.floor_tiles,),
    walls=(finishes.wall_tiles,),
    core=(groups.bath, groups.washstand, groups.lavatory),
    essentials=_categories("bathtub bathroom_vanity toilet"),
    comforts=(
        groups.shower,
        one("towel"),
        one("washing_machine"),
        one("wall_shelf"),
        one("cabinet"),
        one("window"),
        one("wall_shelf"),
    ),
    extras=_categories("""
        pedestal_sink towel wall_shelf laundry_basket trash_can stool bucket plunger bathroom_scale
        house_plant cactus soap_dispenser soap_dispenser shampoo_bottle shampoo_bottle shampoo_bottle
        spray_bottle spray_bottle toothbrush toothbrush comb hair_dryer tissue_box rubber_duck scissors candle
        candle vase power_outlet radiator tissue_box rubber_duck painting cardboard_box water_bottle
    """),
)
OFFICE = RoomKind(
    name="office",
    length_m=(3.5, 4.7),
    width_m=(2.9, 3.8),
    floors=_DRY_FLOORS,
    walls=_DRY_WALLS,
    core=(groups.workstation,),
    essentials=_categories("desk office_chair computer_monitor"),
    comforts=(
        one("window"),
        one("bookcase"),
        one("filing_cabinet"),
        groups.writing_desk,
        one("cabinet"),
        one("whiteboard"),
        one("trash_can"),
        groups.heating,
    ),
    extras=_categories("""
        filing_cabinet bookcase armchair chair side_table house_plant house_plant cactus floor_lamp desk_lamp
        desk_lamp printer laptop calculator cell_phone headphones speaker speaker book book book newspaper
        pencil pen_holder scissors mug mug water_bottle apple photo_frame trophy backpack rug cardboard_box
        cardboard_box painting wall_clock calendar power_outlet electric_fan tissue_box
    """),
)
KINDS = (KITCHEN, LIVING_ROOM, BEDROOM, BATHROOM, OFFICE)


def home_at(index: int, dice: Dice) -> list[RoomKind]:
    """Any eight homes in a row are each kind of room alone, and apartments of two, three and four rooms."""
    if (place := index % (len(KINDS) + 3)) < len(KINDS):
        return [KINDS[place]]
    first, second = dice.shuffled((KITCHEN, BEDROOM))
    others = [first, *dice.shuffled((second, dice.choice((BATHROOM, BATHROOM, OFFICE))))]
    return [LIVING_ROOM, *others[: place - len(KINDS) + 1]]
