"""What a kind of test supplies. The queue, ranking and run folders know tracks only through this."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeAlias, TypeVar

import msgspec

from benchmark.analysis import Analyst
from benchmark.dialogue import Call, Json, Prompt, Usage
from benchmark.episode import Environment
from benchmark.findings import Inspection
from benchmark.scores.metrics import Metric, Tally
from benchmark.scores.papers import Paper
from scenes.base.errors import InputError
from scenes.blobs import Blobs, Digest
from scenes.datasets.paths import Folder
from scenes.render import DEFAULT_LOOK, Renderer

if TYPE_CHECKING:
    from benchmark.uploads.files import RunFiles
    from benchmark.uploads.recorded import RecordedRun

TaskT = TypeVar("TaskT")

Script: TypeAlias = Generator[Sequence[Call] | str, Prompt, None]
"""A baseline in play: it yields each reply, as calls or as text, and is sent the prompt that follows."""


class Budgets(msgspec.Struct, frozen=True, omit_defaults=True):
    """What an episode is played under. A track has its own, and an ablation changes them."""

    max_turns: int
    max_pictures: int
    picture_size_px: int = 384  # as sent
    without_tools: tuple[str, ...] = ()
    prompts: dict[str, str] = {}  # texts that replace the track's, by name

    def changed(self, **changes: Any) -> "Budgets":
        """A change that is None or empty is no change."""
        return msgspec.structs.replace(self, **{name: value for name, value in changes.items() if value})

    def differences(self, standard: "Budgets") -> list[str]:
        phrases = {
            "max_turns": f"{self.max_turns} replies",
            "max_pictures": f"{self.max_pictures} pictures",
            "picture_size_px": f"pictures of {self.picture_size_px} px",
            "without_tools": f"no {', '.join(self.without_tools)}",
            "prompts": "its own prompts",
        }
        return [text for name, text in phrases.items() if getattr(self, name) != getattr(standard, name)]


@dataclass(frozen=True)
class Scorer(Generic[TaskT]):
    version: int
    tally: Callable[[TaskT, Json | None], Tally]  # a missing episode has no answer, and scores the worst
    change: str = "A new release of Scout changed the scorer."  # the reason in a board's public history


@dataclass(frozen=True)
class Baseline(Generic[TaskT]):
    title: str
    script: Callable[[TaskT, Renderer], Script]
    reads_truth: bool = False
    looks: bool = True  # No picture is drawn or stored for one that does not.


class Recipe(msgspec.Struct, frozen=True):
    """How a split was generated: enough to make it again, or to make more tasks of its kind."""

    generator_version: int
    options: Json
    seeds: list[bytes]  # the tasks' own, which say nothing about the seed that they came from


@dataclass(frozen=True)
class TaskSource(Generic[TaskT]):
    """Tasks that are made or loaded one at a time, and the scorer that suits them."""

    names: Sequence[str]
    load: Callable[[str], TaskT]
    scorer: str
    recipe: Recipe | None = None
    look: str = DEFAULT_LOOK

    @classmethod
    def generated(
        cls, noun: str, recipe: Recipe, make: Callable[[bytes, str, int], TaskT], *, scorer: str
    ) -> "TaskSource[TaskT]":
        """One task for each of the recipe's seeds. `make` is given its seed, name and index."""
        indices = {f"{noun}_{index:03d}": index for index in range(len(recipe.seeds))}

        def load(name: str) -> TaskT:
            return make(recipe.seeds[indices[name]], name, indices[name])

        return cls(list(indices), load, scorer, recipe)


def refuse_options(track_name: str, options: Json) -> None:
    if given := [name for name, value in options.items() if value]:
        raise InputError(f"--{given[0]} does not apply to the {track_name} track.")


class Track(Protocol[TaskT]):
    name: str
    title: str
    summary: str
    protocol_version: int
    task_type: type[TaskT]
    budgets: Budgets
    metrics: Sequence[Metric]
    headline: Metric
    measures: Sequence[Metric]  # shown beside the scores, to explain them
    paper: Paper | None
    scorers: Mapping[str, Scorer[TaskT]]
    default_scorer: str
    baselines: Mapping[str, Baseline[TaskT]]
    control_count: int  # fresh tasks mixed into a hidden run whose endpoint could have kept the split
    scores_file_stem: str  # of the JSON and CSV files at the top of a run folder
    upload_files: Sequence[str]  # patterns for the names of the files that an upload keeps

    def import_tasks(self, folder: Folder, blobs: Blobs, options: Json) -> TaskSource[TaskT]:
        """Each task must fetch every file that it is made from, so that a resumed import sees changes."""

    def generate_tasks(self, seeds: Sequence[bytes], blobs: Blobs, options: Json) -> TaskSource[TaskT]: ...

    def inspection(self, blobs: Blobs, renderer: Renderer, scorer: str) -> Inspection[TaskT]:
        """The checks that `scenes check` runs on a split that has this scorer."""

    def analyst(self, scorer: str, budgets: Budgets) -> Analyst[TaskT, Any]:
        """The diagnostics and figure data of a run that was played under these budgets."""

    def scene_of(self, task: TaskT) -> str: ...

    def files_of(self, task: TaskT, blobs: Blobs) -> set[Digest]:
        """Every blob that playing this task needs, apart from the task's own."""

    def environment(self, task: TaskT, renderer: Renderer, budgets: Budgets) -> Environment:
        """Raises InputError for an ablation that this track cannot play."""

    def preflight(self, blobs: Blobs, renderer: Renderer, budgets: Budgets) -> Environment:
        """A short episode on a task of no split. It ends as finished if the endpoint can play this track."""

    def typical_usage(self, budgets: Budgets) -> Sequence[Usage]:
        """Each turn of an episode that uses its whole budget, with no caching, for estimates of cost."""

    def write_episode(self, folder: Path, task: TaskT, answer: Json | None) -> None:
        """The truth and the answer, in the files that this field's tools read."""

    def read_episodes(self, run: "RunFiles") -> Mapping[str, tuple[TaskT, Json | None]]:
        """The inverse of `write_episode`, by task name. It takes the files at their word."""

    def read_upload(self, run: "RunFiles") -> "RecordedRun[TaskT]":
        """Trusts nothing in the files. Raises InputError if they cannot be replayed."""
