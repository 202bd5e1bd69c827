"""A split is a manifest: task files by hash, or a recipe. The site's database only indexes these."""

import hashlib
import hmac
import re
import secrets
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from benchmark.scores.metrics import Ranking
from benchmark.splits.resuming import Resumption
from benchmark.track import Recipe, TaskSource, Track
from benchmark.tracks import TRACKS, choose, track_at
from scenes.base.errors import InputError
from scenes.base.files import parse_json, write_atomically
from scenes.base.formats import require_format
from scenes.blobs import BLOBS, Blobs, Digest, digest_of, digests_in
from scenes.render import DEFAULT_LOOK

TaskT = TypeVar("TaskT")
SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,49}")
MANIFEST_FORMAT = TASK_FORMAT = 1
_FIRST_FORMAT = b',"format":1}'  # the last field of a task


class Manifest(msgspec.Struct, frozen=True):
    slug: str
    track: str
    protocol_version: int
    scorer: str
    hidden: bool
    tasks: dict[str, Digest]  # by name, in the order of play; none if the split is dealt
    format: int = MANIFEST_FORMAT
    # Left out of the file when unset, so that a manifest keeps its digest as fields are added.
    recipe: Recipe | msgspec.UnsetType = msgspec.UNSET
    pinned_look: str | msgspec.UnsetType = msgspec.UNSET
    pinned_ranking: Ranking | msgspec.UnsetType = msgspec.UNSET
    pinned_prompts: dict[str, str] | msgspec.UnsetType = msgspec.UNSET
    places: list[str] | msgspec.UnsetType = msgspec.UNSET  # of a dealt split: the names of each run's tasks

    @property
    def dealt(self) -> bool:
        return bool(self.places)

    @property
    def names(self) -> list[str]:
        return self.places or list(self.tasks)

    @property
    def look(self) -> str:
        return self.pinned_look or DEFAULT_LOOK

    @property
    def prompts(self) -> dict[str, str]:
        """An environment gets them as `budgets.changed(split_prompts=...)`."""
        return self.pinned_prompts or _first_prompts().get(self.track, {})

    @property
    def rules(self) -> Track[Any]:
        """Raises NotInstalledError if this release cannot play the split."""
        return track_at(self.track, self.protocol_version)

    @property
    def ranking(self) -> Ranking:
        return self.pinned_ranking or Ranking()

    @property
    def digest(self) -> Digest:
        return digest_of(msgspec.json.encode(self))


@cache
def _first_prompts() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("first_prompts.toml").read_text())


