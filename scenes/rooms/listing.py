"""Which of a home's categories the model is asked for. Objects of the others are clutter."""

from dataclasses import replace
from functools import cache

from scenes.rooms.catalogue import Catalogue
from scenes.rooms.category import Category
from scenes.rooms.dice import Dice
from scenes.rooms.furniture.belongings import book
from scenes.rooms.furniture.storage import bookcase, full_bookcase
from scenes.rooms.model import ObjectModel

# A person could call one of these by the name of another, or find one inside another. So each family is
# listed whole or not at all, and no clutter can be taken for a target by someone who sees it well.
_FAMILIES = """
    chair armchair office_chair high_chair
    stool ottoman
    cabinet cabinet_2 wall_cabinet filing_cabinet sink_cabinet
    dresser dressing_table
    bookcase shelving_unit
    side_table nightstand console_table
    kitchen_counter kitchen_island
    kitchen_sink pedestal_sink bathroom_vanity
    stove wood_stove fireplace
    door door_leaf
    table_lamp desk_lamp
    cushion pillow
    rug bath_mat
    towel folded_towels folded_clothes
    laundry_basket wicker_basket
    trash_can bucket
    cardboard_box gift_box wooden_crate
    house_plant cactus bonsai_tree christmas_tree
    painting photo_frame
    television computer_monitor
    wall_clock alarm_clock
    book ring_binder
    pencil pen_holder
    kettle teapot
    toaster toaster_oven bread
    mug paper_cup
    bowl fruit_bowl apple banana salad
    knife knife_block
    spoon utensil_holder
    cake cupcake
    jar spice_rack
    shampoo_bottle soap_dispenser
    water_bottle baby_bottle
    eyeglasses sunglasses
    comb hairbrush
    hat baseball_cap
    keyboard electronic_keyboard piano
    speaker stereo
    cell_phone telephone
    suitcase briefcase
"""
FAMILY_OF = {name: line.split()[0] for line in _FAMILIES.splitlines() for name in line.split()}
_STOCK_MODELS = 4  # of each category
_FULL_BOOKCASE = replace(bookcase, design=full_bookcase)


class Listing(Catalogue):
    """One home's catalogue. A family is listed or not by chance, when the home first needs it."""

    def __init__(self, catalogue: Catalogue, share: float, dice: Dice) -> None:
        self._catalogue, self._dice = catalogue, dice
        self.share = share  # of the families that are still to be decided
        self._is_listed: dict[str, bool] = {}

    def __contains__(self, category: Category) -> bool:
        if (family := _family(category)) not in self._is_listed:
            self._is_listed[family] = self._dice.chance(self.share)
        return self._is_listed[family]

    def strike(self, category: Category) -> None:
        """Its whole family becomes clutter."""
        self._is_listed[_family(category)] = False

    def build(self, category: Category, dice: Dice) -> ObjectModel:
        """A target is made anew. Clutter comes from a stock, which all homes share in time and on disk."""
        if category is bookcase and book not in self:
            category = _FULL_BOOKCASE
        if category in self:
            return self._catalogue.build(category, dice)
        return _stock(category, dice.randrange(_STOCK_MODELS))

    def extras(self, kind: str, dice: Dice) -> list[Category]:
        return self._catalogue.extras(kind, dice)


def _family(category: Category) -> str:
    return FAMILY_OF.get(category.name, category.name)


@cache
def _stock(category: Category, number: int) -> ObjectModel:
    return category.build(Dice(f"stock {category.name} {number}".encode()))
