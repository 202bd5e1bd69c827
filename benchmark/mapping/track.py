from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmark.agents.interface import Observer
from benchmark.analysis import Analyst
from benchmark.dialogue import Call, Json, Prompt, Reply, Usage
from benchmark.episode import Environment
from benchmark.findings import Inspection
from benchmark.mapping import files
from benchmark.mapping.ablations import ABLATIONS
from benchmark.mapping.baselines import AGENT_BASELINES, BASELINES
from benchmark.mapping.environment import MappingEnvironment
from benchmark.mapping.paper import PAPER
from benchmark.mapping.preflight import MappingPreflight
from benchmark.mapping.prompts import TEXTS
from benchmark.mapping.scoring import MEASURES, METRICS, SCORERS
from benchmark.mapping.uploaded import MappingRun
from benchmark.track import Budgets, Recipe, StandardSplit, TaskSource, Teacher, Track
from benchmark.uploads.files import RunFiles
from benchmark.uploads.recorded import RecordedRun
from benchmark.uploads.traced import TRACED_RUN_FILES
from scenes.blobs import Blobs, Digest
from scenes.datasets.paths import Folder
from scenes.official import open_dataset
from scenes.render import Renderer
from scenes.room import Room
from scenes.rooms import GENERATOR_VERSION
from scenes.rooms.levels import LEVELS
from scenes.scene import load_scene, simulator_of

# Round figures behind the estimate of cost; docs/endpoints.md says where they come from.
OPENING_TOKENS = 3_500
PICTURE_TOKENS = 200
RESULT_TOKENS_PER_TURN = 400
REPLY_TOKENS = 800


class MappingTrack(Track[Room]):
    name = "mapping"
    title = "SpatialScout"
    summary = (
        "A model gets one picture of a room, a camera that it can move, and a list of objects. "
        "It has 100 replies to say where each object is, in metres."
    )
    position = 1
    protocol_version = 1
    generator_version = GENERATOR_VERSION
    prompts = TEXTS
    task_type = Room
    budgets = Budgets(max_turns=100, max_pictures=100)
    ablations = ABLATIONS
    metrics = METRICS
    measures = MEASURES
    paper = PAPER
    scorers = SCORERS
    default_scorer = "official"
    baselines = BASELINES
    agent_baselines = AGENT_BASELINES
    standard_splits = (StandardSplit("dev", 10), StandardSplit("hidden", 80, hidden=True))
    levels = tuple(LEVELS)
    scores_file_stem = "eight_metrics"
    upload_files = (*TRACED_RUN_FILES, files.TRUTH_FILE, files.PREDICTIONS_FILE)

    def import_tasks(self, folder: Folder, blobs: Blobs, options: Json) -> TaskSource[Room]:
        dataset = open_dataset(folder, batch=options.get("batch"))
        return TaskSource(dataset.names, lambda name: dataset.load_room(name, blobs), scorer="official")

    def generate_tasks(self, seeds: Sequence[bytes], blobs: Blobs, options: Json) -> TaskSource[Room]:
        from scenes.rooms import generate_room  # slow to load, and seldom needed
        from scenes.rooms.stocked import catalogue_for

        catalogue, options = catalogue_for(options)
        level = LEVELS[options.get("level", self.levels[0])]

        def generate(seed: bytes, name: str, index: int) -> Room:
            return generate_room(
                seed=seed, name=name, index=index, blobs=blobs, level=level, catalogue=catalogue
            )

        recipe = Recipe(self.generator_version, options, list(seeds))
        return TaskSource.generated("room", recipe, generate, scorer="interchangeable")

    def inspection(self, blobs: Blobs, renderer: Renderer, scorer: str) -> Inspection[Room]:
        from benchmark.mapping.checks import RoomInspection  # slow to load, and seldom needed

        return RoomInspection(blobs, renderer, self.budgets, scorer)

    def analyst(self, scorer: str, budgets: Budgets) -> Analyst[Room, Any]:
        from benchmark.mapping.analysis import MappingAnalyst  # slow to load, and seldom needed

        return MappingAnalyst(scorer, budgets)

    def scene_of(self, task: Room) -> str:
        return task.scene

    def files_of(self, task: Room, blobs: Blobs) -> set[Digest]:
        if simulator_of(blobs, task.scene):
            return {task.scene}
        return {task.scene, *load_scene(blobs, task.scene).assets}

    def environment(self, task: Room, renderer: Renderer, budgets: Budgets) -> Environment:
        return MappingEnvironment(task, renderer, budgets)

    def teacher(self, task: Room, renderer: Renderer) -> Teacher:
        from benchmark.mapping.explorers.teacher import teacher_for  # slow to load, and seldom needed

        observer = Observer(self.environment(task, renderer, self.budgets).briefing)
        teach = teacher_for(task, renderer)

        def reply(prompt: Prompt) -> Reply:
            text, calls = teach(observer.observe(prompt))
            return Reply(text, [Call(call["name"], call["arguments"]) for call in calls])

        return reply

    def preflight(self, blobs: Blobs, renderer: Renderer, budgets: Budgets) -> Environment:
        return MappingPreflight(blobs, renderer, budgets)

    def typical_usage(self, budgets: Budgets) -> Sequence[Usage]:
        def text_tokens(turn: int) -> int:
            return OPENING_TOKENS + turn * (RESULT_TOKENS_PER_TURN + REPLY_TOKENS)

        def usage(turn: int) -> Usage:
            shown = min(turn + 1, budgets.pictures_at_once)
            # Taking a picture out changes the history from there on, so only what is before it is cached.
            cached = text_tokens(turn - shown) if shown <= turn < budgets.max_pictures else None
            return Usage(text_tokens(turn) + shown * PICTURE_TOKENS, REPLY_TOKENS, cached)

        return [usage(turn) for turn in range(budgets.max_turns)]

    def write_episode(self, folder: Path, task: Room, answer: Json | None) -> None:
        files.write_episode(folder, task, answer)

    def read_episodes(self, run: RunFiles) -> Mapping[str, tuple[Room, Json | None]]:
        return files.read_episodes(run)

    def read_upload(self, run: RunFiles) -> RecordedRun[Room]:
        return MappingRun(self, run)
