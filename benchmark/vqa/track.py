from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import UNSET

from benchmark.analysis import Analyst
from benchmark.dialogue import Json, Reply, Usage
from benchmark.episode import Environment
from benchmark.findings import Inspection
from benchmark.metavqa.marking import DEFAULT_MARKING, Marking
from benchmark.track import Budgets, Recipe, StandardSplit, TaskSource, Teacher, Track
from benchmark.uploads.files import RunFiles
from benchmark.uploads.recorded import RecordedRun
from benchmark.uploads.traced import TRACED_RUN_FILES
from benchmark.vqa import files
from benchmark.vqa.analysis import VqaAnalyst
from benchmark.vqa.baselines import BASELINES
from benchmark.vqa.checks import QuestionInspection
from benchmark.vqa.environment import PROMPTS, VqaEnvironment
from benchmark.vqa.frame import MAX_QUESTIONS, QuestionFrame
from benchmark.vqa.kinds import UNSCORED
from benchmark.vqa.paper import PAPER
from benchmark.vqa.responses import RESPONSE_FILES, response_files
from benchmark.vqa.scoring import METRICS, RANKING, SCORERS
from benchmark.vqa.uploaded import read_upload
from scenes.base.errors import InputError
from scenes.blobs import Blobs, Digest
from scenes.datasets.paths import Folder
from scenes.render import Renderer

if TYPE_CHECKING:
    from benchmark.vqa.shots import Generated

# Round figures behind the estimate of cost; docs/vqa.md says where they come from.
TYPICAL_QUESTIONS, QUESTION_TOKENS, REPLY_TOKENS = 40, 2_200, 200
PREFLIGHT_SEED = bytes(32)  # Every split's seeds are HMACs, so none is this one.


class VqaTrack(Track[QuestionFrame]):
    name = "vqa"
    title = "MetaVQA questions"
    summary = (
        "A model gets a picture from a car's front camera, with numbers on the objects in it. It answers "
        "multiple-choice questions on where they are, and on what would happen if the car moved."
    )
    position = 2
    protocol_version = 1
    generator_version = 2
    prompts = PROMPTS
    task_type = QuestionFrame
    budgets = Budgets(max_turns=MAX_QUESTIONS, max_pictures=1, picture_size_px=1920)
    metrics = METRICS
    ranking = RANKING
    paper = PAPER
    scorers = SCORERS
    default_scorer = "strict"
    baselines = BASELINES
    standard_splits = (StandardSplit("vqa-dev", 10), StandardSplit("vqa-hidden", 40, hidden=True))
    scores_file_stem = "accuracy"
    upload_files = (*TRACED_RUN_FILES, files.FRAME_FILE, files.REPLIES_FILE, *RESPONSE_FILES)

    def import_tasks(self, folder: Folder, blobs: Blobs, options: Json) -> TaskSource[QuestionFrame]:
        from benchmark.vqa.importing import QuestionFile, is_nuscenes  # slow to load, and seldom needed
        from benchmark.vqa.photographs import Photographs

        if is_nuscenes(folder, options.get("batch")):
            photographs, marking = Photographs(folder, options), Marking.of(options)
            photos = photographs.for_a_split()
            return TaskSource(
                list(photos),
                lambda n: _stored(photographs.ask(photos[n]), marking, blobs),
                self.default_scorer,
            )
        file, size_px = QuestionFile(folder, options.get("batch")), self.budgets.picture_size_px
        if unused := options.keys() - {"batch"}:
            flag = f"--{min(unused).replace('_', '-')}"
            raise InputError(f"{flag} is for nuScenes. A question file is taken whole, with its own marks.")
        return TaskSource(
            list(file.frames), lambda n: file.load(n, blobs, size_px=size_px), self.default_scorer
        )

    def generate_tasks(
        self, seeds: Sequence[bytes], blobs: Blobs, options: Json
    ) -> TaskSource[QuestionFrame]:
        from benchmark.vqa.generating import frame_renderer, generate_frame  # slow to load

        renderer, marking = frame_renderer(blobs), Marking.of(options)

        def generate(seed: bytes, name: str, index: int) -> QuestionFrame:
            return _stored(generate_frame(seed, name, renderer, marking, place=index), marking, blobs)

        recipe = Recipe(self.generator_version, marking.options, list(seeds))
        return TaskSource.generated("frame", recipe, generate, scorer=self.default_scorer)

    def inspection(self, blobs: Blobs, renderer: Renderer, scorer: str) -> Inspection[QuestionFrame]:
        return QuestionInspection()

    def analyst(self, scorer: str, budgets: Budgets) -> Analyst[QuestionFrame, Any]:
        return VqaAnalyst()

    def scene_of(self, task: QuestionFrame) -> str:
        raise InputError(
            "A frame of questions has pictures and no scene. `scout vqa export` writes them out."
        )

    def files_of(self, task: QuestionFrame, blobs: Blobs) -> set[Digest]:
        return set(task.pictures)

    def environment(self, task: QuestionFrame, renderer: Renderer, budgets: Budgets) -> Environment:
        return VqaEnvironment(task, budgets, lambda digest: renderer.blobs.get(digest))

    def teacher(self, task: QuestionFrame, renderer: Renderer) -> Teacher:
        replies = (f"{question.explanation} Answer: {question.answer}" for question in task.questions)
        return lambda prompt: Reply(next(replies), ())

    def preflight(self, blobs: Blobs, renderer: Renderer, budgets: Budgets) -> Environment:
        """One question. Any reply passes, since a wrong or unreadable one is for the score to show."""
        generated = _preflight_frame(blobs)
        return VqaEnvironment(QuestionFrame(generated.questions[:1]), budgets, generated.pictures.__getitem__)

    def typical_usage(self, budgets: Budgets) -> Sequence[Usage]:
        return [Usage(QUESTION_TOKENS, REPLY_TOKENS)] * min(TYPICAL_QUESTIONS, budgets.max_turns)

    def write_episode(self, folder: Path, task: QuestionFrame, answer: Json | None) -> None:
        files.write_episode(folder, task, answer)

    def read_episodes(self, run: RunFiles) -> Mapping[str, tuple[QuestionFrame, Json | None]]:
        if run.paths() and run.paths() == response_files(run):
            raise InputError(
                "A response file is scored against its split's key, and not its own. "
                "Use `scout vqa score FILE --split SPLIT`."
            )
        return files.read_episodes(run)

    def read_upload(self, run: RunFiles) -> RecordedRun[QuestionFrame]:
        return read_upload(self, run)


def _stored(generated: "Generated", marking: Marking, blobs: Blobs) -> QuestionFrame:
    scored = [question for question in generated.questions if question.type != UNSCORED]
    frame = QuestionFrame(scored, marking=UNSET if marking == DEFAULT_MARKING else marking)
    for digest in frame.pictures:
        blobs.put(generated.pictures[digest])
    return frame


@cache
def _preflight_frame(blobs: Blobs) -> "Generated":
    from benchmark.vqa.generating import frame_renderer, generate_frame

    return generate_frame(PREFLIGHT_SEED, "preflight", frame_renderer(blobs))
