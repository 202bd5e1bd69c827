import hashlib
import random
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


class Dice(random.Random):
    """A random generator on SHAKE-256, so that seeing part of a hidden room does not predict the rest."""

    def __init__(self, seed: bytes) -> None:
        super().__init__(0)
        self._seed = seed
        self._draws = 0

    def getrandbits(self, k: int, /) -> int:
        self._draws += 1
        block = hashlib.shake_256(self._seed + self._draws.to_bytes(8)).digest((k + 7) // 8)
        return int.from_bytes(block) >> (-k % 8)

    def random(self) -> float:
        return self.getrandbits(53) / (1 << 53)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def within(self, limit: float) -> float:
        return self.uniform(-limit, limit)

    def shuffled(self, items: Iterable[T]) -> list[T]:
        deck = list(items)
        self.shuffle(deck)
        return deck
