import os
from contextlib import contextmanager, suppress


@contextmanager
def hanging(blobs, digest):
    """A pipe stands in the file's place, so a read of it waits. At the end, any reader gets nothing."""
    path = blobs.root / digest[:2] / digest
    kept = path.rename(path.with_name(".kept"))
    os.mkfifo(pipe := path.with_name(".pipe"))
    os.link(pipe, path)
    try:
        yield
    finally:
        kept.replace(path)
        with suppress(OSError):
            os.close(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK))
        pipe.unlink()
