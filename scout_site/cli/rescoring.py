import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING
from uuid import UUID

import click

from scout_site.bootstrap import set_up_site

if TYPE_CHECKING:
    from leaderboard.models import Scoring, Split
    from leaderboard.rescoring.history import ScoringComparison

ROWS_SHOWN = 40


@click.command()
@click.argument("slug", metavar="SPLIT")
@click.option("--scorer", help="The board's own, in this release's version, unless given.")
@click.option("--exclude", metavar="TASK", multiple=True, help="Leave a faulty task out, for everyone.")
@click.option("--include", metavar="TASK", multiple=True, help="Count a task that was left out again.")
@click.option(
    "--submission", "replayed", type=click.UUID, multiple=True, help="Rebuild its answers from its turns."
)
@click.option("--update-ranking", is_flag=True, help="Take the headline and tie-break that a new split gets.")
@click.option("--rollback", is_flag=True, help="Go back to the scoring before the current one.")
@click.option("--apply", is_flag=True, help="Switch the board. Without it, this is a preview.")
@click.option("--reason", default="", help="For the board's public history.")
@click.option("--json", "as_json", is_flag=True, help="Print every change, as JSON.")
def rescore(
    slug: str,
    scorer: str | None,
    exclude: Sequence[str],
    include: Sequence[str],
    replayed: Sequence[UUID],
    update_ranking: bool,
    rollback: bool,
    apply: bool,
    reason: str,
    as_json: bool,
) -> None:
    """Preview a re-scoring of SPLIT, and with --apply switch its board in one step.

    It uses stored turns alone, and needs no worker. If it is stopped, the board is unchanged, and the same
    command goes on from there.

    \b
      scout rescore dev --scorer official
      scout rescore dev --scorer official --apply --reason "As in the paper."
      scout rescore dev --rollback --apply
    """
    if rollback and (scorer or exclude or include or replayed or update_ranking):
        raise click.UsageError(
            "--rollback restores the earlier scoring as it was. Give it no scorer, ranking, task or run."
        )
    if both := set(exclude) & set(include):
        raise click.UsageError(f"{min(both)} is given to both --exclude and --include.")
    set_up_site()

    from leaderboard.moderation.reasons import check_public_words
    from leaderboard.rescoring import previews, switching
    from leaderboard.rescoring.history import compare
    from leaderboard.splits.listing import split_named

    split = split_named(slug)
    current = split.current_scoring
    assert current
    check_public_words(split, reason)
    if unknown := set(include) - set(current.excluded):
        raise click.ClickException(f"The board does not leave out a task named {min(unknown)!r}.")
    if rollback:
        switch = switching.plan_rollback(actor=None, scoring=current, reason=reason)
        previews.complete(switch.new, progress=_progress)
    else:
        excluded = {*current.excluded, *exclude} - set(include)
        scoring = previews.start_preview(
            actor=None,
            split=split,
            scorer=scorer,
            excluded=excluded,
            ranking=split.track.ranking if update_ranking else None,
            replayed=replayed,
            in_background=False,
        )
        previews.complete(scoring, progress=_progress)
        switch = switching.plan_apply(actor=None, scoring=scoring, reason=reason)
    comparison = compare(switch.new)
    if apply:
        switching.make_switch(switch)
    (_print_json if as_json else _print_table)(split, switch.old, switch.new, comparison, applied=apply)


def _progress(runs: Sequence[UUID]) -> Iterable[UUID]:
    from tqdm import tqdm

    return tqdm(runs, unit="run", disable=None, leave=False)


def _print_json(
    split: "Split", old: "Scoring", new: "Scoring", comparison: "ScoringComparison", *, applied: bool
) -> None:
    from leaderboard.rescoring.history import named
    from leaderboard.web.api.staff_shapes import ChangeCountsOutput, ChangeOutput

    def rules(scoring: "Scoring") -> dict[str, object]:
        ranking = {"headline": scoring.headline.key, "tie_break": scoring.tie_break_key or None}
        return {name: getattr(scoring, name) for name in ("id", "scorer", "version", "excluded")} | ranking

    result = {"split": split.slug, "applied": applied, "old": rules(old), "new": rules(new)}
    changes = ChangeOutput(named(comparison.changes), many=True).data
    click.echo(json.dumps({**result, **ChangeCountsOutput(comparison).data, "changes": changes}, indent=2))


def _print_table(
    split: "Split", old: "Scoring", new: "Scoring", comparison: "ScoringComparison", *, applied: bool
) -> None:
    from benchmark.clients.loose_json import printable
    from leaderboard.rescoring.history import named

    def rules(scoring: "Scoring") -> str:
        words = f"{scoring} without {', '.join(scoring.excluded)}" if scoring.excluded else str(scoring)
        keys = " then ".join(filter(None, [scoring.headline.key, scoring.tie_break_key]))
        return words if old.ranking == new.ranking else f"{words} ranked by {keys}"

    before, metric = old.headline, new.headline
    click.echo(f"{split}: from {rules(old)} to {rules(new)}")
    click.echo(
        f"Runs: {comparison.compared}. Scores that change: {comparison.scores_changed}. "
        f"Ranks that change: {comparison.ranks_changed}."
    )
    if comparison.changes:
        click.echo(f"\n{'Rank':^14}  {metric.label:^20}  Run")
    for change in named(comparison.changes[:ROWS_SHOWN]):
        ranks = f"{change.old_rank or '-':>5} -> {change.new_rank or '-':<5}"
        scores = f"{before.display(change.old_score):>8} -> {metric.display(change.new_score):<8}"
        click.echo(f"{ranks}  {scores}  {printable(change.name, 100)}")
    if (more := len(comparison.changes) - ROWS_SHOWN) > 0:
        click.echo(f"and {more} more, which --json lists")
    click.echo(
        "\nThe board has been switched." if applied else "\nThe board is unchanged. --apply switches it."
    )
