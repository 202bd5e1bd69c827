"""Any text as ASCII that pdfLaTeX and BibTeX set as it reads, with no package and in any font encoding."""

import re
import unicodedata
from functools import lru_cache
from string import ascii_letters

from anyascii import anyascii

SYMBOLS = {character: f"\\{character}" for character in "#$%&_"} | {
    # BibTeX counts a brace even behind a backslash.
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "\\": r"\textbackslash{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "'": r"\textquotesingle{}",
    # Of LaTeX's default fonts, only the typewriter has these.
    **{character: rf"\texttt{{\symbol{{{ord(character)}}}}}" for character in '"~^'},
    "`": r"\textasciigrave{}",
    # At the start of a row, these would be read as options of the line break before it.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    "\N{LEFT SINGLE QUOTATION MARK}": "`",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "\N{LEFT DOUBLE QUOTATION MARK}": "``",
    "\N{RIGHT DOUBLE QUOTATION MARK}": "''",
    "\N{MIDDLE DOT}": r"\ensuremath{\cdot}",
    "\N{MULTIPLICATION SIGN}": r"\ensuremath{\times}",
    "\N{MINUS SIGN}": r"\ensuremath{-}",
    "\N{GREEK SMALL LETTER FINAL SIGMA}": r"\ensuremath{\varsigma}",
    **{
        letter: f"\\{command}{{}}"
        for letter, command in zip(
            "ßæÆœŒøØłŁ", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L"], strict=True
        )
    },
}
ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
GREEK_IN_TEX = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"  # The other letters look like Latin ones.
# Between two characters that a font would join, as it makes a dash of two hyphens.
JOINED = re.compile(r"(?<=[-,!?\u2013\u2014\u2018-\u201d])(?=[-,\u2013\u2014\u2018-\u201d])")
NOT_PLAIN = re.compile(r"([^-A-Za-z0-9 .,:/()])")
KEEP_APART = "\N{ZERO WIDTH NON-JOINER}"
MAY_BREAK = "\N{ZERO WIDTH SPACE}"
HINTS = {KEEP_APART: r"\/", MAY_BREAK: r"\allowbreak{}"}
LONG_WORD, ITS_PARTS = re.compile(r"[^ -]{13,}"), re.compile(r".{1,11}?[/_]|.{12}(?=.{3})|.+")


def spelled(text: str) -> str:
    """As one line, with what pdfLaTeX has no font for, such as Chinese or Cyrillic, romanised."""
    if not (text.isascii() and text.isprintable()):
        text = "".join(map(_spelled, unicodedata.normalize("NFC", text)))
    return " ".join(text.split())


def escape(text: str, *, may_break: bool = False) -> str:
    """`may_break` lets a long word run over several lines, without a hyphen that is not part of it."""
    return "".join(pieces(text, may_break=may_break))


def pieces(text: str, *, may_break: bool = False) -> list[str]:
    """The escaped text, as runs of plain characters and single commands."""
    text = JOINED.sub(KEEP_APART, spelled(text))
    if may_break:
        text = LONG_WORD.sub(lambda word: MAY_BREAK.join(ITS_PARTS.findall(word[0])), text)
    parts = filter(None, NOT_PLAIN.split(text))
    return [part if part[1:] else HINTS.get(part) or _command(part) or "" for part in parts]


def _spelled(character: str) -> str:
    if _command(character):
        return character
    if character.isspace():
        return " "
    is_unseen = unicodedata.category(character) in ("Cc", "Cf", "Mn")
    return "" if is_unseen else anyascii(character) or f"[U+{ord(character):04X}]"


@lru_cache(maxsize=4096)
def _command(character: str) -> str | None:
    if character in SYMBOLS or " " <= character <= "~":
        return SYMBOLS.get(character, character)
    if character in GREEK_IN_TEX:
        _, case, _, name = unicodedata.name(character).lower().replace("lamda", "lambda").split()
        return rf"\ensuremath{{\{name if case == 'small' else name.capitalize()}}}"
    parts = unicodedata.normalize("NFD", character)
    if parts[0] in ascii_letters and parts[1:] in ACCENTS:
        return f"\\{ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return None
