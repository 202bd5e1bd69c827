"""Tables for the booktabs package. The type never shrinks: what does not fit goes on in another table."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import wrap

from benchmark.scores.latex_text import escape, spelled

# Lengths are in ems of \footnotesize, and the page is the smallest usual one, that of the class `article`.
PAGE_EM, PAGE_LINES = 40.5, 38
DIGIT_EM, LETTER_EM = 0.54, 0.6  # a little more than they take on average
GAP_EM = 0.8
WRAPPED_EM, SQUEEZED_EM = 8.0, 5.0  # for a column of text: usually, and if that saves a second table
HEAD_LETTERS, NOTE_LETTERS = 8, 75  # in a line
PAGES_HELD = 4  # LaTeX can hold back only so many tables.
CONTINUED = "Continued from the table before."


@dataclass(frozen=True)
class _Column:
    head: str
    side: str
    cells: Sequence[str]

    @property
    def is_text(self) -> bool:
        return self.side == "l"

    @cached_property
    def head_lines(self) -> list[str]:
        return wrap(self.head, max(HEAD_LETTERS, *map(len, self.cells), 0), break_long_words=False)

    @cached_property
    def whole_em(self) -> float:
        cells_em = max(map(len, self.cells), default=0) * (LETTER_EM if self.is_text else DIGIT_EM)
        return max(cells_em, max(map(len, self.head_lines), default=1) * LETTER_EM)


def table(head: Sequence[str], rows: Iterable[Sequence[str]], *, align: str, caption: str) -> str:
    return "".join(tables(head, rows, align=align, caption=caption))


def tables(head: Sequence[str], rows: Iterable[Sequence[str]], *, align: str, caption: str) -> Iterator[str]:
    """Everything given is plain text. A cell past the last heading is a note, on a line under its row.

    Columns aligned `l` may wrap. The first of them names the row, and is in every table.
    """
    parts: list[list[int]] = []
    for number, page in enumerate(_pages(rows, align)):
        if number and not number % PAGES_HELD:
            yield "\\clearpage\n"
        columns = [_Column(head[at], align[at], [row[at] for row in page]) for at in range(len(head))]
        notes = ["".join(row[len(head) :]) for row in page]
        parts = parts or _side_by_side(columns)
        for part in parts:
            yield _table([columns[at] for at in part], notes, caption)
            notes, caption = [""] * len(page), CONTINUED


def _pages(rows: Iterable[Sequence[str]], align: str) -> Iterator[list[list[str]]]:
    texts = [at for at, side in enumerate(align) if side == "l"]
    page: list[list[str]] = []
    used = 0.0
    for given in rows:
        row = list(map(spelled, given))
        lines = math.ceil(max((len(row[at]) for at in texts), default=0) * LETTER_EM / WRAPPED_EM) or 1
        lines += math.ceil(len("".join(row[len(align) :])) / NOTE_LETTERS)
        if page and used + lines > PAGE_LINES:
            yield page
            page, used = [], 0
        page.append(row)
        used += lines
    yield page


def _side_by_side(columns: Sequence[_Column]) -> list[list[int]]:
    """Which columns go in each table."""

    def fit(places: Iterable[int], text_em: float) -> bool:
        widths = [text_em if columns[at].is_text else columns[at].whole_em for at in places]
        return sum(widths) + GAP_EM * (len(widths) - 1) <= PAGE_EM

    places = list(range(len(columns)))
    if fit(places, SQUEEZED_EM):
        return [places]
    naming = places[: next((at + 1 for at in places if columns[at].is_text), 0)]
    parts = [list(naming)]
    for at in places[len(naming) :]:
        if parts[-1] != naming and not fit([*parts[-1], at], WRAPPED_EM):
            parts.append(list(naming))
        parts[-1].append(at)
    return parts


def _table(columns: Sequence[_Column], notes: Sequence[str], caption: str) -> str:
    wraps = any(notes) or sum(column.whole_em + GAP_EM for column in columns) > PAGE_EM
    texts = sum(column.is_text for column in columns)
    taken_em = sum(column.whole_em for column in columns if not column.is_text) + GAP_EM * (len(columns) - 1)

    wrapped = rf"p{{\dimexpr(\linewidth-{taken_em:.2f}em)/{texts}}}"
    specifiers = "".join(wrapped if wraps and column.is_text else column.side for column in columns)

    def line(cells: Sequence[str]) -> str:
        # \raggedright gives \\ another meaning.
        return " & ".join(cells) + (r" \tabularnewline" if cells[-1].startswith(r"\raggedright") else r" \\")

    def cell(column: _Column, text: str) -> str:
        return rf"\raggedright {escape(text, may_break=True)}" if wraps and column.is_text else escape(text)

    lines = [r"\toprule", line([cell(c, c.head) if c.is_text else _stacked(c.head_lines) for c in columns])]
    lines.append(r"\midrule")
    for at, note in enumerate(notes):
        lines.append(line([cell(column, column.cells[at]) for column in columns]))
        if note:
            lines.append(_note_line(note, columns))
    return "\n".join(
        [
            r"\begin{table*}",
            rf"  \caption{{{escape(caption)}}}\smallskip",
            rf"  \centering\footnotesize\setlength{{\tabcolsep}}{{{GAP_EM / 2}em}}\hyphenpenalty=10000",
            rf"  \begin{{tabular}}{{@{{}}{specifiers}@{{}}}}",
            *(f"    {each}" for each in [*lines, r"\bottomrule"]),
            r"  \end{tabular}",
            "\\end{table*}\n",
        ]
    )


def _stacked(lines: Sequence[str]) -> str:
    text = r"\\".join(map(escape, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{text}\end{{tabular}}" if lines[1:] else text


def _note_line(note: str, columns: Sequence[_Column]) -> str:
    """It starts under the row's name."""
    start = next((at for at, column in enumerate(columns) if column.is_text), 0)
    indent_em = sum(column.whole_em + GAP_EM for column in columns[:start])
    edge, width = "" if start else "@{}", rf"\dimexpr\linewidth-{indent_em:.2f}em"
    span = rf"\multicolumn{{{len(columns) - start}}}{{{edge}p{{{width}}}@{{}}}}"
    return rf"{'& ' * start}{span}{{\raggedright\itshape {escape(note, may_break=True)}}} \\[2pt]"
