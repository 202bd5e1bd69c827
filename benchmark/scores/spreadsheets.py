"""Cells that a spreadsheet shows as they are, and never runs."""

import re
import unicodedata

FORMULA_STARTS = ("=", "+", "-", "@")
MAX_CELL_LENGTH = 16_000  # Excel starts a new row after 32,767 UTF-16 units, and a character may take two.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def inert(cell: object) -> object:
    """Text on one line, with an apostrophe before whatever could be taken for a formula.

    Where the decimal mark is a comma, spreadsheets split a line at its semicolons, even between quotes.
    """
    if not isinstance(cell, str):
        return cell
    text = ";".join(map(_defused, _CONTROLS.sub(" ", cell[: MAX_CELL_LENGTH + 1]).split(";")))
    return text if len(text) <= MAX_CELL_LENGTH else f"{text[:MAX_CELL_LENGTH]}…"


def _defused(text: str) -> str:
    start = unicodedata.normalize("NFKC", text).replace('"', "").lstrip()
    return f"'{text}" if start.startswith(FORMULA_STARTS) else text
