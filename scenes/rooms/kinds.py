"""What each kind of room holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from scenes.geometry.shapes import Material
from scenes.rooms import finishes, groups
from scenes.rooms.catalogue import CATALOGUE
from scenes.rooms.category import Category
from scenes.rooms.dice import Dice
from scenes.rooms.groups import Group, divider, maybe, one, row

Finish: TypeAlias = Callable[[Dice], Material]
Span: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class Wing:
    """A part of a room that lies round a corner from the rest."""

    length_m: Span
    width_m: Span
    comforts: tuple[Group, ...]


@dataclass(frozen=True)
class RoomKind:
    name: str
    length_m: Span
    width_m: Span
    floors: tuple[Finish, ...]
    walls: tuple[Finish, ...]
    core: tuple[Group, ...]  # placed at every level
    essentials: tuple[str, ...]  # a room without them is laid out again
    comforts: tuple[Group, ...]  # placed in order, where they fit
    extras: tuple[Category, ...]  # small targets and clutter, each as often as one room may hold it
    wings: tuple[Wing, ...] = ()

    def with_wing(self, wing: Wing) -> "RoomKind":
        return replace(
            self, length_m=wing.length_m, width_m=wing.width_m, core=(), essentials=(), comforts=wing.comforts
        )


def _categories(words: str) -> tuple[Category, ...]:
    """`mug*3` is three mugs."""
    counted = (word.partition("*") for word in words.split())
    return tuple(CATALOGUE[name] for name, _, count in counted for _ in range(int(count or 1)))


def _each(names: str) -> tuple[Group, ...]:
    return tuple(map(one, names.split()))


_DRY_FLOORS = (finishes.floorboards, finishes.floorboards, finishes.carpet)
_DRY_WALLS = (finishes.paint, finishes.paint, finishes.wallpaper)
_NOOK, _ALCOVE, _CLOSET = ((2.7, 3.2), (2.5, 2.9)), ((2.3, 3.0), (2.0, 2.5)), ((2.0, 2.8), (1.7, 2.1))

_DINING = Wing(
    *_NOOK,
    (groups.dining_set, groups.place_settings, *_each("window cabinet shelving_unit wall_shelf painting")),
)
_PANTRY = Wing(*_CLOSET, (row("shelving_unit", 2), *_each("cabinet bookcase wall_shelf wall_shelf")))
_STUDY = Wing(*_ALCOVE, (groups.writing_desk, row("bookcase", 2), *_each("window wall_shelf side_table")))
_LIBRARY = Wing(*_ALCOVE, (row("bookcase", 2), *_each("armchair side_table bookcase floor_lamp window")))
_DRESSING = Wing(*_CLOSET, _each("wardrobe shelving_unit dresser bookcase mirror wall_shelf"))
_LAUNDRY = Wing(
    *_CLOSET, _each("washing_machine shelving_unit bookcase wall_shelf laundry_basket wall_shelf")
)
_WASHING = Wing(*_CLOSET, _each("pedestal_sink shelving_unit cabinet side_table towel wall_shelf window"))
_ARCHIVE = Wing(*_CLOSET, (row("filing_cabinet", 2), *_each("shelving_unit bookcase cabinet wall_shelf")))

KITCHEN = RoomKind(
    name="kitchen",
    length_m=(3.8, 4.8),
    width_m=(3.0, 3.8),
    floors=(finishes.floor_tiles, finishes.floorboards),
    walls=(finishes.paint, finishes.paint, finishes.wall_tiles),
    core=(groups.fitted_kitchen, one("window")),
    essentials=("fridge", "stove", "kitchen_sink", "kitchen_counter"),
    comforts=(
        divider("kitchen_island"),
        groups.second_counter,
        *_each("microwave shelving_unit trash_can wall_shelf"),
        maybe(0.5, groups.dining_set),
    ),
    extras=_categories("""
        toaster kettle coffee_machine blender cooking_pot*3 frying_pan*2 cutting_board teapot mug*4 plate*3
        bowl*4 wine_glass*3 fork*2 spoon*2 knife apple*3 banana*2 pineapple bread wine_bottle*3 water_bottle*3
        cereal_box*2 jar*4 tin_can*4 soap_dispenser spray_bottle*2 vase*2 stool*2 house_plant wall_clock
        calendar painting power_outlet*2 cardboard_box*2 wicker_basket*2 bucket watering_can newspaper book*2
    """),
    wings=(_DINING, _PANTRY, _LAUNDRY),
)
LIVING_ROOM = RoomKind(
    name="living_room",
    length_m=(4.2, 5.2),
    width_m=(3.5, 4.2),
    floors=_DRY_FLOORS,
    walls=_DRY_WALLS,
    core=(groups.lounge, one("window")),
    essentials=("sofa", "coffee_table", "television"),
    comforts=(
        divider("bookcase", "shelving_unit"),
        one("bookcase"),
        groups.sofa_comforts,
        groups.armchairs,
        one("cabinet"),
        groups.heating,
        *_each("console_table rug"),
    ),
    extras=_categories("""
        ottoman table_lamp*2 house_plant*2 cactus*2 vase*3 candle*3 photo_frame*3 trophy*2 speaker*2 book*4
        newspaper*2 laptop cell_phone*2 mug*3 bowl*2 wine_glass*2 wine_bottle*2 teapot tissue_box*2 eyeglasses
        guitar painting*2 mirror wall_clock power_outlet*2 cardboard_box*2 electric_fan remote_control*2
        wicker_basket*2 watering_can teddy_bear*2 headphones water_bottle*2 apple*2 jar*2
    """),
    wings=(_DINING, _STUDY, _LIBRARY),
)
BEDROOM = RoomKind(
    name="bedroom",
    length_m=(3.7, 4.7),
    width_m=(3.1, 3.9),
    floors=_DRY_FLOORS,
    walls=_DRY_WALLS,
    core=(groups.sleeping_corner, one("window")),
    essentials=("bed", "pillow", "nightstand"),
    comforts=(
        groups.bedside,
        divider("bookcase", "folding_screen"),
        *_each("wardrobe dresser bookcase"),
        groups.heating,
        *_each("wall_shelf rug"),
    ),
    extras=_categories("""
        laundry_basket suitcase*2 backpack*2 trash_can house_plant cactus*2 desk_lamp laptop cell_phone*2
        headphones*2 book*4 pencil*2 pen_holder eyeglasses teddy_bear*3 photo_frame*3 trophy*3 candle*3 vase*2
        mug*3 water_bottle*3 tissue_box*2 comb hair_dryer basketball dumbbell*2 guitar painting*2 mirror
        calendar power_outlet*2 electric_fan speaker*2 alarm_clock*2 cardboard_box*2 wicker_basket*2
        folded_towels*2 newspaper
    """),
    wings=(_DRESSING, _STUDY, _LIBRARY),
)
BATHROOM = RoomKind(
    name="bathroom",
    length_m=(3.0, 3.8),
    width_m=(2.5, 3.1),
    floors=(finishes.floor_tiles,),
    walls=(finishes.wall_tiles,),
    core=(groups.bath, groups.washstand, groups.lavatory),
    essentials=("bathtub", "bathroom_vanity", "toilet"),
    comforts=(
        groups.shower,
        divider("bookcase", "folding_screen"),
        *_each("towel shelving_unit wall_shelf window"),
    ),
    extras=_categories("""
        towel*2 laundry_basket trash_can stool bucket plunger scale house_plant cactus*2
        soap_dispenser*3 shampoo_bottle*4 spray_bottle*3 toothbrush*3 comb*2 hair_dryer tissue_box*3
        rubber_duck*3 scissors candle*3 vase*2 power_outlet*2 radiator painting cardboard_box*2 water_bottle*2
        folded_towels*3 wicker_basket*2 jar*3 watering_can book*2 newspaper cell_phone eyeglasses mug*2
        toilet_paper
    """),
    wings=(_LAUNDRY, _WASHING, _DRESSING),
)
OFFICE = RoomKind(
    name="office",
    length_m=(3.5, 4.6),
    width_m=(2.9, 3.7),
    floors=_DRY_FLOORS,
    walls=_DRY_WALLS,
    core=(groups.workstation, one("window")),
    essentials=("desk", "office_chair", "computer_monitor"),
    comforts=(
        divider("bookcase", "shelving_unit"),
        *_each("bookcase filing_cabinet"),
        groups.writing_desk,
        *_each("cabinet whiteboard trash_can"),
        groups.heating,
    ),
    extras=_categories("""
        house_plant*2 cactus*2 floor_lamp desk_lamp*2 printer laptop*2 calculator*2 cell_phone*2 headphones*2
        speaker*2 book*4 ring_binder*4 newspaper*2 pencil*2 pen_holder*2 scissors mug*4 water_bottle*3 apple*2
        photo_frame*2 trophy*3 backpack cardboard_box*3 painting*2 wall_clock calendar power_outlet*2
        electric_fan tissue_box*2 vase*2 watering_can jar*2 eyeglasses coat_rack
    """),
    wings=(_ARCHIVE, _STUDY, _LIBRARY),
)
KINDS = (KITCHEN, LIVING_ROOM, BEDROOM, BATHROOM, OFFICE)

HALL = RoomKind(
    name="hall",
    length_m=(3.6, 5.4),
    width_m=(1.3, 1.55),
    floors=(finishes.floorboards, finishes.floor_tiles),
    walls=_DRY_WALLS,
    core=(),
    essentials=(),
    comforts=_each("console_table coat_rack painting mirror bench"),
    extras=_categories(
        "vase photo_frame newspaper backpack cardboard_box power_outlet house_plant wall_clock"
    ),
)
CORRIDOR = HALL.with_wing(Wing((2.4, 3.6), (1.15, 1.3), _each("painting bookcase painting")))
