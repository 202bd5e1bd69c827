"""An uploaded mapping run: its traces are replayed, and its predictions.json is checked against them."""

import math
from typing import Any

from benchmark.clients.loose_json import as_objects, as_text, dump, printable
from benchmark.dialogue import Call, Ending, Json
from benchmark.mapping.audit import POSE_TOLERANCE, MappingAudit
from benchmark.mapping.files import EPISODE_MARKERS, PREDICTIONS_FILE, stated_predictions
from benchmark.track import Track
from benchmark.uploads.files import RunFiles
from benchmark.uploads.recorded import Discrepancy, ReplayedEpisode
from benchmark.uploads.replay import TraceReplay
from benchmark.uploads.traced import TracedRun
from scenes.room import Room

SAME_POINT_M = 1e-9  # Some tools write a number again with 15 digits.
MIN_SHARE_OF_KNOWN_IDS = 0.8


class MappingRun(TracedRun):
    def __init__(self, track: Track[Room], files: RunFiles) -> None:
        super().__init__(track, files, EPISODE_MARKERS)
        self.names = self._names(self._stated)

    def fits(self, name: str, task: Room) -> bool:
        """Judged by what the model was told or gave back. The uploaded ground truth is never read."""
        known = MappingAudit(task, self.about.budgets).survey.ids  # which also refuses impossible ablations
        if not (listing := self._traces.first_result(name, "list_entities")):
            return _mostly_in(known, list(self._stated(name) or ()))
        radius = listing.get("target_radius_m")
        if isinstance(radius, int | float) and abs(radius - task.target_radius_m) > POSE_TOLERANCE:
            return False
        return _mostly_in(known, [as_text(row.get("id")) for row in as_objects(listing.get("entities"))])

    def replay(self, name: str, task: Room) -> ReplayedEpisode:
        audit, stated = MappingAudit(task, self.about.budgets), self._stated(name)
        if name not in self._traces.paths:
            return _without_trace(name, audit, stated or {})
        replay = TraceReplay(name, audit, api=self.about.api, max_turns=self.about.budgets.max_turns)
        replayed = self._traces.replayed(name, replay)
        if stated is None:
            return replayed
        # The official harness saves predictions at once and results later, so a crash can leave the file
        # ahead.
        complaints = _compare(stated, audit.survey.predictions)
        audit.expect(None)
        for call in replay.unanswered:
            if complaints and call.name == "submit_positions":
                audit.execute(audit.as_the_harness_reads(call))
                complaints = _compare(stated, audit.survey.predictions) and complaints
        found = [Discrepancy(name, PREDICTIONS_FILE, None, complaint) for complaint in complaints]
        return replayed.with_discrepancies(*found)

    def _stated(self, name: str) -> dict[str, Any] | None:
        return stated_predictions(self._files, self._folders[name])


def _mostly_in(known: set[str], ids: list[str]) -> bool:
    return sum(entity in known for entity in ids) >= MIN_SHARE_OF_KNOWN_IDS * len(ids)


def _without_trace(name: str, audit: MappingAudit, stated: Json) -> ReplayedEpisode:
    rows = [{"id": entity, "xyz_m": list(point)} for entity, point in stated.items()]
    result = audit.execute(Call("submit_positions", {"predictions": rows}))
    refusals = {
        "rejected_unknown_ids": "is no object of this scene",
        "rejected_outside_radius": "is too far away",
    }
    found = [
        Discrepancy(name, PREDICTIONS_FILE, None, f"{printable(entity, 150)} {why}, and does not count.")
        for key, why in refusals.items()
        for entity in result[key]
    ]
    return ReplayedEpisode(Ending.UNTRACED, audit.answer(), discrepancies=found)


def _compare(stated: Json, submitted: Json) -> list[str]:
    complaints = []
    for entity in stated | submitted:
        shown, here, there = printable(entity, 150), stated.get(entity), submitted.get(entity)
        if there is None:
            complaints.append(f"{shown} is predicted here, but was never submitted in the trace.")
        elif here is None:
            complaints.append(f"{shown} was submitted in the trace, but is not here.")
        elif math.dist(here, there) > SAME_POINT_M:
            complaints.append(f"{shown} is at {dump(here)} here, but the trace submitted {dump(there)}.")
    return complaints
