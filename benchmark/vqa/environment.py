"""The rules of a question episode: each question is sent alone with its picture, and any reply ends it."""

from collections.abc import Callable
from functools import cache, partial

from benchmark.dialogue import Call, Cue, Ending, Json, Reply, View
from benchmark.one_question import briefing_without_tools, storable
from benchmark.track import Budgets
from benchmark.vqa.frame import Question, QuestionFrame
from scenes.blobs import Digest

INSTRUCTIONS = (
    "The picture is from the front camera of our car. Some objects in it are marked with a number, and <3> "
    "means the object marked 3. Answer the question with the capital letter of one option, and nothing else."
)
PROMPTS = {"instructions": INSTRUCTIONS}


class VqaEnvironment:
    def __init__(self, frame: QuestionFrame, budgets: Budgets, load: Callable[[Digest], bytes]) -> None:
        self.briefing = briefing_without_tools(INSTRUCTIONS, budgets)
        self._frame, self._budgets, self._load = frame, budgets, load
        self._picture = cache(self._as_sent)
        self._replies: dict[str, str] = {}

    def opening(self) -> Cue:
        return self._next_question()

    def execute(self, call: Call) -> Json:
        return {"error": "There are no tools. Answer with a letter."}

    def respond(self, reply: Reply) -> Cue | Ending:
        self._replies[self._frame.questions[len(self._replies)].id] = storable(reply.text)
        if len(self._replies) == len(self._frame.questions):
            return Ending.FINISHED
        return Ending.OUT_OF_TURNS if len(self._replies) == self._budgets.max_turns else self._next_question()

    def answer(self) -> Json:
        """The replies' text and not the parsed letters, so that a later parser can score them again."""
        return {"replies": dict(self._replies)}

    def _next_question(self) -> Cue:
        question = self._frame.questions[len(self._replies)]
        view = View(picture_name(self._frame, question), partial(self._picture, question.picture))
        return Cue(question.text, [view])

    def _as_sent(self, digest: Digest) -> bytes:
        from benchmark.vqa.pictures import as_jpeg  # OpenCV is slow to load, and only players need it.

        return as_jpeg(self._load(digest), size_px=self._budgets.picture_size_px)


def picture_name(frame: QuestionFrame, question: Question) -> str:
    return f"picture_{frame.pictures.index(question.picture)}"
