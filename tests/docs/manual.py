"""The manual's pages, and the code in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


def blocks(page, language):
    return [code for kind, code in FENCED.findall(PAGES[page].read_text()) if kind == language]


def prose(page):
    return FENCED.sub("", PAGES[page].read_text())
