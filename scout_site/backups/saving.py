"""Backing up a site that is running. It is only read, and not even migrated.

Blobs are stored before the manifests that name them, and both before the rows. So, copied in the reverse
order, the rows of one moment find everything that they name.
"""

import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from django.conf import settings

from benchmark.splits import Shelf
from scenes.blobs import BLOBS, Blobs, Digest, digest_of
from scenes.bucket_blobs import DamagedBlobError
from scenes.drafts import STAGING_PREFIX, remove_drafts, staging_folder
from scenes.errors import InputError
from scenes.files import write_atomically, write_json
from scout_site.backups import layout, tables
from scout_site.backups.checking import read_index
from scout_site.backups.layout import Index
from scout_site.schema import applied_migrations

# Whoever holds a session's row is signed in. The others describe the machines, which a restore replaces.
NOT_SAVED = ("django_session", "leaderboard_heartbeat", "leaderboard_installation")
KEY_COLUMNS = ("sealed_secrets",)

Progress = Callable[[Iterable[Digest]], Iterable[Digest]]


@dataclass
class Copied:
    listed: int = 0
    new: int = 0
    new_bytes: int = 0
    damaged: list[Digest] = field(default_factory=list)  # in the site's own storage, and left out


def back_up(shelf: Shelf, folder: Path, *, with_keys: bool, progress: Progress) -> tuple[Path, Index, Copied]:
    """The backup gets its dated name only once it is whole."""
    if not applied_migrations():
        raise InputError(
            f"There is no site to back up at {settings.SCOUT_HOME}. Set SCOUT_HOME and DATABASE_URL as the "
            "site has them."
        )
    _prepare(folder)
    with layout.in_use(folder):
        remove_drafts(folder, older_than_s=0)
        with staging_folder(folder) as draft:
            made_at, store = _free_second(folder), Blobs(folder / BLOBS)
            with tables.one_moment():
                migrations = applied_migrations()
                models, blank = tables.models_after(migrations), () if with_keys else KEY_COLUMNS
                saved = {
                    name: tables.save_table(model, draft / layout.table_file(name), blank=blank)
                    for name, model in models.items()
                    if name not in NOT_SAVED
                }
                indexed = list(models["leaderboard_split"]._base_manager.values_list("slug", flat=True))
            slugs = _save_manifests(shelf, draft, indexed=indexed)
            copied = _save_blobs(shelf.blobs, store, draft, progress)
            release = version("scout")
            index = Index(
                layout.FORMAT, release, made_at, with_keys, sorted(migrations), saved, slugs, copied.listed
            )
            write_json(draft / layout.INDEX, index)
            sums = "".join(f"{layout.file_digest(draft / name)}  {name}\n" for name in index.files)
            write_atomically(draft / layout.SUMS, sums.encode())
            return draft.rename(folder / _name(made_at)), index, copied


def prune(folder: Path, *, keep: int) -> int:
    """Deletes all but the newest backups, and the blobs that only they had. Returns how many it deleted."""
    # A table in a temporary file, since there may be tens of millions of blobs.
    with layout.in_use(folder), closing(sqlite3.connect("")) as needed:
        backups, store = layout.backups_in(folder), Blobs(folder / BLOBS)
        needed.execute("CREATE TABLE blobs (digest PRIMARY KEY) WITHOUT ROWID")
        for backup in backups[-keep:]:
            read_index(backup)  # Nothing is deleted on the word of a damaged list.
            needed.executemany("INSERT OR IGNORE INTO blobs VALUES (?)", zip(layout.listed_blobs(backup)))
        for backup in backups[:-keep]:
            shutil.rmtree(backup.rename(folder / f"{STAGING_PREFIX}{backup.name}"))
        for digest in store.digests():
            if not needed.execute("SELECT 1 FROM blobs WHERE digest = ?", [digest]).fetchone():
                store.delete(digest)
    return len(backups[:-keep])


def _prepare(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in sorted(folder.iterdir()):
        ours = path.name == BLOBS or layout.DATED.fullmatch(path.name)
        if not (ours or path.name.startswith(".") or path.name == "lost+found"):
            raise InputError(
                f"{folder} holds {path.name}, which is no backup. Give backups their own folder."
            )
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)


def _name(made_at: datetime) -> str:
    return f"{made_at:%Y%m%dT%H%M%SZ}"


def _free_second(folder: Path) -> datetime:
    while (folder / _name(now := datetime.now(UTC).replace(microsecond=0))).exists():
        time.sleep(0.1)
    if later := [path.name for path in layout.backups_in(folder) if path.name > _name(now)]:
        raise InputError(f"{folder / later[-1]} is dated in the future. Set the clock right, or rename it.")
    return now


def _save_manifests(shelf: Shelf, draft: Path, *, indexed: Iterable[str]) -> list[str]:
    if lacking := sorted(set(indexed) - set(slugs := shelf.slugs())):
        raise InputError(
            f"The database has the split {lacking[0]}, and {shelf.place} does not. Set SCOUT_HOME and "
            "SCOUT_STORAGE_URL as the site has them."
        )
    for slug in slugs:
        write_atomically(draft / layout.split_file(slug), shelf.manifest_bytes(slug))
    return slugs


def _save_blobs(source: Blobs, store: Blobs, draft: Path, progress: Progress) -> Copied:
    copied = Copied()

    def copy(digest: Digest) -> tuple[Digest, int | None] | None:
        """With the bytes copied, which are None if the backups had it. None for one that is left out."""
        if store.has(digest):
            return digest, None
        try:
            if digest_of(data := source.get(digest)) == digest:
                return store.put(data), len(data)
        except FileNotFoundError:
            return None  # deleted since it was listed
        except DamagedBlobError:
            pass
        copied.damaged.append(digest)
        return None

    with layout.new_gzip(draft / layout.BLOB_LIST) as listing:
        digests = progress(filter(layout.DIGEST.fullmatch, source.digests()))
        for digest, size in filter(None, layout.for_each(digests, copy)):
            listing.write(f"{digest}\n")
            copied.listed += 1
            if size is not None:
                copied.new, copied.new_bytes = copied.new + 1, copied.new_bytes + size
    return copied
