"""Reads a whole backup, and refuses it by the name of the first file that is wrong. It changes nothing."""

from collections.abc import Callable, Iterable
from pathlib import Path

from benchmark.splits import SLUG, Manifest, read_manifest
from scenes.base.errors import InputError
from scenes.base.files import parse_json
from scenes.base.formats import require_format
from scenes.blobs import Digest, key_of
from scout_site.backups import layout, tables
from scout_site.backups.layout import Index
from scout_site.schema import require_known


def find_backup(path: Path) -> Path:
    """One backup, or the newest in a folder of them."""
    path = path.resolve()
    if layout.DATED.fullmatch(path.name) or (path / layout.INDEX).exists():
        return path
    if not (backups := layout.backups_in(path)):
        raise InputError(f"{path} holds no backup. Give the folder that `scout backup` was given.")
    return backups[-1]


def read_index(backup: Path) -> Index:
    """Reads a backup's index, and checks every file in its dated folder."""
    data = _inside(backup, layout.INDEX).read_bytes()
    require_format(data, layout.FORMAT, where=backup)
    lines = _inside(backup, layout.SUMS).read_text("ascii", errors="replace").splitlines()
    sums = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}

    def check(name: str) -> None:
        if name not in sums:
            raise _unusable(backup / layout.SUMS, f"has no line for {name}")
        _require_digest(_inside(backup, name), sums[name])

    check(layout.INDEX)
    index = parse_json(data, Index, where=backup / layout.INDEX)
    require_known(index.migrations, what=backup)
    models = tables.models_after(index.migrations)
    for name, table in index.tables.items():
        if name not in models or sorted(table.columns) != sorted(tables.fields_of(models[name])):
            raise _unusable(
                backup / layout.INDEX, f"has a table {name!r:.80} that its migrations do not make"
            )
    for slug in index.splits:
        if not SLUG.fullmatch(slug):
            raise _unusable(backup / layout.INDEX, f"has {slug!r:.80}, which cannot name a split")
    for name in index.files:
        check(name)
    return index


def manifests_of(backup: Path, index: Index) -> list[Manifest]:
    paths = (backup / layout.split_file(slug) for slug in index.splits)
    manifests = [read_manifest(path.read_bytes(), where=path) for path in paths]
    for slug, manifest in zip(index.splits, manifests, strict=True):
        if manifest.slug != slug:
            raise _unusable(backup / layout.split_file(slug), f"is the manifest of {manifest.slug!r:.80}")
    return manifests


def check_blobs(backup: Path, progress: Callable[[Iterable[Digest]], Iterable[Digest]]) -> None:
    def check(digest: Digest) -> None:
        if not layout.DIGEST.fullmatch(digest):
            raise _unusable(backup / layout.BLOB_LIST, f"has {digest!r:.80}, which is no hash")
        _require_digest(_inside(backup.parent, key_of(digest)), digest)

    for _ in layout.for_each(progress(layout.listed_blobs(backup)), check):
        pass


def _inside(folder: Path, name: str) -> Path:
    if (path := folder / name).resolve() != path:
        raise _unusable(path, "is reached through a link, which could lead out of the backup")
    if not path.is_file():
        raise _unusable(path, "is missing")
    return path


def _require_digest(path: Path, digest: Digest) -> None:
    if layout.file_digest(path) != digest:
        raise _unusable(path, "is damaged or cut short")


def _unusable(path: Path, why: str) -> InputError:
    return InputError(f"The backup cannot be used: {path} {why}.")
