"""Where a reply names options: by letter, with or without each one's own text."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from benchmark.metavqa import phrases
from benchmark.metavqa.markup import without_markup
from benchmark.metavqa.phrases import LATIN_OF

_LIMITS = r" ?\((?:\d+ ?[-\u2013] ?|over )\d+ ?m\)"  # which a question gives after a band's name
_LETTER = re.compile(
    rf"(?P<option>(?i:{phrases.OPTION}) ?)?(?P<open>[(\[<]{{1,2}} ?)?(?<!\w['.-])"
    rf"(?P<letters>(?<!\w)(?:[A-H]{{2,8}}|[A-Za-z{''.join(LATIN_OF)}])|[甲乙丙丁])(?!'?\w)"
    r"(?(open)(?P<close> ?[)\]>]{1,2})?|\)?)"
)
_SEPARATOR = re.compile(r"[ .:,=(\u2013\u2014-]{0,3}")
_TEXT_END = re.compile(rf"(?!\w)(?:{_LIMITS})?\)?")
_INSIDE_A_WORD = re.compile(r"[.-](?![A-Z][a-z])[A-Za-z]")  # as in e.g. and C-pillar
_ENDS_HERE = re.compile(rf"[.,:;!\n]|$| (?:です|입니다)| (?i:{phrases.OR}|because|since) ")
_WORD = re.compile(r" [^\W\d_A-Z]")
_JOINER = re.compile(rf"(?i: ?[,/&+]? ?(?:(?P<either>{phrases.OR}|/)|{phrases.AND})? ?)|,? \(?or (?:maybe )?")
_SINGULAR = re.compile(r" (?:is|was|seems|would|does)")


@dataclass(slots=True)
class Mention:
    """One option, or several that are named together, as in "A or B"."""

    letters: set[str]
    start: int
    end: int
    with_text: bool  # The option's own text follows its letter.
    certain: bool  # It is no ordinary word, as a small letter may be.


class Options:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = {letter: without_markup(text) for letter, text in texts.items()}
        self._letters_by_key: dict[tuple[str, ...], set[str]] = {}
        for letter, text in self._texts.items():
            self._letters_by_key.setdefault(_key(text), set()).add(letter)
        self.longest = max(map(len, self._texts.values()), default=0) + 20

    def worded(self, text: str) -> set[str]:
        """The letters of the options that read as `text` does."""
        return self._letters_by_key.get(_key(text), set()) if 0 < len(text) <= self.longest else set()

    def mentions(self, text: str) -> Iterator[Mention]:
        held = None
        for mention in self._letters(text):
            joiner = held and _JOINER.fullmatch(text, held.end, mention.start)
            # In "B, and A is wrong", each letter has a clause of its own.
            if held and joiner and (joiner["either"] or not _SINGULAR.match(text, mention.end)):
                held.letters |= mention.letters
                held.end = mention.end
                continue
            if held:
                yield held
            held = mention
        if held:
            yield held

    def _letters(self, text: str) -> Iterator[Mention]:
        position = 0
        while found := _LETTER.search(text, position):
            written, position = found["letters"], found.end()
            letters = LATIN_OF.get(written, written.upper())
            if len(letters) == 1 and letters > "H" and letters not in self._texts:
                continue
            text_end = self._end_of_text(letters, text, position)
            marked = bool(found["close"] or text[position - 1] == ")")
            capital = len(written) == 1 and "A" <= written <= "Z"
            if not (marked or text_end) and _is_a_word(text, found, capital=capital):
                continue
            position = text_end or position
            start = found.start() if found["close"] or not found["open"] else found.start("letters")
            certain = capital or (len(written) == 1 and bool(found["close"] or found["option"]))
            yield Mention(set(letters), start, position, bool(text_end), certain)

    def _end_of_text(self, letter: str, text: str, position: int) -> int | None:
        """Where the option's own text ends, if it starts at `position`."""
        separator = _SEPARATOR.match(text, position)
        if not (separator and (own := self._texts.get(letter))):
            return None
        end = separator.end() + len(own)
        same = _folded(text[separator.end() : end]) == _folded(own)
        return found.end() if same and (found := _TEXT_END.match(text, end)) else None


def _is_a_word(text: str, found: re.Match[str], *, capital: bool) -> bool:
    """Such as the article in "A car is near", or any small letter that its sentence goes on from."""
    start, end = found.span()
    if _INSIDE_A_WORD.match(text, end):
        return True
    if not capital:
        return not (found["option"] or _ENDS_HERE.match(text, end))
    if found["option"] or found["letters"] not in "AI" or not _WORD.match(text, end):
        return False
    within_a_sentence = found["letters"] == "A" and text[max(start - 2, 0) : start].islower()
    return not ((within_a_sentence and text[start - 1] == " ") or phrases.AFTER_LETTER.match(text, end))


def _folded(text: str) -> str:
    return text.lower().replace("_", " ").replace("-", " ")


def _key(text: str) -> tuple[str, ...]:
    words = re.findall(r"(?<!\w)-?\d+(?:\.\d+)?|[^\W_]+", re.sub(_LIMITS, "", text.casefold()))
    return tuple(words or [text.rstrip(".")])
