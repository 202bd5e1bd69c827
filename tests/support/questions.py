"""A small question file in MetaVQA's format, with pictures, and ways to answer it."""

import json
from functools import partial

import pytest
from PIL import Image

from benchmark.tracks import TRACKS
from scenes.datasets.paths import Folder
from tests.support.wire import Say

VQA = TRACKS["vqa"]
BANDS = {"A": "very close", "B": "close", "C": "medium", "D": "far"}
YES_NO = {"A": "Yes", "B": "No"}
# For each frame: a type, its options and its answer.
ASKED = [
    ("identify_distance", BANDS, "C"),
    ("embodied_distance", BANDS, "B"),
    ("embodied_collision", YES_NO, "A"),
    ("grounding", {"A": "12", "B": "1", "C": "7", "D": "30"}, "D"),
]


def question_records(frames=3):
    """The last frame is real, and has only the first two questions. Paths are from another machine."""
    records = {}
    for frame in range(frames):
        real, world = frame == frames - 1, f"/data/metavqa/scene-{frame}/0_48"
        for number, (kind, options, answer) in enumerate(ASKED[: 2 if real else None]):
            listed = "; ".join(f"({letter}) {text}" for letter, text in options.items())
            picture = f"{world}/{'grounding' if kind == 'grounding' else 'marked'}.png"
            records[str(len(records))] = {
                "question": f"Question {number} on scene {frame}, about <0>? Choose from: {listed}.",
                "answer": answer,
                "options": options,
                "explanation": f"Because of scene {frame}.",
                "type": kind,
                "domain": "real" if real else "sim",
                "objects": ["a1"],
                "world": [world],
                "obs": picture if number % 2 else [picture],
            }
    free = {"type": "describe_scenario", "question": "Describe it.", "answer": "", "obs": "gone.png"}
    return records | {str(len(records)): free}


def write_question_file(folder, records=None):
    records = records or question_records()
    for index, record in enumerate(question_records(8).values()):
        if "world" in record:
            name = record["obs"] if isinstance(record["obs"], str) else record["obs"][0]
            (path := folder / name.removeprefix("/data/metavqa/")).parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGBA", (160, 90), (8 * index, 90, 200, 255)).save(path)
    (folder / "test.json").write_text(json.dumps(records))
    return folder


def import_questions(split_store, slug, folder, *, hidden=False, **options):
    return split_store.add(
        slug, VQA, partial(VQA.import_tasks, Folder(folder), options=options), hidden=hidden
    )


def responses(reply=lambda record: record["answer"]):
    return {key: record | {"model_response": reply(record)} for key, record in question_records().items()}


def student(request):
    """Right on distances, wrong on collisions, and lost for words on grounding."""
    replies = {"Question 0": "(C) medium", "Question 1": "close", "Question 2": "B"}
    return Say(text=replies.get(request.seen.texts[-1][:10], "Cannot tell.\0"))


STUDENT_SCORES = {
    "accuracy": 6 / 10,
    "accuracy_spatial": 3 / 3,
    "accuracy_embodied": 3 / 5,
    "accuracy_grounding": 0 / 2,
    "accuracy_sim": 4 / 8,
    "accuracy_real": 2 / 2,
    "accuracy_needs_picture": 3 / 7,
    "parse_failure_rate": 2 / 10,
}


@pytest.fixture(scope="session")
def quiz(split_store, tmp_path_factory):
    """The split `quiz`, of ten questions on three frames."""
    return import_questions(split_store, "quiz", write_question_file(tmp_path_factory.mktemp("quiz")))


@pytest.fixture
def quiz_site(site, quiz, endpoint):
    from leaderboard.splits.indexing import index_split

    endpoint.reply = student
    return index_split(quiz)


def submit_student(account, split="quiz", **fields):
    return account.submit(split=split, **fields)