def seed_of(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def task_seeds(seed: bytes, count: int) -> list[bytes]:
    """Knowing one task's seed says nothing about the split's, or about another task's."""
    return [hmac.digest(seed, index.to_bytes(4), "sha256") for index in range(count)]


def secret_task_seeds(count: int) -> list[bytes]:
    """From a random 256-bit seed that is not kept."""
    return task_seeds(secrets.token_bytes(32), count)


def read_manifest(data: bytes, *, where: object) -> Manifest:
    require_format(data, MANIFEST_FORMAT, where=where)
    return parse_json(data, Manifest, where=where)


def load_task(track: Track[TaskT], blobs: Blobs, digest: Digest) -> TaskT:
    data = blobs.get(digest)
    if not data.endswith(_FIRST_FORMAT):  # This saves reading nearly every task twice.
        require_format(data, TASK_FORMAT, where=f"A task of the {track.name} track")
    return msgspec.json.decode(data, type=track.task_type)


def named_by_split(manifest: Manifest, store: Blobs) -> Iterator[Digest]:
    """Its tasks and their files."""
    if not (track := TRACKS.get(manifest.track)):
        yield from _reachable(manifest.tasks.values(), store)
        return
    for digest in manifest.tasks.values():
        yield digest
        try:
            yield from track.files_of(load_task(track, store, digest), store)
        except FileNotFoundError as error:
            yield Path(error.filename).name
        except (InputError, msgspec.DecodeError):
            pass  # One task that cannot be read must not stop every backup and erasure.


def _reachable(tasks: Iterable[Digest], store: Blobs) -> Iterator[Digest]:
    """Without the track's code to ask, any blob that a task or one of its files names counts."""
    waiting = list(tasks)
    seen = set(waiting)
    while waiting:
        yield (digest := waiting.pop())
        with suppress(FileNotFoundError):
            named = digests_in(store.get(digest)) - seen
            waiting += named.difference(store.lacking(named))
            seen |= named


def task_file(task: object, *, stored_as: Digest | None = None) -> bytes:
    """A task that was stored before its track's files named their format keeps its bytes, and so its hash."""
    data = msgspec.json.encode(task)
    if stored_as and digest_of(unnamed := data.removesuffix(_FIRST_FORMAT) + b"}") == stored_as:
        return unnamed
    return data


class SplitStore:
    """The splits and blobs under one home folder."""

    def __init__(self, home: Path) -> None:
        self.blobs = Blobs(home / BLOBS)
        self.place = str(home)
        self._folder = home / "splits"

    def slugs(self) -> list[str]:
        return sorted(path.stem for path in self._folder.glob("*.json"))

    def manifest(self, slug: str) -> Manifest:
        return read_manifest(self.manifest_bytes(slug), where=f"{self.place}/splits/{slug}.json")

    def manifest_with_tasks(self, slug: str) -> Manifest:
        """For whatever plays or shows a split's own tasks."""
        if (manifest := self.manifest(slug)).dealt:
            raise InputError(
                f"{slug} stores no tasks: a site deals each run its own. Use `scout submit` for its board, "
                f"or make tasks of its kind here: `scout scenes generate --track {manifest.track} "
                f"--count {len(manifest.names)} --split NAME`."
            )
        return manifest

    def manifest_bytes(self, slug: str) -> bytes:
        if SLUG.fullmatch(slug):
            with suppress(FileNotFoundError):
                return self._read(slug)
        known = f"Choose from: {', '.join(slugs)}." if (slugs := self.slugs()) else "There are none yet."
        raise InputError(
            f"There is no split named {slug!r} in {self.place}/splits. {known} "
            "`scout scenes generate` and `scout scenes import` add one."
        )

    def put_manifest(self, manifest: Manifest) -> None:
        """Its blobs must be stored already. A different manifest under a name that is taken is refused."""
        _check_slug(manifest.slug)
        with suppress(FileExistsError):
            self._create(manifest.slug, msgspec.json.encode(manifest))
        self._refuse_change(manifest)

    def check(self) -> None:
        """Raises InputError if this is no safe place for hidden tasks."""

    def _read(self, slug: str) -> bytes:
        return (self._folder / f"{slug}.json").read_bytes()

    def _create(self, slug: str, data: bytes) -> None:
        write_atomically(self._folder / f"{slug}.json", data, replace=False)

    def add(
        self,
        slug: str,
        track: Track[Any],
        source: Callable[[Blobs], TaskSource[Any]],
        *,
        scorer: str | None = None,
        hidden: bool = False,
        progress: Callable[[Sequence[str]], Iterable[str]] = iter,
        resumption: Resumption | None = None,
        copy_of: Manifest | None = None,
    ) -> Manifest:
        """Adds a split whole, or leaves only what `resumption` can reuse.

        Adding the same split again is fine, and it keeps its protocol version and its prompts.
        """
        _check_slug(slug)
        if scorer:
            choose(track.scorers, scorer, kind="scorer")
        with self.blobs.staging(kept_as=resumption.key if resumption else None) as staged:
            tasks = source(staged)
            if not tasks.names:
                raise InputError("A split needs at least one task, and there are none.")
            earlier = self.manifest(slug) if slug in self.slugs() else copy_of
            stored = earlier.tasks if earlier else {}
            if earlier and list(stored) != list(tasks.names):
                raise _name_taken(slug)  # Now, rather than after all the work.

            def store(name: str) -> Digest:
                return staged.put(task_file(tasks.load(name), stored_as=stored.get(name)))

            digests = {
                name: resumption.once(name, store, notes=staged.root / "done") if resumption else store(name)
                for name in progress(tasks.names)
            }
            ranking = earlier.ranking if earlier else track.ranking
            manifest = Manifest(
                slug,
                track.name,
                earlier.protocol_version if earlier else track.protocol_version,
                scorer or tasks.scorer,
                hidden,
                digests,
                recipe=tasks.recipe or msgspec.UNSET,
                pinned_look=msgspec.UNSET if tasks.look == DEFAULT_LOOK else tasks.look,
                pinned_ranking=msgspec.UNSET if ranking == Ranking() else ranking,
                pinned_prompts=earlier.pinned_prompts if earlier else dict(track.prompts) or msgspec.UNSET,
            )
            self._refuse_change(manifest)
        self.put_manifest(manifest)
        return manifest

    def _refuse_change(self, manifest: Manifest) -> None:
        if manifest.slug in self.slugs() and self.manifest(manifest.slug) != manifest:
            raise _name_taken(manifest.slug)

    def task(self, manifest: Manifest, name: str) -> Any:
        return load_task(manifest.rules, self.blobs, choose(manifest.tasks, name, kind="task"))


def _check_slug(slug: str) -> None:
    if not SLUG.fullmatch(slug):
        raise InputError(f"{slug!r} cannot name a split: use up to 50 of a-z, 0-9, - and _.")


def _name_taken(slug: str) -> InputError:
    return InputError(f"Another split is named {slug!r}, and a split never changes. Use a new name.")


Shelf = SplitStore  # the name by which release 0.2 documents it
