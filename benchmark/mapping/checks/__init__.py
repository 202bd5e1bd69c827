"""Whether a split's rooms are sound, and as hard as real ones. Nothing here asks the generator."""

from collections import defaultdict

from msgspec.structs import replace

from benchmark.findings import Finding
from benchmark.mapping.checks import solids
from benchmark.mapping.checks.difficulty import Trials
from benchmark.mapping.checks.sizes import check_sizes
from benchmark.mapping.checks.visibility import VisibilityCheck
from benchmark.track import Budgets
from scenes.blobs import Blobs
from scenes.contact import world_triangles
from scenes.render import Renderer
from scenes.room import Room
from scenes.rooms.levels import PLAIN_PREFIX

LEAST_ROOMS_FOR_AVERAGES = 40
_FLAWS = {
    "boxes": "Wrong boxes",
    "support": "Floating objects",
    "overlap": "Intersections",
    "visibility": "Targets not in clear view from two places",
}


class RoomInspection:
    def __init__(self, blobs: Blobs, renderer: Renderer, budgets: Budgets, scorer: str) -> None:
        self._blobs = blobs
        self._visibility, self._trials = VisibilityCheck(blobs, renderer), Trials(renderer, budgets, scorer)
        self._rooms: list[Room] = []
        self._faults: defaultdict[str, list[str]] = defaultdict(list)

    def examine(self, task: Room) -> None:
        triangles = world_triangles(self._blobs, task)
        checks = {"boxes": solids.wrong_boxes}
        if _is_generated(task):
            checks |= {"support": solids.floating, "overlap": solids.intersecting}
            checks |= {"visibility": self._visibility.unseen}
        for name, check in checks.items():
            self._faults[name] += [f"{task.name}: {fault}" for fault in check(task, triangles)]
        self._trials.play(task)
        self._rooms.append(task)

    def findings(self) -> list[Finding]:
        averages = [check_sizes(self._rooms), self._trials.marker(), self._trials.blind()]
        if not all(map(_is_generated, self._rooms)):
            averages = [_unjudged(finding, "Only generated rooms are judged.") for finding in averages]
        elif any(room.kind.startswith(PLAIN_PREFIX) for room in self._rooms):
            averages = [_unjudged(finding, "Easy rooms are not judged.") for finding in averages]
        elif len(self._rooms) < LEAST_ROOMS_FOR_AVERAGES:
            averages = [_unjudged(f, f"Judged from {LEAST_ROOMS_FOR_AVERAGES} rooms up.") for f in averages]
        return [*map(self._count, self._faults), *averages]

    def _count(self, name: str) -> Finding:
        faults, targets = self._faults[name], sum(len(room.targets) for room in self._rooms)
        summary = f"{_FLAWS[name]}: {len(faults):,}, among {targets:,} targets."
        figures = {"faults": len(faults), "targets": targets}
        return Finding(name, not faults, summary, faults, figures, of_one_task=True)


def _is_generated(room: Room) -> bool:
    """An imported room draws only its targets, so many rest on furniture that is left out."""
    return room.builder == "generated"


def _unjudged(finding: Finding, why: str) -> Finding:
    return replace(finding, passed=None, summary=f"{finding.summary} {why}", faults=())
