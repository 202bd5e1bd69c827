"""Copies a site's public split. Every file is checked against the hash that led to it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

import msgspec

from benchmark.splits import MANIFEST_FORMAT, Manifest, SplitStore, load_task, task_file
from benchmark.track import TaskSource
from scenes.base.errors import InputError
from scenes.base.formats import require_format
from scenes.blobs import Blobs, Digest, digest_of
from scout_site.remote.site_client import SiteClient

NEWER = "The site's Scout may be newer than this one."


class _Mirror(Blobs):
    """Reads blobs from `store`, and first fetches from the site any that it lacks."""

    def __init__(self, store: Blobs, fetch: Callable[[Digest], bytes]) -> None:
        super().__init__(store.root)
        self._store, self._fetch = store, fetch

    def get(self, digest: Digest) -> bytes:
        if not (digest.isascii() and digest.isalnum()):
            raise InputError(f"The site names a file {digest!r:.80}, which is no hash.")
        try:
            return self._store.get(digest)
        except FileNotFoundError:
            if digest_of(data := self._fetch(digest)) != digest:
                raise InputError(f"The file {digest} arrived damaged. Run the same command again.") from None
            self._store.put(data)
            return data


def pull_split(
    site: SiteClient,
    slug: str,
    split_store: SplitStore,
    *,
    progress: Callable[[Sequence[str]], Iterable[str]],
) -> Manifest:
    manifest = _manifest(site, slug)
    if slug in split_store.slugs():
        if split_store.manifest(slug) != manifest:
            raise InputError(
                f"SCOUT_HOME has a different split named {slug}. Use another SCOUT_HOME for this site."
            )
        return manifest
    track = manifest.rules

    def load(blobs: Blobs, name: str) -> Any:
        mirror = _Mirror(blobs, lambda digest: site.send("GET", f"splits/{slug}/files/{digest}/").content)
        task = load_task(track, mirror, manifest.tasks[name])
        if digest_of(task_file(task, stored_as=manifest.tasks[name])) != manifest.tasks[name]:
            raise InputError(f"The task {name} holds more than this Scout can read. {NEWER}")
        for digest in track.files_of(task, mirror):
            mirror.get(digest)
        return task

    def source(blobs: Blobs) -> TaskSource[Any]:
        names, recipe = list(manifest.tasks), manifest.recipe or None
        return TaskSource(names, partial(load, blobs), manifest.scorer, recipe=recipe, look=manifest.look)

    return split_store.add(slug, track, source, hidden=manifest.hidden, progress=progress, copy_of=manifest)


def _manifest(site: SiteClient, slug: str) -> Manifest:
    published = site.call("GET", f"splits/{slug}/")["manifest_digest"]
    data = site.send("GET", f"splits/{slug}/manifest/").content
    require_format(data, MANIFEST_FORMAT, where=f"The manifest of {slug}")
    try:
        manifest = msgspec.json.decode(data, type=Manifest)
    except msgspec.DecodeError as error:
        raise InputError(f"Cannot read the manifest of {slug}: {error}. {NEWER}") from None
    if (manifest.slug, manifest.digest) != (slug, published):
        raise InputError(f"The manifest of {slug} does not have the hash that the site gives for it. {NEWER}")
    for name in manifest.tasks:  # Each becomes a folder of a run.
        if PurePath(name).name != name or name in ("", "..") or not name.isprintable():
            raise InputError(f"The site has a task named {name!r:.80}, which cannot name a folder.")
    return manifest
