"""Which object comes first by some measure, and in what order four of them come."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from benchmark.vqa.asking.draft import OPTION_COUNT, Draft, described, tag, tags
from benchmark.vqa.asking.single import aside_in_words
from benchmark.vqa.graph import DEPTH_ERROR, Node
from scenes.rooms.dice import Dice

MIN_GAP_M = 1.0
TRIES = 20
SIDEWAYS = " Go by metres to the side of our line of travel, and not by place in the picture."


@dataclass(frozen=True, slots=True)
class Order:
    first: str
    last: str
    key: Callable[[Node], float]  # in metres; the least comes first
    told: Callable[[Node], str]
    sideways: bool = False

    @property
    def hint(self) -> str:
        return SIDEWAYS if self.sideways else ""

    def clearly_before(self, first: Node, second: Node) -> bool:
        """Compares centres and both ends, since a bus can begin before a cone and end after it."""
        size_gap_m = abs(first.reach_m[self.sideways] - second.reach_m[self.sideways])
        gap_m = self.key(second) - self.key(first) - size_gap_m
        return gap_m >= max(MIN_GAP_M, DEPTH_ERROR * max(abs(self.key(first)), abs(self.key(second))))

    def identify(self, nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
        """Among four at random. The first of the whole frame would be the answer to several types."""
        for _ in range(TRIES if len(nodes) >= OPTION_COUNT else 0):
            four = dice.sample(range(len(nodes)), OPTION_COUNT)
            best, *rest = sorted(four, key=lambda i: self.key(nodes[i]))
            on_its_side = not self.sideways or self.key(nodes[best]) <= -MIN_GAP_M
            if on_its_side and all(self.clearly_before(nodes[best], nodes[i]) for i in rest):
                text = f"Which of these objects is {self.first}?{self.hint}"
                why = f"It is {described(nodes, best)}, {self.told(nodes[best])}."
                yield Draft(text, list(map(tag, four)), tag(best), why, four)
                return

    def order(self, nodes: Sequence[Node], dice: Dice) -> Iterator[Draft]:
        if not (chosen := self._four_apart(nodes, dice)):
            return
        right = tuple(sorted(chosen, key=lambda i: self.key(nodes[i])))
        wrong = dice.sample([order for order in permutations(chosen) if order != right], OPTION_COUNT - 1)
        text = f"Put objects {tags(chosen)} in order, from {self.first} to {self.last}.{self.hint}"
        why = "; ".join(f"{tag(i)} is {self.told(nodes[i])}" for i in right) + "."
        yield Draft(text, [tags(order) for order in (right, *wrong)], tags(right), why, chosen)

    def _four_apart(self, nodes: Sequence[Node], dice: Dice) -> list[int] | None:
        for _ in range(TRIES):
            chosen: list[int] = []
            for i in dice.shuffled(range(len(nodes))):
                pairs = (sorted((nodes[i], nodes[other]), key=self.key) for other in chosen)
                if all(self.clearly_before(*pair) for pair in pairs):
                    chosen.append(i)
                if len(chosen) == OPTION_COUNT:
                    return dice.shuffled(chosen)  # Those that fit last tend to lie at the ends.
        return None


def _away(node: Node) -> str:
    return f"{node.range_m:.0f} m away"


def _ahead(node: Node) -> str:
    return f"{node.x_m:.0f} m ahead"


def _aside(node: Node) -> str:
    return aside_in_words(node.y_m)


RANKINGS = {
    "closest": Order("nearest to us", "farthest", lambda node: node.range_m, _away),
    "leftmost": Order("farthest left", "farthest right", lambda node: -node.y_m, _aside, sideways=True),
    "rightmost": Order("farthest right", "farthest left", lambda node: node.y_m, _aside, sideways=True),
    "frontmost": Order("farthest ahead", "least far ahead", lambda node: -node.x_m, _ahead),
    "backmost": Order("least far ahead", "farthest ahead", lambda node: node.x_m, _ahead),
}
