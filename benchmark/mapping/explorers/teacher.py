"""The teacher, whose episodes are demonstrations for a model to imitate.

Of the truth it reads only which object is at each pixel of the pictures that it has taken. It takes one view
a reply, marks centres, has the tool triangulate them, and submits what the tool answers.
"""

import math
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import find_objects

from benchmark.agents.interface import Observation
from benchmark.dialogue import Json
from benchmark.mapping.explorers.camera import call, lengths, to_task_frame, unit
from benchmark.mapping.explorers.explorer import OPENING, Explorer
from benchmark.mapping.explorers.planner import Purpose, Thing, View, precision
from benchmark.mapping.explorers.shapes import Noise, Sightings, fit
from benchmark.mapping.survey import LENS, to_world
from scenes.camera import Floats, Pose
from scenes.render import Renderer
from scenes.room import Room

NOISE = Noise(rad=0.002, share=0.015, hidden_odds=4.0)
MIN_VISIBLE_PX = 40  # A model could not be expected to notice less.
MOST_REPLIES, VIEWS_PER_PLAN, MARKED_PER_REPLY = 100, 4, 4
GOOD_PRECISION, MIN_PARALLAX_DEG, MIN_WORTH = 0.75, 4.0, 0.06

IdReader: TypeAlias = Callable[[Pose], NDArray[np.int32]]
"""For a picture's pose in the level frame, each pixel's place in the list of entities, from 1; or 0."""


class Lesson(NamedTuple):
    """One reply. Its calls are an action for `scoutkit`."""

    text: str
    calls: list[Json]


_Lessons: TypeAlias = Generator[Lesson, Observation, None]


def teacher_for(room: Room, renderer: Renderer) -> "Teacher":
    """A teacher for one episode under the standard budgets. Call it with each observation."""
    return Teacher(id_reader(room, renderer))


def id_reader(room: Room, renderer: Renderer) -> IdReader:
    def read_ids(pose: Pose) -> NDArray[np.int32]:
        x, y, z = to_world(room, to_task_frame(pose.position)).tolist()
        return renderer.object_ids(
            room.scene, Pose(x, y, z, room.start.yaw_deg + pose.yaw_deg, pose.pitch_deg), LENS
        )

    return read_ids


