"""Rows as `_rows.html` shows them. The body is written here, since templates are slow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import groupby
from operator import itemgetter
from string import ascii_uppercase
from uuid import UUID

from django.urls import reverse
from django.utils.safestring import SafeString

from benchmark.dialogue import Json
from benchmark.scores.metrics import Pooling
from leaderboard.boards.cells import DASH, attempts_text, interval_text, text_and_aside
from leaderboard.boards.columns import Column, Scope, interval_of
from leaderboard.boards.labels import remarks, tags
from leaderboard.boards.ranks import COMPARED, RankRange
from leaderboard.boards.reported import REPORTED
from leaderboard.boards.rows import Row
from leaderboard.web.figures import colour_of

ANY_RUN = str(UUID(int=0))


@dataclass(frozen=True)
class BoardTable:
    rows: Sequence[Row]
    columns: Sequence[Column]  # the headline first
    scope: Scope
    pooling: Pooling
    sorted_by: Column | None = None
    sort_url: Callable[[Column], str] | None = None
    yardsticks: Sequence[Row] = ()  # drawn as lines across the rows' bars

    @property
    def is_sortable(self) -> bool:
        return self.sort_url is not None

    def groups(self) -> list[tuple[str, int]]:
        """Headings over the columns, each with its span. Only the full, sortable table has them."""
        metrics = [column.metric for column in self.columns]
        names = [m.group + ", %" * (m.unit == "share") if m and m.group else "" for m in metrics]
        groups = [(name, len(list(run))) for name, run in groupby(names)]
        return groups if self.is_sortable else []

    def heads(self) -> list[Json]:
        def head(column: Column) -> Json:
            short = column.label.partition(", ")[0] if self.sort_url else column.label
            order = "descending" if column.higher_is_better else "ascending"
            return {
                "label": short.replace(" > ", " >\N{NO-BREAK SPACE}"),
                "rest": column.label.removeprefix(short),
                "url": self.sort_url and self.sort_url(column),
                "order": order if column is self.sorted_by else "",
            }

        return list(map(head, self.columns))

    @cached_property
    def lines(self) -> list[Json]:
        """Each yardstick's line and its letter, from left to right."""
        scored = [(found[0], row) for row in self.yardsticks if (found := self._ends(row))]
        return [
            {
                "letter": letter,
                "run": row.submission,
                "score": self.columns[0].display(value),
                "at": self._at(value),
            }
            for letter, (value, row) in zip(ascii_uppercase, sorted(scored, key=itemgetter(0)), strict=False)
        ]

    def body(self, *, ranked: bool, pick: bool) -> SafeString:
        url, cells = reverse("submission", args=[ANY_RUN]), list(map(self._cell_writer, self.columns[1:]))
        lines = []
        for row in self.rows:
            run = row.submission
            kind = "reported" if run.origin == REPORTED else "" if run.is_ranked else "unranked"
            lines += [
                f'\n<tr class="{kind}" style="--colour:{colour_of(run.model)}">',
                _pick_cell(row) if pick else "",
                _rank_cell(row) if ranked else "",
                _run_cell(row, url, attempts_text(row, self.columns[0], self.pooling)),
                self._score_cells(row),
                *[cell(row) for cell in cells],
                "</tr>",
            ]
        return SafeString("".join(lines))

    def _ends(self, row: Row) -> tuple[float, float, float] | None:
        if (value := self.columns[0].read(row.standing)) is None:
            return None
        low, high = interval_of(row.standing, self.scope, self.pooling) or (value, value)
        return value, low, high

    @cached_property
    def _scale(self) -> float:
        return (
            max((ends[2] for ends in map(self._ends, [*self.rows, *self.yardsticks]) if ends), default=0) or 1
        )

    def _at(self, value: float) -> str:
        return f"{100 * value / self._scale:.1f}%"

    def _score_cells(self, row: Row) -> str:
        headline, (value, low, high) = self.columns[0], map(self._at, self._ends(row) or (0, 0, 0))
        interval = interval_text(row, headline, self.scope, self.pooling)
        number = escape(headline.show(row.standing))
        score = f'<td class="score"><b>{number}</b> <small>{escape(interval)}</small>'
        bar = f'<span class="bar" style="--value:{value};--low:{low};--high:{high}"></span>'
        if not self.lines:
            return f"{score}{bar}</td>"
        lines = "".join(f'<i style="left:{line["at"]}"></i>' for line in self.lines)
        return f'{score}</td><td class="lined">{bar}{lines}</td>'

    def _cell_writer(self, column: Column) -> Callable[[Row], str]:
        opening = '<td class="sorted">' if column is self.sorted_by else "<td>"

        def score(row: Row) -> str:
            return f"{opening}{escape(column.show(row.standing)).removesuffix(sign)}</td>"

        def other(row: Row) -> str:
            text, aside = text_and_aside(row, column)
            return f"{opening}{escape(text)}{aside and f'<small>{escape(aside)}</small>'}</td>"

        # The group's heading shows the unit.
        sign = "%" if column.metric and column.metric.group and self.is_sortable else ""
        return score if column.metric else other


def _pick_cell(row: Row) -> str:
    run, label = row.submission, f"Compare {escape(row.submission.name)}"
    box = f'<input type="checkbox" form="compare" name="run" value="{run.pk}" aria-label="{label}">'
    return f'<td class="pick">{box if run.pk else ""}</td>'


def _rank_cell(row: Row) -> str:
    return f'<td class="rank">{row.rank or DASH}<small>{rank_range(row.rank_range)}</small></td>'


def _run_cell(row: Row, any_url: str, attempts: str) -> str:
    run, name = row.submission, escape(row.submission.name)
    if run.origin == REPORTED:
        title, note = f"<b>{name}</b>", run.description
    else:
        title, note = f'<a href="{any_url.replace(ANY_RUN, str(run.pk))}">{name}</a>', ""
    labels = "".join(f' <span class="tag {tone}">{words}</span>' for words, tone in tags(run))
    makers = [run.model, run.byline] if run.owner_id else []
    about = " · ".join(filter(None, [*makers, *remarks(run), attempts, note]))
    return f'<th scope="row" class="text run">{title}{labels} <small>{escape(about)}</small></th>'


def rank_range(found: RankRange | None) -> str:
    if not found:
        return ""
    best, worst = found
    return f"{best}{DASH}{worst or f'{COMPARED}+'}"
