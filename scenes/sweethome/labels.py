"""The models that rooms may hold. The list is part of Scout, so credits need no library installed."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from scenes.base.files import read_json


@dataclass(frozen=True)
class Source:
    title: str
    licence: str
    licence_url: str


_CC = "https://creativecommons.org"
# By the name of the library's file.
SOURCES = {
    "BlendSwap-CC-0": Source("Blend Swap, public domain", "CC0 1.0", f"{_CC}/publicdomain/zero/1.0/"),
    "BlendSwap-CC-BY": Source("Blend Swap, attribution", "CC BY 3.0", f"{_CC}/licenses/by/3.0/"),
    "KatorLegaz": Source("Andrew Kator & Jennifer Legaz", "CC BY 3.0 US", f"{_CC}/licenses/by/3.0/us/"),
    "Scopia": Source("Scopia Visual Interfaces Systems", "CC BY 3.0", f"{_CC}/licenses/by/3.0/"),
}


class Label(msgspec.Struct, frozen=True):
    """The category is model-labelled; the rest is as in the library's own catalogue."""

    category: str
    library: str
    id: str
    name: str
    author: str


@cache
def labels() -> tuple[Label, ...]:
    return read_json(Path(__file__).with_name("labels.json"), tuple[Label, ...])
