"""How hard a generated home is."""

from dataclasses import dataclass

PLAIN_PREFIX = "easy_"  # of the kind of a plain room, as in `easy_kitchen`


@dataclass(frozen=True)
class Level:
    targets: tuple[int, int]  # the fewest and the most
    furniture_share: float  # the most of the targets that may be furniture
    listed_share: float  # of the categories of small things
    is_plain: bool  # one rectangle with the least furniture, in which nothing is tucked away
    clutter_per_m2: float  # of small things, tried on top of the furniture


STANDARD = Level((35, 40), furniture_share=0.5, listed_share=0.5, is_plain=False, clutter_per_m2=1.4)
EASY = Level((8, 12), furniture_share=0.8, listed_share=1.0, is_plain=True, clutter_per_m2=0.0)
LEVELS = {"standard": STANDARD, "easy": EASY}
