"""The base class of a track. The queue, ranking and run folders know tracks only through it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

import msgspec

from benchmark.ablations import OF_EVERY_TRACK, Ablation
from benchmark.analysis import Analyst, PlainAnalyst
from benchmark.budgets import Budgets as Budgets
from benchmark.dialogue import Briefing, Call, Json, Prompt, Reply, Usage
from benchmark.episode import Environment, Model
from benchmark.findings import Inspection, NoInspection
from benchmark.one_question import practice_question
from benchmark.scores.metrics import Metric, Ranking, Tally
from benchmark.scores.papers import Paper
from benchmark.turns.no_renderer import NoRenderer
from benchmark.uploads import plain
from benchmark.uploads.files import RunFiles
from benchmark.uploads.recorded import RecordedRun
from scenes.base.errors import InputError
from scenes.blobs import Blobs, Digest, digests_in
from scenes.datasets.paths import Folder
from scenes.render import DEFAULT_LOOK, Renderer

TaskT = TypeVar("TaskT")

Script: TypeAlias = Generator[Sequence[Call] | str, Prompt, None]
"""A baseline in play: it yields each reply, as calls or as text, and is sent the prompt that follows."""

Teacher: TypeAlias = Callable[[Prompt], Reply]
"""Plays one episode under the standard budgets, for a model to imitate, and says why it acts."""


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
    looks: bool = True  # No picture is drawn or stored for a baseline that does not look.


@dataclass(frozen=True)
class AgentBaseline:
    """A ranked baseline that is given only what a model is. It is slow, so it is queued only by name."""

    title: str
    load: Callable[[Briefing], Model]  # raises InputError if its packages or its weights cannot be had
    is_installed: Callable[[], bool]  # quick, and imports nothing
    demo_split: str = ""  # the standard split on which a new site plays it, where it is installed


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


@dataclass(frozen=True)
class StandardSplit:
    """A generated split that a new site starts with. A public one's seed is its name."""

    slug: str
    count: int
    hidden: bool = False


