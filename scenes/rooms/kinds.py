"""What each kind of room holds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from scenes.geometry import Material
from scenes.rooms import finishes, groups
from scenes.rooms.catalogue import CATALOGUE
from scenes.rooms.category import Category
from scenes.rooms.dice import Dice
from scenes.rooms.layout import Layout

Finish: TypeAlias = Callable[[Dice], Material]


@dataclass(frozen=True)
class Kind:
    name: str
    side_m: tuple[float, float]  # the range of each side of the floor
    floors: tuple[Finish, ...]
    walls: tuple[Finish, ...]
    groups: tuple[Callable[[Layout], object], ...]
    essentials: tuple[Category, ...]  # a room without them is laid out again
    furniture: tuple[Category, ...]  # each is tried once, after the groups
    extras: tuple[Category, ...]  # drawn like cards until the room is full


def _categories(names: str) -> tuple[Category, ...]:
    return tuple(CATALOGUE[name] for name in names.split())


_DRY_FLOORS = (finishes.floorboards, finishes.floorboards, finishes.carpet)
_DRY_WALLS = (finishes.paint, finishes.wallpaper)

KINDS = (
    Kind(
        name="kitchen",
        side_m=(4.4, 5.7),
        floors=(finishes.floor_tiles, finishes.floorboards),
        walls=(finishes.paint, finishes.wall_tiles),
        groups=(groups.fitted_kitchen, groups.dining_set),
        essentials=_categories("fridge stove kitchen_sink kitchen_counter dining_table"),
        furniture=_categories("door window microwave trash_can"),
        extras=_categories("""
            toaster kettle coffee_machine blender cooking_pot frying_pan cutting_board teapot mug mug plate
            plate plate bowl bowl wine_glass fork spoon knife apple apple banana pineapple bread wine_bottle
            cereal_box soap_dispenser spray_bottle vase stool stool cabinet wall_shelf house_plant rug
            window wall_clock calendar painting light_switch power_outlet radiator cardboard_box
        """),
    ),
    Kind(
        name="living_room",
        side_m=(4.2, 6.0),
        floors=_DRY_FLOORS,
        walls=_DRY_WALLS,
        groups=(groups.lounge,),
        essentials=_categories("sofa coffee_table television"),
        furniture=_categories("door window bookcase rug cabinet remote_control"),
        extras=_categories("""
            armchair side_table ottoman floor_lamp table_lamp house_plant house_plant cactus vase vase
            candle candle photo_frame photo_frame trophy speaker speaker book book book newspaper laptop
            cell_phone mug bowl wine_glass wine_bottle teapot tissue_box eyeglasses cushion guitar painting
            painting mirror window wall_clock wall_shelf light_switch power_outlet radiator cardboard_box
            electric_fan chair bench
        """),
    ),
    Kind(
        name="bedroom",
        side_m=(3.9, 5.5),
        floors=_DRY_FLOORS,
        walls=_DRY_WALLS,
        groups=(groups.sleeping_corner, groups.writing_desk),
        essentials=_categories("bed pillow nightstand"),
        furniture=_categories("door wardrobe window dresser alarm_clock"),
        extras=_categories("""
            rug bookcase armchair bench laundry_basket suitcase backpack trash_can house_plant cactus
            desk_lamp laptop cell_phone headphones book book book pencil pen_holder eyeglasses teddy_bear
            photo_frame photo_frame trophy candle vase mug water_bottle tissue_box comb basketball dumbbell
            dumbbell guitar painting painting mirror calendar wall_shelf light_switch power_outlet radiator
            electric_fan
        """),
    ),
    Kind(
        name="bathroom",
        side_m=(3.3, 4.6),
        floors=(finishes.floor_tiles,),
        walls=(finishes.wall_tiles,),
        groups=(groups.bath, groups.washstand, groups.lavatory),
        essentials=_categories("bathtub bathroom_vanity toilet"),
        furniture=_categories("door washing_machine cabinet wall_shelf towel towel"),
        extras=_categories("""
            pedestal_sink towel window wall_shelf laundry_basket trash_can stool bucket plunger
            bathroom_scale bath_mat house_plant cactus soap_dispenser soap_dispenser shampoo_bottle
            shampoo_bottle spray_bottle toothbrush toothbrush comb hair_dryer tissue_box rubber_duck
            scissors candle candle vase painting mirror wall_clock light_switch power_outlet radiator
            side_table
        """),
    ),
    Kind(
        name="office",
        side_m=(3.8, 5.5),
        floors=_DRY_FLOORS,
        walls=_DRY_WALLS,
        groups=(groups.workstation, groups.workstation),
        essentials=_categories("desk office_chair computer_monitor"),
        furniture=_categories("door window bookcase filing_cabinet cabinet whiteboard"),
        extras=_categories("""
            filing_cabinet bookcase armchair chair chair side_table trash_can trash_can house_plant
            house_plant cactus floor_lamp desk_lamp printer laptop calculator cell_phone headphones speaker
            book book book newspaper pencil pen_holder scissors mug mug water_bottle apple photo_frame
            trophy backpack rug cardboard_box cardboard_box painting window wall_clock calendar light_switch
            power_outlet radiator electric_fan
        """),
    ),
)
