"""CPU clocks, and the table that `./scout bench` ends with."""

import statistics
import time
from dataclasses import dataclass

import psutil


def cpu_ms(action):
    """Over all threads of this process."""
    started = time.process_time()
    action()
    return 1e3 * (time.process_time() - started)


def in_turns(actions, *, rounds=15):
    """Each action's median CPU milliseconds. They take turns, so that a busy machine slows them alike."""
    samples = [[cpu_ms(action) for action in actions] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def family_cpu_s(pid):
    """Of a process and all its descendants, whether they are running or have been waited for."""
    parent = psutil.Process(pid)
    return sum(sum(process.cpu_times()[:4]) for process in [parent, *parent.children(recursive=True)])


@dataclass(frozen=True)
class Figure:
    what: str
    ours: float
    unit: str
    peer: float | None
    at_most: float | None
    limit: float | None
    floor: float | None

    @property
    def missed(self):
        if self.at_most is not None:
            return not self.ours <= self.at_most * self.peer
        if self.floor is not None:
            return not self.ours >= self.floor
        return self.limit is not None and not self.ours <= self.limit

    def cells(self):
        peer = ratio = target = ""
        if self.peer is not None:
            peer, ratio = f"{_rounded(self.peer)} {self.unit}", _ratio(self.ours / self.peer)
        if self.at_most is not None:
            target = _ratio(self.at_most)
        elif self.limit is not None:
            target = f"{self.limit:g} {self.unit}"
        elif self.floor is not None:
            target = f"{self.floor:g} {self.unit} or more"
        verdict = target and ("MISSED" if self.missed else "met")
        return [self.what, f"{_rounded(self.ours)} {self.unit}", peer, ratio, target, verdict]


class Figures:
    def __init__(self):
        self.rows = []

    def add(self, what, ours, unit, *, peer=None, at_most=None, limit=None, floor=None):
        """The target is `at_most` times the peer (0.1 for a tenth), or a `limit` or `floor` in `unit`."""
        self.rows.append(Figure(what, ours, unit, peer, at_most, limit, floor))

    def lines(self):
        table = [["What", "Ours", "Beside", "Ratio", "Target", ""], *(row.cells() for row in self.rows)]
        first, *rest = (max(map(len, column)) for column in zip(*table, strict=True))
        return ["  ".join([what.ljust(first), *map(str.rjust, cells, rest)]) for what, *cells in table]


def _rounded(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _ratio(share):
    return f"1/{1 / share:.3g}" if 0 < share < 0.505 else f"{share:.3g}x"
