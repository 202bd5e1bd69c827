"""The `detector` baseline: `tour`'s eyes on an agent that explores. It knows only what a model is sent."""

import re
from itertools import islice

import cv2
import numpy as np
from scipy.special import expit

from benchmark.agents.interface import Action, Observation
from benchmark.mapping.explorers.camera import call, to_task_frame
from benchmark.mapping.explorers.explorer import OPENING, Explorer
from benchmark.mapping.explorers.grouping import candidates
from benchmark.mapping.explorers.naming import give_names
from benchmark.mapping.explorers.shapes import SIGHTING
from benchmark.vision.detector import Detector, shared_detector

# Counts and not times, so that play repeats. A detection takes up to 1.1 s, and a room may take 120.
MOST_DETECTIONS, MOST_CANDIDATES, VIEWS_PER_REPLY = 80, 250, 5
BOXES_PER_PICTURE, MIN_SCORE, SAME_BOX_IOU = 30, 0.008, 0.65


class DetectorAgent:
    def __init__(self, detector: Detector | None = None) -> None:
        self._detector = detector or shared_detector()
        self._first: Observation | None = None
        self._search: _Search | None = None

    def __call__(self, observation: Observation) -> Action:
        if self._first is None:
            self._first = observation
            return OPENING
        if self._search is None:
            self._search = _Search(self._detector, Explorer(self._first, observation["results"][0]))
        return self._search.reply(observation)


def in_words(group: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", group).lower()


class _Search:
    """The episode from when the objects are listed."""

    def __init__(self, detector: Detector, explorer: Explorer) -> None:
        names = [in_words(group) for group in explorer.ids]
        self._detector, self._explorer, self._queries = detector, explorer, detector.embed(names)
        self._sightings, self._logits = np.zeros(0, SIGHTING), np.zeros((0, len(names)))

    def reply(self, observation: Observation) -> Action:
        """Each reply submits all that is known, so an episode that is cut short keeps it."""
        explorer = self._explorer
        for picture in (new := explorer.read(observation)):
            self._look(picture)
        left = min(MOST_DETECTIONS - len(explorer.pictures), explorer.pictures_left) if new else 0
        found = islice(candidates(self._sightings, self._logits), MOST_CANDIDATES)
        things, rivals = give_names(found, explorer, is_final=left <= 0)
        predictions = [
            {"id": entity, "xyz_m": to_task_frame(thing.shape.center_m).round(4)}
            for entity, thing in things.items()
        ]
        submit = call("submit_positions", predictions=predictions)
        if left <= 0:
            return [submit, call("finish_mapping")]
        known = sum(thing.belief for thing in things.values())
        views = explorer.plan([*things.values(), *rivals], min(VIEWS_PER_REPLY, left), found=known)
        return [submit, *explorer.calls_for(views)]

    def _look(self, picture: int) -> None:
        boxes, logits = self._detector.detect(self._explorer.pictures[picture].jpeg, self._queries)
        lows, sizes, scores = boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, 2:], expit(logits.max(axis=1))
        distinct = cv2.dnn.NMSBoxes(np.c_[lows, sizes].tolist(), scores.tolist(), MIN_SCORE, SAME_BOX_IOU)
        kept = list(distinct[:BOXES_PER_PICTURE])
        found = self._explorer.sightings(picture, np.c_[lows, lows + sizes][kept].clip(0, 1), edge=0.012)
        found["weight"] = scores[kept] / (scores[kept] + 0.15)
        is_of_use = found["is_cut"].sum(axis=1) <= 2  # A box with one true side fits almost anything.
        self._sightings = np.concatenate([self._sightings, found[is_of_use]])
        self._logits = np.concatenate([self._logits, logits[kept][is_of_use]])
