"""The paper's diagnostics: success, failure tags and triangulation support."""

import statistics
from collections.abc import Sequence

from benchmark.dialogue import Json
from benchmark.mapping.analysis.notes import MappingNote
from benchmark.mapping.survey import POOR_RAY_RMS_M

MIN_COVERAGE = 0.9
MAX_ERROR_M = 0.2
EARLY_BY_REPLIES = 10
TAGS = ("incomplete_coverage", "low_residual_misplaced", "geometry_cautions", "finished_early")


def row(note: MappingNote) -> Json:
    success = _succeeded(note)
    return {
        "coverage": _coverage(note),
        "center_error_m": statistics.fmean(note.errors_m.values()) if note.errors_m else None,
        "success": success,
        "tags": [] if success else [tag for tag, applies in _tags(note).items() if applies],
    }


def summarize(notes: Sequence[MappingNote]) -> Json:
    failures = [_tags(note) for note in notes if not _succeeded(note)]
    traced = sum(len(note.errors_m) for note in notes if note.conduct)
    supported = sum(len(note.conduct.residuals_m) for note in notes if note.conduct)
    return {
        "successes": len(notes) - len(failures),
        "success_rate": (len(notes) - len(failures)) / len(notes),
        "triangulation_support": supported / traced if traced else None,
        "failure_tags": [_tag_count(tag, failures) for tag in TAGS],
    }


def _coverage(note: MappingNote) -> float:
    return len(note.errors_m) / len(note.ious)


def _succeeded(note: MappingNote) -> bool:
    return _coverage(note) >= MIN_COVERAGE and statistics.fmean(note.errors_m.values()) <= MAX_ERROR_M


def _tags(note: MappingNote) -> dict[str, bool]:
    """The episode's failure tags, as far as its record shows them."""
    tags = {"incomplete_coverage": _coverage(note) < MIN_COVERAGE}
    if conduct := note.conduct:
        trusted = [entity for entity, rms_m in conduct.residuals_m.items() if rms_m <= POOR_RAY_RMS_M]
        tags["low_residual_misplaced"] = any(note.errors_m[entity] > MAX_ERROR_M for entity in trusted)
        tags["geometry_cautions"] = conduct.cautioned
        tags["finished_early"] = (conduct.replies_left or 0) >= EARLY_BY_REPLIES
    return tags


def _tag_count(tag: str, failures: Sequence[dict[str, bool]]) -> Json:
    told = [tags[tag] for tags in failures if tag in tags]
    return {"tag": tag, "episodes": None if failures and not told else sum(told), "of": len(told)}
