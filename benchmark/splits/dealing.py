"""A dealt split stores no tasks. Its manifest is a recipe, from which each run is dealt fresh ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from benchmark.dialogue import Json
from benchmark.scores.metrics import Ranking
from benchmark.splits import Manifest, secret_task_seeds, task_file
from benchmark.track import Recipe, Track
from scenes.blobs import Digest, digest_of
from scenes.blobs.in_memory import MemoryBlobs
from scenes.render import DEFAULT_LOOK


def new_dealt_split(slug: str, track: Track[Any], count: int, options: Json, *, look: str = "") -> Manifest:
    """Asks the generator what it calls its tasks and how it reads these options, but makes no task."""
    source = track.generate_tasks(secret_task_seeds(count), MemoryBlobs(), options)
    options = source.recipe.options if source.recipe else options
    return dealt_manifest(
        slug, track, source.names, options, look or source.look, scorer=source.scorer, ranking=track.ranking
    )


def dealt_manifest(
    slug: str,
    track: Track[Any],
    places: Sequence[str],
    options: Json,
    look: str,
    *,
    scorer: str,
    ranking: Ranking,
) -> Manifest:
    """It pins the generator, the protocol and the prompts that the track has now."""
    return Manifest(
        slug,
        track.name,
        track.protocol_version,
        scorer,
        hidden=True,
        tasks={},
        places=list(places),
        recipe=Recipe(track.generator_version, options, seeds=[]),
        pinned_look=msgspec.UNSET if look == DEFAULT_LOOK else look,
        pinned_ranking=ranking,
        pinned_prompts=dict(track.prompts) or msgspec.UNSET,
    )


@dataclass(frozen=True, slots=True)
class DealtTask:
    digest: Digest
    files: dict[Digest, bytes]  # the task's own, and all that playing it needs


class Dealer:
    """Makes the tasks of one deal, from a random seed that is never stored."""

    def __init__(self, manifest: Manifest) -> None:
        assert manifest.recipe
        self._track, self._options, self._places = manifest.rules, manifest.recipe.options, manifest.names
        self._seeds = secret_task_seeds(len(self._places))

    def task_at(self, place: str) -> DealtTask:
        """Stores nothing. The generator takes the kind of task from the place, and the rest from the seed."""
        source = self._track.generate_tasks(self._seeds, blobs := MemoryBlobs(), self._options)
        task = source.load(source.names[self._places.index(place)])
        files = {digest: blobs.get(digest) for digest in self._track.files_of(task, blobs)}
        own = task_file(task)
        return DealtTask(digest_of(own), files | {digest_of(own): own})


def with_tasks(manifest: Manifest, tasks: dict[str, Digest]) -> Manifest:
    """One deal of a dealt split, as a public split that any command can play or check."""
    return msgspec.structs.replace(
        manifest, hidden=False, tasks=tasks, places=msgspec.UNSET, recipe=msgspec.UNSET
    )