class Track(ABC, Generic[TaskT]):
    """A subclass sets the first six attributes, and writes `environment` and a way to make tasks."""

    name: str  # the same as its entry point's
    title: str
    summary: str
    task_type: type[TaskT]  # a `msgspec.Struct`
    metrics: Sequence[Metric]
    scorers: Mapping[str, Scorer[TaskT]]

    position = 100  # Tracks are listed by this, and then by name.
    protocol_version = 1  # of new splits. A track also plays and scores every earlier one as it did.
    prompts: Mapping[str, str] = {}  # by name. A new split stores them, and `Budgets.texts` gives them back.
    generator_version = 1  # Raise it when a seed gives another task than in the last release.
    budgets = Budgets(max_turns=1, max_pictures=1)
    ablations: Mapping[str, Ablation] = OF_EVERY_TRACK
    ranking = Ranking()  # of new splits; a stored split keeps its own
    measures: Sequence[Metric] = ()  # shown beside the scores, to explain them
    paper: Paper | None = None
    baselines: Mapping[str, Baseline[TaskT]] = {}
    agent_baselines: Mapping[str, AgentBaseline] = {}
    standard_splits: Sequence[StandardSplit] = ()
    levels: Sequence[str] = ()  # of difficulty, the default first. `generate_tasks` gets others as an option.
    scores_file_stem = "scores"  # of the JSON and CSV files at the top of a run folder
    upload_files: Sequence[str] = plain.FILES  # patterns for the names of the files that an upload keeps

    def ablated(self, names: Iterable[str]) -> tuple[str, ...]:
        """Names of ablations as people type them, as `Budgets.ablations` holds them."""
        chosen = {name.replace("-", "_") for name in names}
        if unknown := chosen - self.ablations.keys():
            known = ", ".join(self.ablations)
            raise InputError(f"There is no ablation named {min(unknown)!r}. Choose from: {known}.")
        return tuple(sorted(chosen))

    def metric(self, key: str) -> Metric:
        """An empty key is the first metric, which ranks every split that names no headline."""
        for metric in self.metrics:
            if key in (metric.key, ""):
                return metric
        known = ", ".join(metric.key for metric in self.metrics)
        raise InputError(f"There is no metric named {key!r}. Choose from: {known}.")

    @cached_property
    def default_scorer(self) -> str:
        return next(iter(self.scorers))

    @abstractmethod
    def environment(self, task: TaskT, renderer: Renderer, budgets: Budgets) -> Environment:
        """Raises InputError for an ablation that this track cannot play."""

    def generate_tasks(self, seeds: Sequence[bytes], blobs: Blobs, options: Json) -> TaskSource[TaskT]:
        raise InputError(f"The {self.name} track has no generator. Try `scout scenes import`.")

    def level_options(self, level: str | None) -> Json:
        """The options of `generate_tasks` for a level. The default has none, so that it has one recipe."""
        if level is None:
            return {}
        if not self.levels:
            raise InputError(f"The {self.name} track has no levels, so leave the level out.")
        if level not in self.levels:
            raise InputError(f"There is no level named {level!r}. Choose from: {', '.join(self.levels)}.")
        return {} if level == self.levels[0] else {"level": level}

    def import_tasks(self, folder: Folder, blobs: Blobs, options: Json) -> TaskSource[TaskT]:
        """Each task must fetch every file that it is made from, so that a resumed import sees changes."""
        raise InputError(f"The {self.name} track imports no dataset. Try `scout scenes generate`.")

    def files_of(self, task: TaskT, blobs: Blobs) -> set[Digest]:
        """Every blob that playing this task needs, apart from the task's own. By default, those it names."""
        return digests_in(msgspec.json.encode(task))

    def scene_of(self, task: TaskT) -> Digest:
        """What `scenes render` draws."""
        raise InputError(f"A task of the {self.name} track has no scene to draw.")

    def inspection(self, blobs: Blobs, renderer: Renderer, scorer: str) -> Inspection[TaskT]:
        """The checks that `scenes check` runs on a split that has this scorer."""
        return NoInspection()

    def analyst(self, scorer: str, budgets: Budgets) -> Analyst[TaskT, Any]:
        """The diagnostics and figure data of a run that was played under these budgets."""
        return PlainAnalyst()

    def preflight(self, blobs: Blobs, renderer: Renderer, budgets: Budgets) -> Environment:
        """A short episode on a task of no split. It ends as finished if the endpoint can play this track."""
        return practice_question(budgets)

    def teacher(self, task: TaskT, renderer: Renderer) -> Teacher:
        raise InputError(f"The {self.name} track has no teacher. `--from RUN` exports a model's episodes.")

    def typical_usage(self, budgets: Budgets) -> Sequence[Usage]:
        """Each turn of an episode that uses its whole budget, with no caching, for estimates of cost."""
        return [Usage(1_000 * (turn + 1), 300) for turn in range(budgets.max_turns)]

    def write_episode(self, folder: Path, task: TaskT, answer: Json | None) -> None:
        """The truth and the answer, in the files that this field's tools read."""
        plain.write_episode(folder, task, answer)

    def read_episodes(self, run: RunFiles) -> Mapping[str, tuple[TaskT, Json | None]]:
        """The inverse of `write_episode`, by task name. It takes the files at their word."""
        return plain.read_episodes(run, self.task_type)

    def read_upload(self, run: RunFiles) -> RecordedRun[TaskT]:
        """Trusts nothing in the files. Raises InputError if they cannot be replayed."""
        return plain.PlainRun(self, run, lambda task, budgets: self.environment(task, NoRenderer(), budgets))

    def upgrade_run(self, folder: Path, api: str) -> None:
        """Called before a run folder of format 1 is resumed, to add what its turns lack."""

    def reads_truth(self, baseline: str) -> bool:
        return baseline in self.baselines and self.baselines[baseline].reads_truth
