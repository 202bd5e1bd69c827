"""Which option a reply chose. A reply that could mean two is no choice, and nor is one that it rejects.

After the reasoning and the markup are taken away, each place that names an option is read as a statement.
The firmest kind of statement in the reply decides.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import lru_cache
from itertools import pairwise, zip_longest

from benchmark.clients.reasoning import final_text
from benchmark.metavqa import phrases
from benchmark.metavqa.markup import BOX, without_markup
from benchmark.metavqa.mentions import Mention, Options

# These bound the time that a reply can take, since pages parse replies too.
END_CHARS = 10_000  # read at each end of what follows the reasoning
CONTEXT_CHARS = 120  # read on each side of an option

_LINE_END = re.compile(r"[.!]?(?:\n|$)")
_SENTENCE_END = re.compile(r"[.!](?!\w)|\n|$| です| 입니다")
_LABEL_END = re.compile(r"[.:,;!]| ?[-\u2013\u2014(]| (?:because|since|as|the|it|they|we|there)\b")
_LEAD = re.compile(rf"(?:[:{BOX}]|\bis\b)[\s{BOX}]*")


class Firmness(IntEnum):
    """How firmly a statement names an option, from the weakest to the firmest."""

    REJECTED = auto()  # It is not B.
    WORDED = auto()  # Yes, they collide.
    MENTIONED = auto()  # The car matches (B).
    LABELLED = auto()  # B. It is 5 m away.
    NAMED = auto()  # (B) close
    CONCLUDED = auto()  # It is 5 m away, so B.
    ALONE = auto()  # B
    DECLARED = auto()  # Answer: B


LINE_KINDS = (Firmness.LABELLED, Firmness.NAMED, Firmness.ALONE)


@dataclass(slots=True)
class Statement:
    kind: Firmness
    letters: set[str]
    at: int
    line_kind: Firmness | None = None  # what it would be as a line of a list


def parse_choice(reply: str, options: Mapping[str, str]) -> str | None:
    """`options` gives the text of each capital letter on offer."""
    if reply in options:
        return reply
    text, offered = without_markup(_ends_of(final_text(reply))), _options(tuple(options.items()))
    statements = [*_without_lists([*_by_letter(text, offered)]), *_by_wording(text, offered)]
    standing = _not_rejected(sorted(statements, key=lambda statement: statement.at))
    chosen = _decided(standing, last_line=text.rfind("\n") + 1)
    return next(iter(chosen)) if len(chosen) == 1 and chosen <= options.keys() else None


def _ends_of(text: str) -> str:
    return (
        text if len(text) <= 2 * END_CHARS else f"{text[:END_CHARS]}x\nx{text[-END_CHARS:]}"
    )  # x: a cut word


@lru_cache(maxsize=1024)
def _options(texts: tuple[tuple[str, str], ...]) -> Options:
    return Options(dict(texts))


def _decided(statements: list[Statement], *, last_line: int) -> set[str]:
    """The last declaration counts, as a reply may correct itself. Weaker statements must agree."""
    firmest = max((statement.kind for statement in statements), default=None)
    deciding = [statement for statement in statements if statement.kind is firmest]
    if firmest is not Firmness.DECLARED:
        return {letter for statement in deciding for letter in statement.letters}
    last = statements[-1]
    return (last if last.kind is Firmness.ALONE and last.at == last_line else deciding[-1]).letters


def _not_rejected(statements: list[Statement]) -> list[Statement]:
    """Only a firm statement brings back an option that was rejected before it."""
    rejected_at = {letter: s.at for s in statements if s.kind is Firmness.REJECTED for letter in s.letters}

    def stands(statement: Statement) -> bool:
        since = statement.at if statement.kind >= Firmness.CONCLUDED else -1
        return not statement.letters or any(rejected_at.get(each, -2) < since for each in statement.letters)

    return [statement for statement in statements if stands(statement)]


def _without_lists(statements: list[Statement]) -> list[Statement]:
    """Drops lines of one kind whose letters go up, which only list the options unless they pass a verdict."""
    listed = set[int]()
    for kind in LINE_KINDS:
        for first, second in pairwise(s for s in statements if s.line_kind is kind):
            if max(first.letters) < min(second.letters):
                listed |= {first.at, second.at}
    return [s for s in statements if s.at not in listed or s.kind not in LINE_KINDS]


def _by_letter(text: str, options: Options) -> Iterator[Statement]:
    mentions, read_to = list(options.mentions(text)), 0
    for mention, following in zip_longest(mentions, mentions[1:]):
        before = text[max(read_to, mention.start - CONTEXT_CHARS) : mention.start]
        after = text[mention.end : mention.end + CONTEXT_CHARS]
        line_kind = _line_kind(mention, after) if text[mention.start - 1 : mention.start] in "\n" else None
        rest = after[: following.start - mention.end] if following else after
        if kind := _kind(before, after, rest=rest, line=line_kind, certain=mention.certain):
            yield Statement(kind, mention.letters, mention.start, line_kind)
        read_to = mention.end


def _line_kind(mention: Mention, after: str) -> Firmness | None:
    if _LINE_END.match(after):
        return Firmness.NAMED if mention.with_text else Firmness.ALONE
    return Firmness.LABELLED if _LABEL_END.match(after) or after[1:2].isupper() else None


def _kind(
    before: str, after: str, *, rest: str = "", line: Firmness | None = None, certain: bool = True
) -> Firmness | None:
    """How firmly an option is named, or None if it is only wondered about.

    `rest` is `after`, up to the next option.
    """
    if (
        phrases.BEFORE_REJECTED.search(before)
        or phrases.AFTER_REJECTED.match(after)
        or phrases.LATER_REJECTED.search(rest)
    ):
        return Firmness.REJECTED
    sentence = phrases.SENTENCE_END.split(before)[-1]
    clause = phrases.CLAUSE_END.split(phrases.OPENING_REASON.sub("", sentence))[-1]
    if after.startswith("?") or phrases.SUPPOSITION.search(clause) or phrases.NEGATION.search(clause):
        return None
    if phrases.HEDGE.search(clause) or (
        phrases.SUPPOSITION.search(sentence) and phrases.WOULD.search(clause)
    ):
        return Firmness.MENTIONED
    if phrases.BEFORE_DECLARED.search(before) or phrases.AFTER_DECLARED.match(after):
        return Firmness.DECLARED
    if line:
        return line
    if _SENTENCE_END.match(after) and (
        phrases.BEFORE_CONCLUDED.search(sentence) or (certain and not clause.strip())
    ):
        return Firmness.DECLARED if phrases.RETRACTION.search(before) else Firmness.CONCLUDED
    its_clause = phrases.CLAUSE_END.split(phrases.BEFORE_REJECTED.sub("", rest), 1)[0]
    return Firmness.MENTIONED if certain and not phrases.NEGATION.search(its_clause) else None


def _by_wording(text: str, options: Options) -> Iterator[Statement]:
    """Options that are given by their text alone, and declarations that there is none."""
    read_to = 0
    for lead in _LEAD.finditer(text):
        rest = text[lead.end() : lead.end() + options.longest + 1].partition("\n")[0]
        letters = options.worded(rest) or options.worded(phrases.SENTENCE_END.split(rest, 1)[0])
        if letters or phrases.NO_OPTION.match(rest):
            before, read_to = text[max(read_to, lead.end() - CONTEXT_CHARS) : lead.end()], lead.end()
            if _kind(before, "?" if "?" in rest else "") is Firmness.DECLARED:
                yield Statement(Firmness.DECLARED, letters, lead.end())
    first_line, last_line = text.partition("\n")[0], text.rpartition("\n")[2]
    for at, line in ((0, first_line), (len(text) - len(last_line), last_line)):
        if not line.endswith("?") and (letters := options.worded(line)):
            yield Statement(Firmness.WORDED, letters, at)
    if re.match(r"(?i)(?:yes|no)[.,!]", text) and not phrases.NO_OPTION.search(first_line):
        yield Statement(Firmness.WORDED, options.worded(text[:3]), 0)
