"""Which option a reply chose. A reply that could mean two is no choice."""

import re
from collections.abc import Mapping

_ROLE = re.compile(r"\A(?:assistant\s*[:\n]\s*)", re.IGNORECASE)
_EMPHASIS = re.compile(r"[*`]")
_LONE = re.compile(r"[(\[<\"']?([A-Za-z])[)\]>\"']?\.?")
_LIMITS = re.compile(r" ?\((?:\d+-|over )\d+ ?m\)$")  # which a question gives after a band's name
_MARKED = re.compile(
    r"\(([A-Za-z])\)"
    # A small letter must end its sentence, or "Answer: a car" would choose A.
    r"|\b(?i:answer)(?: is:?|:)\s{0,8}(?:([A-Z])(?![\w'])(?! (?:or|and) [A-Z]\b)|([a-z])(?=[.)]|$))"
    r"|\A([A-Za-z])(?:\)|\.(?!\w))"
)


def parse_choice(reply: str, options: Mapping[str, str]) -> str | None:
    """`options` gives the text of each capital letter on offer."""
    text = _ROLE.sub("", _EMPHASIS.sub("", reply).strip())
    if (lone := _LONE.fullmatch(text)) and lone[1].upper() in options:
        return lone[1].upper()
    marked = {"".join(groups).upper() for groups in _MARKED.findall(text)} & options.keys()
    chosen = marked or {letter for letter, option in options.items() if _plain(option) == _plain(text)}
    return chosen.pop() if len(chosen) == 1 else None


def _plain(text: str) -> str:
    return _LIMITS.sub("", text.removesuffix(".").casefold())
