"""The endpoint of a local run: its preflight, and what is learnt about it, which all episodes share."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol, runtime_checkable
from uuid import uuid4

from benchmark.budgets import Budgets
from benchmark.clients import preflight
from benchmark.clients.costs.prices import Prices
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.model import DEFAULT_RETRIES, EndpointModel, RetryPolicy
from benchmark.clients.stopper import Stopper
from benchmark.clients.transport import HttpTransport, Transport
from benchmark.dialogue import Briefing, Json, Receipt
from benchmark.episode import Environment, play
from benchmark.faults import NeedsOwnerError
from benchmark.runs.folder_log import FolderLog
from benchmark.runs.settings import recorded_adjustments

PREFLIGHTS = ".preflight"  # With its dot, a folder that has nothing else still counts as empty.


@runtime_checkable
class InProcess(Protocol):
    """A model in a server's place. It answers the requests that the `chat` format would send."""

    api: str  # as the run records it
    name: str
    extra_body: Json

    def transport(self, stopper: Stopper) -> Transport:
        """For one episode."""


class LocalEndpoint:
    """`say` is told of retries and warnings. With `in_process`, that model answers in place of a server."""

    def __init__(
        self,
        endpoint: Endpoint,
        run: Path,
        *,
        budgets: Budgets,
        prices: Prices | None,
        adjustments: Collection[str],
        say: Callable[[str], None],
        in_process: InProcess | None = None,
    ) -> None:
        self._endpoint, self._run, self._prices, self._say = endpoint, run, prices, say
        self._adjustments, self._in_process = frozenset(adjustments), in_process
        self._budgets = budgets

    def learn(self, receipt: Receipt) -> None:
        self._adjustments = self._adjustments.union(receipt.adjustments)

    @contextmanager
    def model(
        self,
        name: str,
        briefing: Briefing,
        log: FolderLog,
        *,
        episode_id: str,
        stopper: Stopper,
        retries: RetryPolicy = DEFAULT_RETRIES,
    ) -> Iterator[EndpointModel]:
        transport: Transport
        if self._in_process:
            transport = self._in_process.transport(stopper)
        else:
            transport = HttpTransport(self._endpoint, episode_id=episode_id, stopper=stopper, guard=None)
        with closing(transport):
            yield EndpointModel(
                self._endpoint,
                self._budgets.told(briefing),
                transport,
                stopper=stopper,
                set_aside=log.save_reply,
                prices=self._prices,
                retries=retries,
                adjustments=self._adjustments.union(recorded_adjustments(self._run)),
                before_retry=log.before_asking,
                on_retry=lambda why: self._say(f"{name}: {why}"),
            )

    def check(self, practice: Environment, open_log: Callable[[Path], FolderLog], stopper: Stopper) -> None:
        """Raises NeedsOwnerError if the endpoint cannot play. Each try keeps its own paid replies."""
        folder = self._run / PREFLIGHTS / (episode_id := str(uuid4()))
        log, retries = open_log(folder), preflight.PREFLIGHT_RETRIES
        try:
            with self.model(
                "preflight", practice.briefing, log, episode_id=episode_id, stopper=stopper, retries=retries
            ) as model:
                outcome = play(practice, model, log, with_pictures=self._budgets.with_pictures)
            if failure := preflight.failure_of(outcome, log.receipts()):
                raise NeedsOwnerError(failure)
        except NeedsOwnerError as fault:
            text = preflight.failure_text(str(fault), pictures=self._at_once(_pictures(folder)))
            raise NeedsOwnerError(f"{text} --no-preflight skips it.", waiver=fault.waiver) from None
        finally:
            pictures = _pictures(folder)
            for path in pictures:
                path.unlink()
        if warning := preflight.warning_of(log.receipts(), pictures=self._at_once(pictures)):
            self._say(warning)

    def _at_once(self, pictures: Collection[Path]) -> int:
        return min(len(pictures), self._budgets.pictures_at_once)


def _pictures(folder: Path) -> list[Path]:
    return list(folder.glob("*.jpg"))
