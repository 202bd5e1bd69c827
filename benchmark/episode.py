"""The episode loop. An episode's state is its recorded replies, replayed through its environment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Protocol, runtime_checkable

from benchmark.dialogue import (
    MAX_CALLS_PER_EPISODE,
    Briefing,
    Call,
    Cue,
    Ending,
    Flaw,
    Json,
    Prompt,
    Receipt,
    Reply,
    Result,
)
from benchmark.faults import EpisodeOverError

MAX_CALLS_PER_REPLY = 512
MAX_EPISODE_BYTES = 64 << 20  # of replies on a site. A hundred of 64,000 tokens each take 25 MB.
STOP_AT_FLAW = {
    Flaw.FILTERED: (Ending.CONTENT_FILTER, "A content filter cut the conversation off."),
    Flaw.OVERFLOW: (Ending.CONTEXT_OVERFLOW, "The model's context was full."),
    Flaw.TOO_LARGE: (Ending.OVER_LIMIT, "A reply was past the limits on its size."),
}


class Environment(Protocol):
    """One task in play. It is deterministic: the same replies always lead to the same state."""

    @property
    def briefing(self) -> Briefing: ...

    def opening(self) -> Cue: ...

    def execute(self, call: Call) -> Json:
        """A refused call changes nothing and returns {"error": why}."""

    def respond(self, reply: Reply) -> Cue | Ending:
        """Close the turn, after its calls have been executed."""

    def answer(self) -> Json:
        """All that a scorer needs, as things stand."""


@runtime_checkable
class Interpreter(Protocol):
    """An environment that acts on a reply's text. It must follow `Reply.action` where there is one.

    The action is recorded with the turn, so that a better parser never changes an episode already played.
    """

    def action_in(self, text: str) -> str:
        """Empty if the text names none."""


class Model(Protocol):
    def show(self, prompt: Prompt) -> None: ...

    def ask(self, turn: int) -> Receipt:
        """Get a new reply, which may cost money. The conversation is left as it is."""

    def accept(self, receipt: Receipt) -> Reply:
        """Add a reply, new or recorded, to the conversation."""


class TurnLog(Protocol):
    def receipts(self) -> Iterable[Receipt]:
        """The replies recorded so far, from turn 0. Each is asked for when its turn comes."""

    def picture(self, name: str) -> bytes | None: ...

    def save_prompt(self, turn: int, prompt: Prompt) -> None:
        """Called before the prompt is sent. Its results belong to the turn before.

        A log that can store no more of this episode raises EpisodeOverError.
        """

    def save_reply(self, turn: int, receipt: Receipt) -> Receipt:
        """Returns the reply that stands for this turn, which is the first that anyone saved.

        One that is the server's fault is kept beside the turn, and never stands for it.
        """

    def save_action(self, turn: int, action: str) -> str:
        """Add it to the turn's reply. Returns the action that stands, which again is the first."""


@dataclass(frozen=True, slots=True)
class Outcome:
    ending: Ending
    reason: str
    answer: Json
    turns: int
    last_results: Sequence[Result]  # of the last turn; no prompt has carried them to the log


@dataclass(frozen=True, slots=True)
class Stop:
    ending: Ending
    reason: str = ""


class Referee:
    """The rules of a turn that hold on every track, whether its reply is new or uploaded."""

    def __init__(self, environment: Environment) -> None:
        self._environment, self._calls_made = environment, 0

    def calls_to_run(self, reply: Reply) -> Sequence[Call]:
        return reply.calls[: MAX_CALLS_PER_EPISODE - self._calls_made]

    def execute(self, call: Call, index: int) -> Json:
        if index >= MAX_CALLS_PER_REPLY:
            return {"error": f"Not run: a reply may hold at most {MAX_CALLS_PER_REPLY} calls."}
        return self._environment.execute(call)

    def close_turn(self, reply: Reply) -> Cue | Stop:
        self._calls_made += len(reply.calls)
        response = self._environment.respond(reply)
        starts_afresh = isinstance(response, Cue) and not self._environment.briefing.keeps_history
        if reply.flaw in STOP_AT_FLAW and response is not Ending.FINISHED and not starts_afresh:
            return Stop(*STOP_AT_FLAW[reply.flaw])
        if isinstance(response, Ending):
            return Stop(response)
        if self._calls_made > MAX_CALLS_PER_EPISODE:
            return Stop(Ending.OVER_LIMIT, f"More than {MAX_CALLS_PER_EPISODE:,} tool calls.")
        return response

    def play_turn(self, reply: Reply) -> tuple[list[Result], Cue | Stop]:
        calls = enumerate(self.calls_to_run(reply))
        return [Result(call, self.execute(call, index)) for index, call in calls], self.close_turn(reply)


def play(environment: Environment, model: Model, log: TurnLog, *, with_pictures: bool = True) -> Outcome:
    """Play to the end, asking the model only for the turns that the log lacks."""
    recorded, rules, cue = iter(log.receipts()), Referee(environment), environment.opening()
    interpreter = environment if isinstance(environment, Interpreter) else None
    results: list[Result] = []
    for turn in count():
        views = cue.views if with_pictures else ()
        prompt = Prompt(results, cue.text, {v.name: log.picture(v.name) or v.draw() for v in views})
        model.show(prompt)
        if not (receipt := next(recorded, None)):
            try:
                log.save_prompt(turn, prompt)
                receipt = log.save_reply(turn, model.ask(turn))
            except EpisodeOverError as fault:
                return Outcome(fault.ending, str(fault), environment.answer(), turn, results)
        reply, action = model.accept(receipt), receipt.action
        if interpreter:
            # The action is saved after the reply, so that no fault in a parser can lose the reply.
            if action is None:
                action = log.save_action(turn, interpreter.action_in(reply.text))
            reply = replace(reply, action=action)
        results, response = rules.play_turn(reply)
        if isinstance(response, Stop):
            return Outcome(response.ending, response.reason, environment.answer(), turn + 1, results)
        cue = response
        del reply  # The history has it now, and the next one may be minutes away.
    raise AssertionError("count() does not end")
