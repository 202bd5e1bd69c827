"""A question before its objects have labels and its options have letters."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from benchmark.vqa.graph import Node
from scenes.rooms.dice import Dice

T = TypeVar("T")

OPTION_COUNT = 4
YES_NO = ("Yes", "No")


@dataclass(frozen=True, slots=True)
class Draft:
    """In every text, `{3}` stands for the label of the node at index 3."""

    text: str
    options: Sequence[str]  # none for a free description
    answer: str
    explanation: str
    named: Sequence[int] = ()
    fixed_order: bool = False


Asker: TypeAlias = Callable[[Sequence[Node], Dice], Iterable[Draft]]


def tag(index: int) -> str:
    return f"<{{{index}}}>"


def tags(indices: Iterable[int]) -> str:
    return ", ".join(map(tag, indices))


def described(nodes: Sequence[Node], index: int) -> str:
    return " ".join(filter(None, ("the", nodes[index].color, nodes[index].kind, tag(index))))


def by_answer(cases: Iterable[tuple[T, str | None]]) -> dict[str, list[T]]:
    """Groups cases by their answer, leaving out those with no clear one."""
    groups = defaultdict[str, list[T]](list)
    for case, answer in cases:
        if answer is not None:
            groups[answer].append(case)
    return dict(groups)


def even_pick(
    cases: Iterable[tuple[T, str | None]], dice: Dice, *, among: Collection[str]
) -> Iterator[tuple[T, str]]:
    """The answer is drawn first, and then a case of it.

    Nothing is picked unless each of `among` could have been, or the common answers would be worth guessing.
    """
    groups = by_answer(cases)
    if groups and groups.keys() >= set(among):
        answer = dice.choice(sorted(groups))
        yield dice.choice(groups[answer]), answer


def open_pick(
    cases: Iterable[tuple[T, str | None]], dice: Dice, *, vocabulary: Iterable[str]
) -> Iterator[tuple[T, str, list[str]]]:
    """Picks a case and its options: answers that the frame could equally have had, topped up if too few."""
    groups = by_answer(cases)
    if len(groups) > 1:
        present = dice.shuffled(sorted(groups))
        others = dice.shuffled(word for word in vocabulary if word not in groups)
        yield dice.choice(groups[present[0]]), present[0], [*present, *others][:OPTION_COUNT]


def yes_or_no(verdict: bool | None) -> str | None:
    return None if verdict is None else YES_NO[not verdict]
