"""Plays a trace's replies through the episode's own rules, and checks each result against the record."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Protocol, TypeAlias

from msgspec import structs

from benchmark.clients.formats.base import CallIds
from benchmark.clients.loose_json import count_values, dump, printable
from benchmark.clients.receipts import blankness
from benchmark.dialogue import Call, Ending, Json, Receipt, Reply
from benchmark.episode import MAX_EPISODE_BYTES, Environment, Referee, Stop
from benchmark.turns.transcript import reader_of
from benchmark.uploads.limits import MAX_TRACE_VALUES
from benchmark.uploads.recorded import Discrepancy, ReplayedEpisode, ReplayedTurn
from benchmark.uploads.trace import TRACE_FILE, FailureLine, ReplyLine, ResultLine

CUT_OFF = Stop(Ending.CUT_OFF, "The trace stops before the episode's end.")
TOO_LARGE = Stop(Ending.OVER_LIMIT, "The replies and their results were past the limits on their size.")

ActionCheck: TypeAlias = Callable[[str, object], tuple[str, str]]
"""From a reply's text and the action on its line: the action to play, and any complaint."""


class Audit(Environment, Protocol):
    """An environment that draws nothing, and follows the record wherever an honest run may differ."""

    @property
    def pictures(self) -> int: ...

    def expect(self, recorded: Json | None) -> None:
        """The result that the trace gives for the next call, if it gives one."""

    def verify(self, call: Call, result: Json) -> tuple[Json, str]:
        """The result to keep, and what is wrong with the expected one, if anything is."""


class WithoutTools:
    """Makes an `Audit` of an environment that refuses every call, and so has no result to check."""

    pictures = 1  # in a request

    def expect(self, recorded: Json | None) -> None:
        pass

    def verify(self, call: Call, result: Json) -> tuple[Json, str]:
        return result, ""


class TraceReplay:
    """Replays one episode. `api` is the format that its replies are stored in."""

    def __init__(
        self, scene: str, audit: Audit, *, api: str, max_turns: int, check_action: ActionCheck | None = None
    ) -> None:
        self._check_action = check_action
        self._scene, self._audit, self._api, self._max_turns = scene, audit, api, max_turns
        self._rules, self._call_ids = Referee(audit), CallIds()
        self._turns: list[ReplayedTurn] = []
        self._stored_bytes = self._result_values = 0
        self._discrepancies: list[Discrepancy] = []
        self.unanswered: list[Call] = []  # the last reply's calls whose results a crash kept from the trace

    def run(self, trace: Iterable[ReplyLine | ResultLine | FailureLine]) -> ReplayedEpisode:
        stop, failure = None, None
        self._audit.opening()
        for first, results, is_last in _grouped(trace):
            if isinstance(first, ReplyLine) and stop:
                self._note(first.line, self._after_the_end(stop))
                break
            if isinstance(first, ReplyLine):
                stop, failure = self._play(first, results, is_last=is_last), None
                continue
            failure = first
            if results:
                self._note(results[0].line, "This result follows no reply.")
        if failure and not stop:
            stop = Stop(Ending.ENDPOINT_FAILED, f"The endpoint failed. {failure.status}".strip())
        stop, audit = stop or CUT_OFF, self._audit
        return ReplayedEpisode(
            stop.ending, audit.answer(), stop.reason, self._turns, self._discrepancies, audit.pictures
        )

    def _play(self, entry: ReplyLine, recorded: list[ResultLine], *, is_last: bool) -> Stop | None:
        if (number := entry.fields["turn"]) != len(self._turns):
            said = printable(repr(number), 20)
            self._note(entry.line, f"This is reply {len(self._turns)}, counting from 0, but says {said}.")
        receipt, reply = self._read(entry)
        if self._check_action:
            action, complaint = self._check_action(reply.text, entry.fields.get("action"))
            receipt, reply = structs.replace(receipt, action=action), replace(reply, action=action)
            if complaint:
                self._note(entry.line, complaint)
        calls, results = self._rules.calls_to_run(reply), list[Json]()
        self._turns.append(ReplayedTurn(receipt, results))
        if len(recorded) < len(calls) and not is_last:
            self._note(entry.line, f"The reply makes {len(calls)} calls, and {len(recorded)} results follow.")
        elif len(recorded) > len(calls):
            self._note(recorded[len(calls)].line, "No call of the reply above led to this result.")
        for index, call in enumerate(calls):
            if index >= len(recorded) and is_last:
                self.unanswered = list(calls[index:])
                return CUT_OFF
            value = self._run(call, index, recorded[index] if index < len(recorded) else None)
            results.append({"tool": call.name, "result": value})
        response = self._rules.close_turn(reply)
        return response if isinstance(response, Stop) else self._stop_if_too_large(self._turns[-1])

    def _stop_if_too_large(self, turn: ReplayedTurn) -> Stop | None:
        """A short call can have a long result, which the trace need not hold."""
        results = dump(turn.results)
        self._stored_bytes += len(turn.receipt.body) + len(results)
        self._result_values += count_values(results)
        is_past = self._stored_bytes > MAX_EPISODE_BYTES or self._result_values > MAX_TRACE_VALUES
        return TOO_LARGE if is_past else None

    def _read(self, entry: ReplyLine) -> tuple[Receipt, Reply]:
        api = entry.api or self._api
        receipt = entry.receipt(api)
        reply = reader_of(api).read_receipt(receipt, self._call_ids)[0]
        if api != self._api:
            receipt = entry.as_chat(reply).receipt("chat")
        # The official harness's traces name no flaws.
        return structs.replace(receipt, flaw=receipt.flaw or blankness(reply, receipt.usage)), reply

    def _run(self, call: Call, index: int, recorded: ResultLine | None) -> Json:
        if recorded and recorded.tool not in (call.name, "" if call.name == "unnamed" else call.name):
            called, answered = printable(call.name, 50), printable(recorded.tool, 50)
            self._note(recorded.line, f"The call is to {called}, and this result is of {answered}.")
            recorded = None
        if recorded and not call.arguments:
            # A trace may write unreadable arguments as none, and harnesses differ on `[]` and `null`.
            call = replace(call, arguments=None if "error" in recorded.value else {})
        self._audit.expect(recorded.value if recorded else None)
        value, complaint = self._audit.verify(call, self._rules.execute(call, index))
        if recorded and complaint:
            self._note(recorded.line, f"{printable(call.name, 50)}: {complaint}")
        return value

    def _after_the_end(self, stop: Stop) -> str:
        if stop.ending is Ending.OUT_OF_TURNS:
            return f"This reply is past the budget of {self._max_turns}. Nothing from here on counts."
        return f"The episode had ended ({stop.ending.replace('_', ' ')}). Nothing from here on counts."

    def _note(self, line: int, reason: str) -> None:
        self._discrepancies.append(Discrepancy(self._scene, TRACE_FILE, line, reason))


def _grouped(
    trace: Iterable[ReplyLine | ResultLine | FailureLine],
) -> Iterator[tuple[ReplyLine | FailureLine | None, list[ResultLine], bool]]:
    """Each reply or failure, the results below it, and whether play stops with them."""
    first: ReplyLine | FailureLine | None = None
    results: list[ResultLine] = []
    for entry in trace:
        if isinstance(entry, ResultLine):
            results.append(entry)
        else:
            yield first, results, isinstance(entry, FailureLine)
            first, results = entry, []
    yield first, results, True
