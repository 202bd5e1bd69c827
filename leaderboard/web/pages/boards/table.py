"""Rows as `_rows.html` shows them. The body is written here, since templates are slow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from uuid import UUID

from django.urls import reverse
from django.utils.safestring import SafeString

from benchmark.dialogue import Json
from benchmark.scores.metrics import Pooling
from leaderboard.boards.columns import COST, DATE, FINISHED, SPENDING, Column, Scope, interval_of
from leaderboard.boards.labels import how_obtained, tags
from leaderboard.boards.ranks import COMPARED, RankRange
from leaderboard.boards.reported import REPORTED
from leaderboard.boards.rows import Row
from leaderboard.models.submissions import OWN_PRICE_SOURCES, Origin
from leaderboard.web.figures import colour_of

DASH = "\N{EN DASH}"
ANY_RUN = str(UUID(int=0))


@dataclass(frozen=True)
class BoardTable:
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

    def body(self, *, ranked: bool, pick: bool) -> SafeString:
        ends = [self._ends(row) for row in self.rows]
        scale = max((found[2] for found in ends if found), default=0) or 1
        url, cells = reverse("submission", args=[ANY_RUN]), list(map(self._cell_writer, self.columns[1:]))
        lines = []
        for row, found in zip(self.rows, ends, strict=True):
            run = row.submission
            kind = "reported" if run.origin == REPORTED else "" if run.is_ranked else "unranked"
            lines += [
                f'\n<tr class="{kind}" style="--colour:{colour_of(run.model)}">',
                _pick_cell(row) if pick else "",
                _rank_cell(row) if ranked else "",
                _run_cell(row, url),
                self._score_cell(row, [100 * end / scale for end in found or (0, 0, 0)]),
                *[cell(row) for cell in cells],
                "</tr>",
            ]
        return SafeString("".join(lines))

    def _ends(self, row: Row) -> tuple[float, float, float] | None:
        if (value := self.columns[0].read(row.standing)) is None:
            return None
        low, high = interval_of(row.standing, self.scope, self.pooling) or (value, value)
        return value, low, high

    def _score_cell(self, row: Row, bar_percents: Sequence[float]) -> str:
        headline, bounds = self.columns[0], interval_of(row.standing, self.scope, self.pooling)
        interval = DASH.join(map(headline.display, bounds)).replace("%", "") if bounds else ""
        score, (value, low, high) = headline.show(row.standing), bar_percents
        return (
            f'<td class="score"><b>{escape(score)}</b> <small>{escape(interval)}</small>'
            f'<span class="bar" style="--value:{value:.1f}%;--low:{low:.1f}%;--high:{high:.1f}%"></span></td>'
        )

    def _cell_writer(self, column: Column) -> Callable[[Row], str]:
        opening = '<td class="sorted">' if column is self.sorted_by else "<td>"

        def score(row: Row) -> str:
            return f"{opening}{escape(column.show(row.standing)).removesuffix(sign)}</td>"

        def other(row: Row) -> str:
            text, aside = _text_and_aside(row, column)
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


def _run_cell(row: Row, any_url: str) -> str:
    run, name = row.submission, escape(row.submission.name)
    if run.origin == REPORTED:
        title, remark = f"<b>{name}</b>", run.description
    else:
        title, remark = f'<a href="{any_url.replace(ANY_RUN, str(run.pk))}">{name}</a>', run.why_unranked
    labels = "".join(f' <span class="tag {tone}">{words}</span>' for words, tone in tags(run))
    makers = [run.model, run.byline] if run.owner_id else []
    about = " · ".join(filter(None, [*makers, how_obtained(run), remark]))
    return f'<th scope="row" class="text run">{title}{labels} <small>{escape(about)}</small></th>'


def _text_and_aside(row: Row, column: Column) -> tuple[str, str]:
    run, standing = row.submission, row.standing
    if column is DATE and standing.submitted_at:
        return standing.submitted_at.date().isoformat(), f"attempt {run.attempt}" * bool(run.attempt)
    if column.key in SPENDING and run.origin == Origin.BASELINE:
        return DASH, ""
    text = column.show(standing)
    if column is FINISHED and run.origin != REPORTED:
        text += f"/{standing.scores['all_episodes']['episodes']}"
    return text, "own prices" * (column is COST and run.price_source in OWN_PRICE_SOURCES)


def rank_range(found: RankRange | None) -> str:
    if not found:
        return ""
    best, worst = found
    return f"{best}{DASH}{worst or f'{COMPARED}+'}"
