"""Scores by room type, category and object size, each pooled over objects."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from benchmark.analysis import MIN_HIDDEN_TASKS
from benchmark.dialogue import Json
from benchmark.mapping.analysis.notes import MappingNote
from scenes.room import Room, Target

SIZE_EDGES_M = (0.15, 0.3, 0.6, 1.2)  # of the longest side
SIZES = ("under 15 cm", "15 to 30 cm", "30 to 60 cm", "60 to 120 cm", "120 cm or more")

Members: TypeAlias = list[tuple[int, float | None]]  # for each object, its room's number and its IoU


def summarize(notes: Sequence[MappingNote], *, hidden: bool) -> Json:
    def rows(name_of: Callable[[Room, Target], str]) -> list[Json]:
        groups: dict[str, Members] = defaultdict(list)
        for number, note in enumerate(notes):
            for target, iou in zip(note.room.targets, note.ious, strict=True):
                groups[name_of(note.room, target)].append((number, iou))
        names = _safe_to_show(groups) if hidden else groups
        return [_row(name, groups[name], hidden=hidden) for name in sorted(names)]

    return {
        "by_room_type": rows(_room_type),
        "by_category": rows(lambda room, target: target.group),
        "by_size": sorted(rows(_size), key=lambda row: SIZES.index(row["name"])),
    }


def _room_type(room: Room, target: Target) -> str:
    """The room's type. The official scenes have none, and say only who built them."""
    is_official = room.builder != "generated" and room.kind in ("room", "apartment")
    return room.builder if is_official else room.kind


def _size(room: Room, target: Target) -> str:
    return SIZES[bisect_right(SIZE_EDGES_M, target.size_m.max())]


def _row(name: str, members: Members, *, hidden: bool) -> Json:
    ious = [iou for _, iou in members if iou is not None]
    return {
        "name": name,
        "mean_iou": math.fsum(ious) / len(members),
        "coverage": len(ious) / len(members),
        "targets": None if hidden else len(members),
        "rooms": None if hidden else len({room for room, _ in members}),
    }


def _safe_to_show(groups: dict[str, Members]) -> list[str]:
    """The run's total less the groups shown gives the rest, so the rest must span enough rooms too."""
    shown = sorted((name for name in groups if _blends(groups[name])), key=lambda name: -len(groups[name]))
    while shown and len(shown) < len(groups):
        if _blends(member for name in groups.keys() - shown for member in groups[name]):
            break
        shown.pop()
    return shown


def _blends(members: Iterable[tuple[int, float | None]]) -> bool:
    rooms, answered = set(), set()
    for room, iou in members:
        rooms.add(room)
        if iou is not None:
            answered.add(room)
    return len(rooms) >= MIN_HIDDEN_TASKS and not 0 < len(answered) < MIN_HIDDEN_TASKS
