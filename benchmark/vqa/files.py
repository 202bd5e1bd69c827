"""A frame's answer key and replies in a run folder."""

from pathlib import Path, PurePosixPath

from benchmark.dialogue import Json
from benchmark.uploads.files import RunFiles
from benchmark.uploads.trace import TRACE_FILE
from benchmark.vqa.frame import QuestionFrame
from benchmark.vqa.kinds import SCORED_TYPES
from scenes.base.errors import InputError
from scenes.base.files import write_json

FRAME_FILE, REPLIES_FILE = "frame.json", "replies.json"
EPISODE_MARKERS = (FRAME_FILE, REPLIES_FILE, TRACE_FILE)


def write_episode(folder: Path, frame: QuestionFrame, answer: Json | None) -> None:
    write_json(folder / FRAME_FILE, frame)
    if answer is not None:
        write_json(folder / REPLIES_FILE, answer["replies"])


def read_episodes(files: RunFiles) -> dict[str, tuple[QuestionFrame, Json | None]]:
    episodes = {}
    for name, folder in files.episode_folders([FRAME_FILE, REPLIES_FILE]).items():
        frame, replies = files.json(folder / FRAME_FILE, QuestionFrame), stated_replies(files, folder)
        if not frame.questions or any(question.type not in SCORED_TYPES for question in frame.questions):
            raise InputError(f"{folder / FRAME_FILE} has no questions, or one of an unknown type.")
        if unknown := (replies or {}).keys() - {question.id for question in frame.questions}:
            raise InputError(f"{folder / REPLIES_FILE} names {min(unknown)!r}, which is not in {FRAME_FILE}.")
        episodes[name] = frame, None if replies is None else {"replies": replies}
    return episodes


def stated_replies(files: RunFiles, folder: PurePosixPath) -> dict[str, str] | None:
    return files.json(path, dict[str, str]) if (path := folder / REPLIES_FILE) in files else None
