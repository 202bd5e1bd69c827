"""MetaVQA's response file as a run. Its ids and replies are read, and never its answers or types."""

from collections.abc import Collection
from pathlib import PurePosixPath

from benchmark.clients.loose_json import dump, printable
from benchmark.clients.receipts import blankness
from benchmark.dialogue import Ending, Flaw, Receipt, Reply
from benchmark.track import Budgets
from benchmark.uploads.files import RunFiles, check_values
from benchmark.uploads.matching import Tasks
from benchmark.uploads.recorded import About, Discrepancy, ReplayedEpisode, ReplayedTurn
from benchmark.vqa.frame import Question, QuestionFrame
from benchmark.vqa.records import plain
from benchmark.vqa.response_ids import Asked, rows_by_id
from benchmark.vqa.response_rows import ResponseRow, read_rows
from scenes.base.errors import InputError

RESPONSE_FILES = ("*response*.json", "*response*.jsonl")


def response_files(files: RunFiles) -> list[PurePosixPath]:
    return [path for path in files.paths() if any(map(path.match, RESPONSE_FILES))]


class ResponseFile:
    def __init__(self, files: RunFiles, path: PurePosixPath, budgets: Budgets) -> None:
        self.about, self._file = About(api="chat", budgets=budgets), path.name
        self.names: Collection[str] = ()
        check_values(text := files.text(path).read(), "The response file")
        self._rows, self._answered = read_rows(text), dict[str, ResponseRow]()

    def sort_into(self, tasks: Tasks[QuestionFrame]) -> None:
        split = {q.id: Asked(name, plain(q.text)) for name, load in tasks.items() for q in load().questions}
        self._answered = rows_by_id(self._rows, split)
        if (strays := sum(key not in split for key in self._answered)) == len(self._answered):
            raise InputError(
                f"The response file is not for this split. It has ids such as "
                f"{printable(next(iter(self._answered)), 50)!r}, and the split has {next(iter(split))!r}."
            )
        # Frames that the file lacks are replayed too, so that their questions are counted as missing.
        # The report lists names that the split lacks.
        self.names = {*tasks, *[f"{strays:,} of the file's questions"] * bool(strays)}

    def fits(self, name: str, task: QuestionFrame) -> bool:
        """Splits share their ids, and now and then the wording of a question, so most must agree."""
        answered = [question for question in task.questions if question.id in self._answered]
        return 2 * sum(map(self._is_reply_to, answered)) > len(answered)

    def replay(self, name: str, task: QuestionFrame) -> ReplayedEpisode:
        """A question with no reply gets an empty one, so that the next keeps its turn."""
        replies, turns, found = dict[str, str](), list[ReplayedTurn](), []
        for question in task.questions:
            row = self._answered.get(question.id)
            if row and not self._is_reply_to(question):
                why = f"Question {printable(question.id, 50)} is worded otherwise here, and does not count."
                found.append(Discrepancy(name, self._file, None, why))
                row = None
            text = replies[question.id] = (row and row.reply) or ""
            flaw = blankness(Reply(text, ()), None) if row else Flaw.MISSING
            body = dump({"choices": [{"message": {"content": text}}]})
            turns.append(ReplayedTurn(Receipt(f"question{len(turns)}", body, 0.0, flaw=flaw), ()))
        missing = sum(key not in self._answered for key in replies)
        reason = f"{missing} of its {len(replies)} questions have no reply, and count as wrong."
        if missing == len(replies):
            return ReplayedEpisode(Ending.MISSING, None, reason, turns)
        return ReplayedEpisode(
            Ending.FINISHED, {"replies": replies}, reason * bool(missing), turns, found, pictures=1
        )

    def _is_reply_to(self, question: Question) -> bool:
        """A harness may have put its own words around the question."""
        stated = self._answered[question.id].question
        return stated is None or plain(question.text) in stated
