"""One colour per model, on every page."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256

from benchmark.tracks import TRACKS

# Petroff's ten colours (arXiv:2107.02270), made for readers with colour blindness, less the two greys.
PALETTE = ("#3f90da", "#ffa90e", "#bd1f01", "#832db6", "#92dadd", "#a96b59", "#b9ac70", "#e76300")
NEUTRAL = "#8793a0"  # for guides and fronts, on light and on dark
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down")
PATTERNS = ("", "/", ".", "x", "\\", "-")


@dataclass(frozen=True, slots=True)
class Style:
    colour: str
    dash: str  # for `line.dash`
    symbol: str  # for `marker.symbol`
    pattern: str  # for a bar's `marker.pattern.shape`


def plain_name(model: str) -> str:
    return re.sub(r"[\W_]", "", model.rpartition("/")[2].casefold())


def _known_places() -> dict[str, int]:
    """A paper's models appear together, as do a track's baselines, so they are dealt colours in turn."""
    places: dict[str, int] = {}
    for track in TRACKS.values():
        reported = dict.fromkeys(result.model for result in track.paper.results) if track.paper else {}
        for place, model in enumerate([*reported, *track.baselines]):
            places.setdefault(plain_name(model), place)
    return places


@lru_cache(maxsize=1024)
def colour_of(model: str) -> str:
    """`anthropic/claude-opus-5-5` and `Claude Opus 5.5` are one model."""
    name = plain_name(model)
    return PALETTE[_known_places().get(name, int.from_bytes(sha256(name.encode()).digest())) % len(PALETTE)]


def styles_of(models: Iterable[str]) -> list[Style]:
    """A style for each series of a figure. Series that share a colour differ in dash, symbol and pattern."""
    uses: Counter[str] = Counter()
    styles = []
    for colour in map(colour_of, models):
        turn = uses[colour] % len(DASHES)
        styles.append(Style(colour, DASHES[turn], SYMBOLS[turn], PATTERNS[turn]))
        uses[colour] += 1
    return styles


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