class Teacher:
    def __init__(self, read_ids: IdReader) -> None:
        self._read_ids = read_ids
        self._lessons: _Lessons | None = None
        self._replies_left = MOST_REPLIES
        self._things: dict[str, Thing] = {}  # by the id that it is submitted under
        self._named: dict[int, str] = {}
        self._marked_m: dict[str, Floats] = {}  # where each centre was thought to be when it was last marked
        self._fixes: list[Json] = []  # triangulated, and not yet submitted

    def __call__(self, observation: Observation) -> Lesson:
        if self._lessons is None:
            self._lessons = self._teach(observation)
            return next(self._lessons)
        self._replies_left -= 1
        return self._lessons.send(observation)

    def _teach(self, first: Observation) -> _Lessons:
        observation = yield Lesson("I list the objects, and take a second picture for depth.", OPENING)
        self._entities = observation["results"][0]["entities"]
        self._explorer = Explorer(first, observation["results"][0])
        self._read(observation)
        while views := self._plan():
            for view in views:
                yield from self._reply(self._reason_for(view), self._explorer.calls_for([view]))
            while len(ready := self._to_mark(GOOD_PRECISION)) >= MARKED_PER_REPLY and self._has_time():
                yield from self._mark(ready)
        while (ready := self._to_mark(0.0)) and self._replies_left > 1:
            yield from self._mark(ready)
        placed = f"I have placed {len(self._marked_m)} of the {len(self._entities)} objects"
        yield from self._reply(f"{placed}, and finish.", [call("finish_mapping")])

    def _plan(self) -> list[View]:
        if not (self._has_time() and self._explorer.pictures_left):
            return []
        things = list(self._things.values())
        views = self._explorer.plan(things, VIEWS_PER_PLAN, found=len(things))
        least_worth = MIN_WORTH if len(self._things) == len(self._entities) else 0.0
        return [view for view in views if view.worth > least_worth]

    def _has_time(self) -> bool:
        """Whether a plan's views would leave enough replies to mark what waits, and to finish."""
        return self._replies_left > VIEWS_PER_PLAN + len(self._to_mark(0.0)) / MARKED_PER_REPLY + 3

    def _reply(self, text: str, calls: list[Json]) -> _Lessons:
        if self._fixes:
            text = f"I submit what I triangulated. {text}"
            calls = [call("submit_positions", predictions=self._fixes), *calls]
        self._read((yield Lesson(text, calls)))

    def _read(self, observation: Observation) -> None:
        self._fixes = [
            {"id": result["id"], "xyz_m": [round(value, 3) for value in result["xyz_m"]]}
            for result in observation["results"]
            if "ray_rms_m" in result
        ]
        for picture in self._explorer.read(observation):
            ids = self._read_ids(self._explorer.pictures[picture].pose)
            boxes = {
                number: np.array([at[1].start, at[0].start, at[1].stop, at[0].stop]) / len(ids)
                for number, at in enumerate(find_objects(ids), 1)
                if at and number <= len(self._entities) and (ids[at] == number).sum() >= MIN_VISIBLE_PX
            }
            found = self._explorer.sightings(picture, np.reshape([*boxes.values()], (-1, 4)), edge=0.001)
            for index, number in enumerate(boxes):
                self._add(number, found[index : index + 1])

    def _add(self, number: int, sightings: Sightings) -> None:
        group = self._entities[number - 1]["group"]
        if number in self._named:
            sightings = np.concatenate([self._things[self._named[number]].sightings, sightings])
        else:  # Nothing in a picture says which id of a group an object has, so it gets the first free one.
            self._named[number] = next(i for i in self._explorer.ids[group] if i not in self._things)
        self._things[self._named[number]] = Thing(group, fit(sightings, NOISE), sightings)

    def _to_mark(self, least_precision: float) -> dict[str, list[Json]]:
        """The marks of each thing that is unmarked or, once the looking is over, has been found elsewhere."""
        marks = {}
        for entity, thing in self._things.items():
            moved_m = abs(thing.shape.center_m - self._marked_m.get(entity, np.inf))
            has_moved = lengths(moved_m) > 0.002 + 0.06 * thing.shape.half_extents_m.min()
            is_due = has_moved and not (least_precision and entity in self._marked_m)
            if is_due and precision(thing.sightings) >= least_precision and (found := self._marks(thing)):
                marks[entity] = found
        return marks

    def _marks(self, thing: Thing) -> list[Json]:
        """Its centre in the two pictures that fix it best: those from near by, and at a wide angle."""
        seen = []
        for index in thing.sightings["picture"]:
            picture = self._explorer.pictures[index]
            offset_m = thing.shape.center_m - picture.pose.position
            pixel = LENS.project(offset_m[None] @ picture.pose.rotation)[0].round()
            if ((pixel >= 0) & (pixel < LENS.width)).all():
                seen.append((offset_m, {"frame": picture.name, "pixel_xy": pixel.astype(int).tolist()}))
        if len(seen) < 2:
            return []
        offsets_m = np.array([offset_m for offset_m, _ in seen])
        sines = np.sqrt((1 - (unit(offsets_m) @ unit(offsets_m).T) ** 2).clip(min=0))
        sines[sines < math.sin(math.radians(MIN_PARALLAX_DEG))] = 0
        merits = sines / (lengths(offsets_m) + lengths(offsets_m)[:, None])
        best = np.unravel_index(merits.argmax(), merits.shape)
        return [seen[index][1] for index in best] if merits.any() else []

    def _mark(self, ready: dict[str, list[Json]]) -> _Lessons:
        entities = list(ready)[:MARKED_PER_REPLY]
        again = ", again where I have better views" * any(entity in self._marked_m for entity in entities)
        self._marked_m |= {entity: self._things[entity].shape.center_m for entity in entities}
        calls = [
            call("triangulate_observations", id=entity, observations=ready[entity]) for entity in entities
        ]
        names = _in_words([self._things[entity].group for entity in entities])
        yield from self._reply(f"I have seen {names} from two sides, so I mark the centres{again}.", calls)

    def _reason_for(self, view: View) -> str:
        if view.subject:
            frame = self._explorer.pictures[view.subject.sightings["picture"][-1]].name
            return f"I need a closer look at {_in_words([view.subject.group])} in {frame}, from another side."
        if view.purpose is Purpose.LOOK_ROUND:
            return "I turn to see the rest of this room, with two pictures for depth."
        if view.purpose is Purpose.EXPLORE:
            return "I go to where I can see floor that no picture shows yet, and take two pictures for depth."
        missing = [g for g, ids in self._explorer.ids.items() if ids[-1] not in self._things]
        sought = f", since I still lack {_in_words(missing[:3])}" if missing else ""
        return f"I look more closely at furniture that I have not seen well{sought}."


def _in_words(groups: Sequence[str]) -> str:
    *others, last = (f"the {group.replace('_', ' ')}" for group in dict.fromkeys(groups))
    return f"{', '.join(others)} and {last}" if others else last
