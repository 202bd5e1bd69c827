"""Checks a stored split: its track's own checks, and that its recipe makes it again."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmark.findings import Finding
from benchmark.splits import Manifest, SplitStore, task_file
from benchmark.track import Track
from scenes.base.errors import InputError
from scenes.blobs import Blobs, digest_of
from scenes.render import Renderer, require_look


def check_split(
    split_store: SplitStore,
    manifest: Manifest,
    renderer: Renderer,
    progress: Callable[[Sequence[str], str], Iterable[str]] = lambda names, _: names,
) -> list[Finding]:
    """`progress` wraps each pass over the tasks' names, and is told what the pass does."""
    require_look(renderer, manifest.look)
    track = manifest.rules
    inspection = track.inspection(split_store.blobs, renderer, manifest.scorer)
    for name in progress(list(manifest.tasks), "Checking"):
        inspection.examine(split_store.task(manifest, name))
    return [*inspection.findings(), _repeats(track, manifest, lambda names: progress(names, "Remaking"))]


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
