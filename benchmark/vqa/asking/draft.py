"""A question before its objects have labels and its options have letters."""

from collections.abc import Callable, Iterable, Iterator, Sequence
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


Asker: TypeAlias = Callable[[Sequence[Node], Dice], Iterable[Draft]]


def tag(index: int) -> str:
    return f"<{{{index}}}>"


def tags(indices: Iterable[int]) -> str:
    return ", ".join(map(tag, indices))


def described(nodes: Sequence[Node], index: int) -> str:
    return " ".join(filter(None, ("the", nodes[index].color, nodes[index].kind, tag(index))))


def even_pick(
    cases: Iterable[T], judge: Callable[[T], str | None], dice: Dice, *, most: int = OPTION_COUNT
) -> Iterator[tuple[T, str, list[str]]]:
    """Picks at most one case, with its answer and its options. `judge` gives None for an unclear case.

    Each option is the answer to some case in this frame, and is as likely to be drawn as any other. So no
    option is worth guessing, whatever is common in such pictures.
    """
    found: dict[str, T] = {}
    for case in dice.shuffled(cases):
        if (answer := judge(case)) is not None:
            found.setdefault(answer, case)
        if len(found) == most:
            break
    if len(found) > 1:
        answer = dice.choice(list(found))
        yield found[answer], answer, list(found)


def yes_or_no(cases: Iterable[T], judge: Callable[[T], bool | None], dice: Dice) -> Iterator[tuple[T, str]]:
    def in_words(case: T) -> str | None:
        return None if (verdict := judge(case)) is None else YES_NO[not verdict]

    for case, answer, _ in even_pick(cases, in_words, dice, most=len(YES_NO)):
        yield case, answer
