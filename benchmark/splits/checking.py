"""Checks a stored split: its track's own checks, and that its recipe makes it again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from msgspec.structs import replace

from benchmark.findings import Finding
from benchmark.splits import Manifest, SplitStore, load_task, secret_task_seeds, task_file
from benchmark.track import Track
from scenes.base.errors import InputError
from scenes.blobs import Blobs, Digest, digest_of
from scenes.blobs.in_bucket import DamagedBlobError
from scenes.render import Renderer, open_renderer, require_look


def check_split(
    split_store: SplitStore,
    manifest: Manifest,
    renderer: Renderer,
    progress: Callable[[Sequence[str], str], Iterable[str]] = lambda names, _: names,
) -> list[Finding]:
    """`progress` wraps each pass over the tasks' names, and is told what the pass does."""
    require_look(renderer, manifest.look)
    tasks = ((name, manifest.tasks[name]) for name in progress(list(manifest.tasks), "Checking"))
    found = _inspect(manifest, split_store.blobs, renderer, tasks)
    return [*found, _repeats(manifest.rules, manifest, lambda names: progress(names, "Remaking"))]


def faults_of_task(manifest: Manifest, blobs: Blobs, name: str, digest: Digest) -> list[str]:
    """What the checks hold against one task. No such check depends on the look."""
    found = _inspect(manifest, blobs, open_renderer("cpu", blobs), [(name, digest)])
    failed = (finding for finding in found if finding.of_one_task and finding.passed is False)
    return [fault for finding in failed for fault in finding.faults or [finding.summary]]


@contextmanager
def sample_of(
    manifest: Manifest, progress: Callable[[Sequence[str]], Iterable[str]]
) -> Iterator[tuple[SplitStore, Manifest]]:
    """A deal of a dealt split that no run will play, as a stored split in a folder of its own."""
    track, recipe = manifest.rules, manifest.recipe
    assert recipe
    if recipe.generator_version != track.generator_version:
        raise InputError(
            f"{manifest.slug} pins version {recipe.generator_version} of its generator, and this release has "
            f"version {track.generator_version}. Check the open season, or one run's tasks with --run."
        )
    source = partial(track.generate_tasks, secret_task_seeds(len(manifest.names)), options=recipe.options)
    with TemporaryDirectory() as folder:
        store = SplitStore(Path(folder))
        sample = store.add(manifest.slug, track, source, scorer=manifest.scorer, progress=progress)
        yield store, replace(sample, pinned_look=manifest.pinned_look)


def _inspect(
    manifest: Manifest, blobs: Blobs, renderer: Renderer, tasks: Iterable[tuple[str, Digest]]
) -> list[Finding]:
    track, broken = manifest.rules, []
    inspection = track.inspection(blobs, renderer, manifest.scorer)
    for name, digest in tasks:
        try:
            task = load_task(track, blobs, digest)
            if blobs.lacking(track.files_of(task, blobs)):
                raise FileNotFoundError
            inspection.examine(task)
        except (FileNotFoundError, DamagedBlobError, ValueError, msgspec.DecodeError):
            broken.append(f"{name} has a file that is missing or damaged")
    if broken:
        summary = f"Tasks that cannot be read: {len(broken):,}."
        return [Finding("readable", False, summary, broken, of_one_task=True)]
    return inspection.findings()


def _repeats(
    track: Track[Any], manifest: Manifest, progress: Callable[[Sequence[str]], Iterable[str]]
) -> Finding:
    """Whether the recipe makes the same task files.

    They name scenes by hash, so that covers meshes and textures.
    """
    if not (recipe := manifest.recipe):
        return Finding("repeatable", None, "The split records no seeds.")
    with TemporaryDirectory() as folder:
        try:
            source = track.generate_tasks(recipe.seeds, Blobs(Path(folder)), recipe.options)
        except InputError as error:
            return Finding("repeatable", False, f"The split cannot be made again here. {error}")
        if source.recipe and source.recipe.generator_version != recipe.generator_version:
            versions = f"version {recipe.generator_version}, and this is {source.recipe.generator_version}"
            return Finding("repeatable", None, f"The split comes from the generator's {versions}.")
        again = {
            name: digest_of(task_file(source.load(name), stored_as=manifest.tasks.get(name)))
            for name in progress(source.names)
        }
    faults = [f"{name} differs" for name, digest in manifest.tasks.items() if again.get(name) != digest]
    same, count = len(manifest.tasks) - len(faults), len(manifest.tasks)
    summary = f"{same} of {count} tasks came out the same from their seeds."
    return Finding("repeatable", not faults, summary, faults, {"same": same, "tasks": count})
