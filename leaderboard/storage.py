from functools import cache

from django.conf import settings

from benchmark.bucket_shelf import open_shelf
from benchmark.splits import Shelf

_open_once = cache(open_shelf)


def shelf() -> Shelf:
    return _open_once(settings.SCOUT_HOME, settings.SCOUT_STORAGE, cache_bytes=settings.SCOUT_CACHE_BYTES)
