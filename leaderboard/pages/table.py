"""Rows as `_rows.html` shows them. Cells are formatted here, since templates are slow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby

from django.utils.safestring import SafeString

from benchmark.dialogue import Json
from benchmark.metrics import Pooling
from leaderboard.columns import COST, DATE, FINISHED, SPENDING, Column, Scope, interval_of
from leaderboard.figures import colour_of
from leaderboard.models.submissions import Origin, PriceSource
from leaderboard.selectors.board import RankRange, Row
from leaderboard.selectors.ranks import COMPARED
from leaderboard.selectors.reported import REPORTED
from leaderboard.templatetags.runs import how_obtained, tags, why_unranked

DASH = "\N{EN DASH}"


@dataclass(frozen=True)
class Table:
    rows: Sequence[Row]
    columns: Sequence[Column]  # the headline first
    scope: Scope
    pooling: Pooling
    sorted_by: Column | None = None
    sort_url: Callable[[Column], str] | None = None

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

    def lines(self) -> list[Json]:
        ends = [self._ends(row) for row in self.rows]
        scale = max((found[2] for found in ends if found), default=0) or 1
        return [self._line(row, found, scale) for row, found in zip(self.rows, ends, strict=True)]

    def _ends(self, row: Row) -> tuple[float, float, float] | None:
        if (value := self.columns[0].read(row.standing)) is None:
            return None
        low, high = interval_of(row.standing, self.scope, self.pooling) or (value, value)
        return value, low, high

    def _line(self, row: Row, ends: tuple[float, float, float] | None, scale: float) -> Json:
        run, headline = row.submission, self.columns[0]
        reported = run.origin == REPORTED
        makers = [run.model, run.byline] if run.owner_id else []
        bounds = interval_of(row.standing, self.scope, self.pooling)
        value, low, high = (100 * end / scale for end in ends or (0, 0, 0))
        return {
            "id": "" if reported else str(run.pk),
            "rank": str(row.rank or DASH),
            "range": rank_range(row.rank_range),
            "name": run.name,
            "about": " · ".join(filter(None, [*makers, how_obtained(run)])),
            "tags": tuple(tags(run)),
            "remark": run.description if reported else why_unranked(run),
            "kind": "reported" if reported else "" if run.is_ranked else "unranked",
            "colour": colour_of(run.model),
            "score": headline.show(row.standing),
            "interval": DASH.join(map(headline.display, bounds)).replace("%", "") if bounds else "",
            "bar": f"--value:{value:.1f}%;--low:{low:.1f}%;--high:{high:.1f}%",
            "cells": SafeString("".join(self._cell(row, column) for column in self.columns[1:])),
        }

    def _cell(self, row: Row, column: Column) -> str:
        run, standing = row.submission, row.standing
        text, aside = column.show(standing), ""
        if column.metric and column.metric.group and self.is_sortable:
            text = text.removesuffix("%")  # which its group's heading has
        elif column is DATE:
            text, aside = (
                standing.submitted_at.date().isoformat(),
                f"attempt {run.attempt}" * bool(run.attempt),
            )
        elif column is FINISHED and run.origin != REPORTED:
            text += f"/{standing.scores['all_episodes']['episodes']}"
        elif column.key in SPENDING and run.origin == Origin.BASELINE:
            text = DASH
        elif column is COST and run.price_source == PriceSource.SUBMITTER:
            aside = "own prices"
        opening = '<td class="sorted">' if column is self.sorted_by else "<td>"
        return f"{opening}{escape(text)}{aside and f'<small>{escape(aside)}</small>'}</td>"


def rank_range(found: RankRange | None) -> str:
    if not found:
        return ""
    best, worst = found
    return f"{best}{DASH}{worst or f'{COMPARED}+'}"
