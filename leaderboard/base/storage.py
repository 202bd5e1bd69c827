import threading
from functools import cache

from django.conf import settings

from benchmark.splits import SplitStore
from benchmark.splits.in_bucket import open_split_store

_open_once = cache(open_split_store)
_this_thread = threading.local()


def split_store() -> SplitStore:
    if hasattr(_this_thread, "kept_away"):
        raise RuntimeError("This thread saves paid replies, so it must never wait for the storage.")
    return _open_once(settings.SCOUT_HOME, settings.SCOUT_STORAGE, cache_bytes=settings.SCOUT_CACHE_BYTES)


def keep_this_thread_away() -> None:
    _this_thread.kept_away = True
