"""What a killed process leaves half written, and clearing it away."""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from scenes.base.errors import InputError
from scenes.base.files import DRAFT_PREFIX

STAGING_PREFIX, IMPORT_PREFIX = ".staging-", ".import-"
ABANDONED_AFTER_S = 3600.0
IMPORT_KEPT_S = 30 * 86_400.0  # A stopped import waits for the same command to carry it on.


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Locks a folder, or raises BlockingIOError if it is locked. The lock ends when its process does."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def holding_or_refusing(folder: Path, refusal: str) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(holding(folder))
        except BlockingIOError:
            raise InputError(refusal) from None
        yield


@contextmanager
def staging_folder(parent: Path) -> Iterator[Path]:
    with TemporaryDirectory(dir=parent, prefix=STAGING_PREFIX) as folder, holding(Path(folder)):
        yield Path(folder)


def require_new_folder(out: Path) -> None:
    """For a command's `--out`. What a killed command left half written there does not count."""
    if out.exists() and any(not path.name.startswith(STAGING_PREFIX) for path in out.iterdir()):
        raise InputError(f"{out} is not empty. Choose another --out.")
    remove_drafts(out, older_than_s=0)
    if out.exists() and any(out.iterdir()):
        raise InputError(f"Another command is writing to {out}.")


def remove_drafts(root: Path, *, older_than_s: float = ABANDONED_AFTER_S) -> None:
    """A folder that a live process holds stays, however old: that process may be waiting for disk space."""
    for parent, folders, files in os.walk(root):
        for name in files:
            if name.startswith(DRAFT_PREFIX):
                with suppress(FileNotFoundError):
                    if _age_s(path := Path(parent, name)) >= older_than_s:
                        path.unlink()
        for name in [name for name in folders if name.startswith((STAGING_PREFIX, IMPORT_PREFIX))]:
            folders.remove(name)
            kept_s = IMPORT_KEPT_S if name.startswith(IMPORT_PREFIX) else older_than_s
            with suppress(FileNotFoundError, BlockingIOError):
                if min(map(_age_s, [path := Path(parent, name), *path.iterdir()])) >= kept_s:
                    with holding(path):
                        shutil.rmtree(path)


def _age_s(path: Path) -> float:
    return max(0.0, time.time() - path.lstat().st_mtime)
