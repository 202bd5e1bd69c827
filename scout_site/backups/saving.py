"""Backing up a site that is running. The site is only read, and not even migrated.

A site stores blobs before the manifests that name them, and both before the rows. A backup copies them in the
reverse order, so the rows of one moment find everything that they name. Erasing waits meanwhile.
"""

import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from django.conf import settings

from benchmark.splits import Manifest, SplitStore, named_by_split, read_manifest
from leaderboard.base.locks import KEEPING_BLOBS, alone_in
from scenes.base.drafts import STAGING_PREFIX, remove_drafts, staging_folder
from scenes.base.errors import InputError
from scenes.base.files import write_atomically, write_json
from scenes.blobs import BLOBS, Blobs, Digest, digest_of
from scenes.blobs.in_bucket import DamagedBlobError
from scout_site.backups import layout, needs, tables
from scout_site.backups.checking import read_index
from scout_site.backups.layout import Index
from scout_site.schema import applied_migrations

# Sessions are left out since a session's row signs its holder in. The other tables describe the machines,
# which a restore replaces.
NOT_SAVED = ("django_session", "leaderboard_heartbeat", "leaderboard_installation")
KEY_COLUMNS = ("sealed_secrets",)

Progress = Callable[[Iterable[Digest]], Iterable[Digest]]


@dataclass
class Copied:
    listed: int = 0
    new: int = 0
    new_bytes: int = 0
    # The site has lost or damaged these.
    left_out: list[Digest] = field(default_factory=list)
    only_in_backups: list[Digest] = field(default_factory=list)


def back_up(
    split_store: SplitStore, folder: Path, *, with_keys: bool, progress: Progress
) -> tuple[Path, Index, Copied]:
    """The backup gets its dated name only once it is whole."""
    if not applied_migrations():
        raise InputError(
            f"There is no site to back up at {settings.SCOUT_HOME}. Set SCOUT_HOME and DATABASE_URL as the "
            "site has them."
        )
    _prepare(folder)
    with layout.in_use(folder), alone_in(KEEPING_BLOBS):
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
            manifests = _save_manifests(split_store, draft, indexed=indexed)
            by_splits = (named_by_split(manifest, store) for manifest in manifests.values())
            needed = chain(needs.named_by_rows(draft, saved), *by_splits)
            copied = _save_blobs(split_store.blobs, store, draft, progress, needed=needed)
            index = Index(
                layout.FORMAT,
                version("scout"),
                made_at,
                with_keys,
                sorted(migrations),
                saved,
                list(manifests),
                blobs=copied.listed,
                lacking=len(copied.left_out),
            )
            write_json(draft / layout.INDEX, index)
            sums = "".join(f"{layout.file_digest(draft / name)}  {name}\n" for name in index.files)
            write_atomically(draft / layout.SUMS, sums.encode())
            return draft.rename(folder / _name(made_at)), index, copied


def prune(folder: Path, *, keep: int) -> int:
    """Deletes all but the newest backups, and the blobs that only they had. Returns how many it deleted."""
    with layout.in_use(folder), closing(layout.DigestSet()) as needed:
        backups, store = layout.backups_in(folder), Blobs(folder / BLOBS)
        for backup in backups[-keep:]:
            read_index(backup)  # Nothing is deleted on the word of a damaged list.
            for digest in layout.listed_blobs(backup):
                needed.add(digest)
        for backup in backups[:-keep]:
            shutil.rmtree(backup.rename(folder / f"{STAGING_PREFIX}{backup.name}"))
        for digest in store.digests():
            if digest not in needed:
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


def _save_manifests(split_store: SplitStore, draft: Path, *, indexed: Iterable[str]) -> dict[str, Manifest]:
    if lacking := sorted(set(indexed) - set(slugs := split_store.slugs())):
        raise InputError(
            f"The database has the split {lacking[0]}, and {split_store.place} does not. Set SCOUT_HOME and "
            "SCOUT_STORAGE_URL as the site has them."
        )
    manifests = {}
    for slug in slugs:
        write_atomically(draft / layout.split_file(slug), data := split_store.manifest_bytes(slug))
        manifests[slug] = read_manifest(data, where=f"{split_store.place}/{layout.split_file(slug)}")
    return manifests


def _save_blobs(
    source: Blobs, store: Blobs, draft: Path, progress: Progress, *, needed: Iterable[Digest]
) -> Copied:
    """`needed` is read last, so it may read from `store`."""
    copied = Copied()

    def copy(digest: Digest) -> tuple[Digest, int | None] | None:
        """Returns the digest and the bytes copied (None if backed up already), or None if left out."""
        if store.has(digest):
            return digest, None
        try:
            data = source.get(digest)
        except FileNotFoundError:
            return None  # deleted since it was listed
        except (DamagedBlobError, OSError):
            data = None
        if data is not None and digest_of(data) == digest:
            return store.put(data), len(data)
        copied.left_out.append(digest)
        return None

    with layout.new_gzip(draft / layout.BLOB_LIST) as listing, closing(layout.DigestSet()) as seen:
        digests = progress(filter(layout.DIGEST.fullmatch, source.digests()))
        for digest, size in filter(None, layout.for_each(digests, copy)):
            seen.add(digest)
            listing.write(f"{digest}\n")
            copied.listed += 1
            if size is not None:
                copied.new, copied.new_bytes = copied.new + 1, copied.new_bytes + size
        for digest in copied.left_out:
            seen.add(digest)
        for digest in filter(seen.add, needed):
            if store.has(digest):
                listing.write(f"{digest}\n")
                copied.listed += 1
                copied.only_in_backups.append(digest)
            else:
                copied.left_out.append(digest)
    return copied
