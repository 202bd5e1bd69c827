from functools import cache
from pathlib import Path

from django.conf import settings

from benchmark.splits import Shelf


def shelf() -> Shelf:
    return _shelf_at(settings.SCOUT_HOME)


@cache
def _shelf_at(home: Path) -> Shelf:
    return Shelf(home)
