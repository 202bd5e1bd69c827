from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmark.analysis import Analyst
from benchmark.dialogue import Json, Reply, Usage
from benchmark.driving import files, format_1
from benchmark.driving.analysis import DrivingAnalyst
from benchmark.driving.baselines import BASELINES
from benchmark.driving.checks import ScenarioInspection
from benchmark.driving.drive import STEPS_PER_DECISION
from benchmark.driving.environment import PICTURE_PX, DrivingEnvironment, DrivingPreflight
from benchmark.driving.paper import PAPER
from benchmark.driving.prompts import TEXTS
from benchmark.driving.scoring import MEASURES, METRICS, SCORERS
from benchmark.driving.uploaded import DrivingRun
from benchmark.episode import Environment
from benchmark.findings import Inspection
from benchmark.scores.metrics import Ranking
from benchmark.track import Budgets, Recipe, StandardSplit, TaskSource, Teacher, Track
from benchmark.uploads.files import RunFiles
from benchmark.uploads.recorded import RecordedRun
from benchmark.uploads.traced import TRACED_RUN_FILES
from scenes.base.errors import InputError
from scenes.blobs import Blobs, Digest
from scenes.datasets.paths import Folder
from scenes.render import Renderer
from scenes.traffic.scenario import MAX_STEPS, Scenario

# Round figures behind the estimate of cost; docs/driving.md says where they come from.
DECISIONS, PROMPT_TOKENS, PICTURE_TOKENS, REPLY_TOKENS = 30, 500, 1_700, 300


class DrivingTrack(Track[Scenario]):
    name = "driving"
    title = "MetaVQA driving"
    summary = (
        "A model drives a car through traffic. Every half second it gets a marked picture, its speed and "
        "the way to its destination, and picks one of eight actions."
    )
    position = 3
    protocol_version = 2
    generator_version = 2
    prompts = TEXTS
    task_type = Scenario
    # Enough replies for the longest scenario. With no history, a model never holds a second picture.
    budgets = Budgets(max_turns=MAX_STEPS // STEPS_PER_DECISION, max_pictures=1, picture_size_px=PICTURE_PX)
    metrics = METRICS
    ranking = Ranking("safe_arrival", "route_completion")
    measures = MEASURES
    paper = PAPER
    scorers = SCORERS
    default_scorer = "light-vehicle"
    baselines = BASELINES
    standard_splits = (StandardSplit("driving-dev", 10), StandardSplit("driving-hidden", 120, hidden=True))
    scores_file_stem = "driving_metrics"
    upload_files = (*TRACED_RUN_FILES, files.SCENARIO_FILE, files.DRIVE_FILE)

    def import_tasks(self, folder: Folder, blobs: Blobs, options: Json) -> TaskSource[Scenario]:
        from scenes.traffic.importing import find_scenarios, import_scenario

        paths = find_scenarios(folder)
        return TaskSource(
            list(paths), lambda name: import_scenario(folder.fetch(paths[name])), self.default_scorer
        )

    def generate_tasks(self, seeds: Sequence[bytes], blobs: Blobs, options: Json) -> TaskSource[Scenario]:
        from scenes.traffic.generate import KINDS, generate_scenario

        def generate(seed: bytes, name: str, index: int) -> Scenario:
            return generate_scenario(seed, KINDS[index % len(KINDS)])

        recipe = Recipe(self.generator_version, {}, list(seeds))
        return TaskSource.generated("scenario", recipe, generate, scorer=self.default_scorer)

    def inspection(self, blobs: Blobs, renderer: Renderer, scorer: str) -> Inspection[Scenario]:
        return ScenarioInspection()

    def analyst(self, scorer: str, budgets: Budgets) -> Analyst[Scenario, Any]:
        return DrivingAnalyst()

    def scene_of(self, task: Scenario) -> str:
        raise InputError(
            "A traffic scenario moves, and has no one scene to draw. `scout run` saves its frames."
        )

    def files_of(self, task: Scenario, blobs: Blobs) -> set[Digest]:
        return set()

    def environment(self, task: Scenario, renderer: Renderer, budgets: Budgets) -> Environment:
        return DrivingEnvironment(task, renderer, budgets)

    def teacher(self, task: Scenario, renderer: Renderer) -> Teacher:
        from benchmark.driving.teacher import decisions  # slow to load, and seldom needed

        drive = decisions(task)
        return lambda prompt: Reply(next(drive).reply, ())

    def preflight(self, blobs: Blobs, renderer: Renderer, budgets: Budgets) -> Environment:
        return DrivingPreflight(renderer, budgets)

    def typical_usage(self, budgets: Budgets) -> Sequence[Usage]:
        picture_tokens = round(PICTURE_TOKENS * (budgets.picture_size_px / PICTURE_PX) ** 2)
        return [Usage(PROMPT_TOKENS + picture_tokens, REPLY_TOKENS)] * min(DECISIONS, budgets.max_turns)

    def write_episode(self, folder: Path, task: Scenario, answer: Json | None) -> None:
        files.write_episode(folder, task, answer)

    def read_episodes(self, run: RunFiles) -> Mapping[str, tuple[Scenario, Json | None]]:
        return files.read_episodes(run)

    def upgrade_run(self, folder: Path, api: str) -> None:
        format_1.supply_actions(folder, api=api)

    def read_upload(self, run: RunFiles) -> RecordedRun[Scenario]:
        return DrivingRun(self, run)
