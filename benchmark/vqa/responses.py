"""MetaVQA's response file as a run. Its ids and replies are read, and never its answers or types."""

from collections.abc import Collection
from pathlib import PurePosixPath

from benchmark.clients.loose_json import dump, printable
from benchmark.dialogue import Ending, Json, Receipt
from benchmark.track import Budgets
from benchmark.uploads.files import RunFiles, check_values
from benchmark.uploads.matching import Tasks
from benchmark.uploads.recorded import About, Discrepancy, Replayed, ReplayedTurn
from benchmark.vqa.environment import storable
from benchmark.vqa.frame import Frame, Question
from benchmark.vqa.kinds import UNSCORED
from benchmark.vqa.records import plain, read_records
from scenes.errors import InputError

RESPONSE_FILES = "*response*.json"
REPLY = "model_response"


class ResponseFile:
    def __init__(self, files: RunFiles, path: PurePosixPath, budgets: Budgets) -> None:
        self.about, self._file = About(api="chat", budgets=budgets), path.name
        self.names: Collection[str] = ()
        self._records: dict[str, Json] = {}
        check_values(files.text(path).read(), "The response file")
        for key, record in read_records(files.text(path), "The response file").items():
            if not isinstance(record.get(REPLY), str | None):
                raise InputError(f"The {REPLY} of question {printable(key, 50)!r} must be text.")
            if record.get(REPLY) is not None and record.get("type") != UNSCORED:
                self._records[key] = record
        if not self._records:
            raise InputError(f'No record of the response file has a "{REPLY}".')

    def sort_into(self, tasks: Tasks[Frame]) -> None:
        frame_of = {question.id: name for name, load in tasks.items() for question in load().questions}
        if not (names := {frame_of[key] for key in self._records if key in frame_of}):
            raise InputError(
                f"The response file is not for this split. It has ids such as "
                f"{printable(next(iter(self._records)), 50)!r}, and the split has {next(iter(frame_of))!r}."
            )
        # The report lists names that the split lacks.
        strays = sum(key not in frame_of for key in self._records)
        self.names = names | ({f"{strays:,} of the file's questions"} if strays else set())

    def fits(self, name: str, task: Frame) -> bool:
        """Splits share their ids, and now and then the wording of a question, so most must agree."""
        answered = [question for question in task.questions if question.id in self._records]
        return 2 * sum(map(self._is_reply_to, answered)) > len(answered)

    def replay(self, name: str, task: Frame) -> Replayed:
        """A question with no reply gets an empty one, so that the next keeps its turn."""
        answered = [question for question in task.questions if question.id in self._records]
        replies = {question.id: "" for question in task.questions}
        found = []
        for question in answered:
            if self._is_reply_to(question):
                replies[question.id] = storable(self._records[question.id][REPLY])
            else:
                why = f"Question {printable(question.id, 50)} is worded otherwise here, and does not count."
                found.append(Discrepancy(name, self._file, None, why))
        turns = [
            ReplayedTurn(
                Receipt(f"question{n}", dump({"choices": [{"message": {"content": text}}]}), 0.0), ()
            )
            for n, text in enumerate(replies.values())
        ]
        missing = len(replies) - len(answered)
        reason = f"{missing} of its {len(replies)} questions have no reply, and count as wrong." * (
            missing > 0
        )
        return Replayed(Ending.FINISHED, {"replies": replies}, reason, turns, found, pictures=1)

    def _is_reply_to(self, question: Question) -> bool:
        """A harness may have put its own words around the question."""
        stated = self._records[question.id].get("question")
        return not isinstance(stated, str) or plain(question.text) in plain(storable(stated))
