"""Keeping a run within its cost cap, by limiting how many requests it may have in flight."""

import math
import threading
from collections.abc import Collection, Iterable
from typing import Self

from msgspec.structs import replace

from benchmark.clients.costs.prices import Prices, can_be_capped, priced
from benchmark.clients.costs.spending import Spending
from benchmark.clients.endpoint import Endpoint
from benchmark.clients.stopper import Stopper
from benchmark.dialogue import Receipt
from benchmark.faults import StoppedError
from scenes.base.errors import InputError

# A request in flight is taken to cost this many times the dearest reply so far.
MARGIN = 2
COLD_MARGIN = 20  # while recent replies say too little: writing a cache can cost this many times reading it
ROUNDING_USD = 1e-9
NO_LIMIT = 10**6
NO_PRICE = "This model is not in the price list, so a cost cap could not be kept."
UNKNOWN_COST = (
    "A reply came without token counts or a known price, so the cap cannot be kept. Resume without one."
)
STOP_CHECK_S = 0.2


def requests_allowed(spending: Spending, cap_usd: float | None) -> int:
    """How many requests may be in flight at once. At 0, the cap does not allow another turn."""
    if cap_usd is None:
        return NO_LIMIT
    left_usd = cap_usd - spending.known_cost_usd - sum(spending.held_usd.values())
    if left_usd <= ROUNDING_USD or left_usd + ROUNDING_USD < spending.latest_usd:
        return 0
    fitting = min(left_usd / max(MARGIN * spending.dearest_usd, ROUNDING_USD), NO_LIMIT**2)
    # A few replies say little about many requests. So for n requests after k replies, where n > k, the margin
    # is n / k times as wide, and n * n / k must fit. A lone request needs no margin.
    return max(1, int(min(fitting, math.sqrt(fitting * spending.recent_replies), NO_LIMIT)))


def holding(spending: Spending, requests: Collection[str]) -> Spending:
    """Holds money for requests in flight that their episodes no longer wait for."""
    each_usd = spending.dearest_usd * (MARGIN if spending.recent_replies >= len(requests) else COLD_MARGIN)
    return replace(spending, held_usd=spending.held_usd | dict.fromkeys(requests, each_usd))


def cap_reached_reason(spending: Spending, cap_usd: float) -> str:
    spent_usd, latest_usd = spending.known_cost_usd, spending.latest_usd
    digits, held_usd = _digits(cap_usd, spent_usd, latest_usd), sum(spending.held_usd.values())
    # Rounded up, so that a cap above the figure shown is enough.
    needed_usd = math.ceil((spent_usd + held_usd + latest_usd - ROUNDING_USD) * 10**digits) / 10**digits
    spent, cap, latest, needed = (
        f"${usd:,.{digits}f}" for usd in (spent_usd, cap_usd, latest_usd, needed_usd)
    )
    held = f"${held_usd:,.{digits}f} is held for requests that were sent again. " if held_usd else ""
    return (
        f"The run has cost {spent}, and its cap of {cap} does not allow another turn of about {latest}. "
        f"{held}Resume with a cap above {needed}."
    )


def in_dollars(usd: float) -> str:
    return f"${usd:,.{_digits(usd)}f}"


def _digits(*amounts_usd: float) -> int:
    """How many decimals to show: two, or enough for two significant figures of the smallest amount."""
    smallest = min((usd for usd in amounts_usd if usd > 0), default=1.0)
    return min(max(2, 1 - math.floor(math.log10(smallest))), 8)


class CostCap:
    """The cap of the episodes that one process plays. Each waits here before a request."""

    def __init__(self, cap_usd: float | None = None, spending: Spending | None = None) -> None:
        self._cap_usd, self._spending = cap_usd, (spending or Spending()).restarted()
        self._admitted: set[Stopper] = set()
        self._changed = threading.Condition()
        self._refused = self._cost_unknown = False

    @classmethod
    def after(
        cls, paid: Iterable[Receipt], cap_usd: float, endpoint: Endpoint, prices: Prices | None
    ) -> Self:
        """The cap of a run that has `paid` for some replies already, perhaps before it was given prices."""
        if not can_be_capped(endpoint, prices):
            raise InputError(f"{NO_PRICE} Give --input-price and --output-price, or leave the cap out.")
        costed = (priced(r, {}, endpoint, prices) if r.cost_usd is None else r for r in paid)
        return cls(cap_usd, Spending.of(costed))

    @property
    def spending(self) -> Spending:
        return self._spending

    @property
    def refusal(self) -> str:
        """Why a request was refused, if any was."""
        if not self._refused or self._cap_usd is None:
            return ""
        return UNKNOWN_COST if self._cost_unknown else cap_reached_reason(self._spending, self._cap_usd)

    def admit(self, episode: Stopper) -> None:
        """Waits until a request fits under the cap, or raises StoppedError if none ever will.

        The episode keeps its place until it asks again or leaves.
        """
        with self._changed:
            self.leave(episode)
            while True:
                episode.check()
                allowed = 0 if self._cost_unknown else requests_allowed(self._spending, self._cap_usd)
                if len(self._admitted) < allowed:
                    self._admitted.add(episode)
                    return
                if not self._admitted:
                    self._refused = True
                    raise StoppedError
                self._changed.wait(STOP_CHECK_S)

    def count(self, receipt: Receipt) -> None:
        with self._changed:
            self._spending = self._spending.plus(receipt)
            self._cost_unknown |= receipt.cost_usd is None and self._cap_usd is not None

    def leave(self, episode: Stopper) -> None:
        with self._changed:
            self._admitted.discard(episode)
            self._changed.notify_all()

    def restart(self) -> None:
        """Forgets recent prices after a preflight, whose price says little about a task's."""
        with self._changed:
            self._spending = self._spending.restarted()
