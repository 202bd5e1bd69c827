"""Work that one process of the site does at a time, on whichever machine it runs."""

import fcntl
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, connection

# A backup holds this lock while it copies blobs, and an erasure while it deletes them.
KEEPING_BLOBS = "blobs"


@contextmanager
def alone_in(work: str) -> Iterator[None]:
    """A site-wide lock, which is released if its process dies.

    It needs no table, so it can guard migrations.
    """
    if connection.vendor == "sqlite":
        # Opened for reading only, since another user, such as root making a backup, may have made the file.
        with os.fdopen(
            os.open(settings.SCOUT_HOME / f"{work}.lock", os.O_RDONLY | os.O_CREAT, 0o644)
        ) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    key = [zlib.crc32(f"scout {work}".encode())]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", key)
    try:
        yield
    finally:
        with suppress(Error), connection.cursor() as cursor:  # A broken connection has let go already.
            cursor.execute("SELECT pg_advisory_unlock(%s)", key)
