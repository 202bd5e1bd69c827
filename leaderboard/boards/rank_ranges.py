"""The background job that compares the rows at the top of a board, pair by pair."""

from dataclasses import astuple

import msgspec
from django.db import transaction

from benchmark.scores.metrics import Tally
from benchmark.scores.statistics import MIN_TASKS, paired_difference, rank_ranges
from leaderboard.boards.ranks import COMPARED, contenders
from leaderboard.models import RankRanges, Scoring, Split, Standing

COMPARE_TOP = "compare_top"


def compare_top(split_id: str) -> None:
    split = Split.objects.get(pk=split_id)
    scoring_id, headline = split.current_scoring_id, split.headline
    assert scoring_id
    top = contenders(scoring_id)
    stored = RankRanges.objects.filter(scoring=scoring_id).values_list("contenders", flat=True).first()
    if top == stored:
        return
    tallies = Standing.objects.filter(pk__in=[pk for pk, _ in top]).values_list("tallies", flat=True)
    runs = [msgspec.convert(run, dict[str, Tally]) for run in tallies]
    ranges, lead = [], None
    if runs and len(runs[0]) >= MIN_TASKS:
        # One row more is compared than is shown. Whatever is not clearly ahead of it may rank anywhere below.
        found = rank_ranges(headline, runs, headline.pooling)[:COMPARED]
        ranges = [(best, worst if worst <= COMPARED else None) for best, worst in found]
        if len(runs) > 1:
            lead = astuple(paired_difference(headline, runs[0], runs[1], headline.pooling))
    with transaction.atomic():
        Scoring.objects.select_for_update(no_key=True).get(pk=scoring_id)
        if top == contenders(scoring_id):  # Otherwise whatever changed the top has requested this job again.
            found_now = {"contenders": top, "ranges": ranges, "lead": lead}
            RankRanges.objects.update_or_create(scoring_id=scoring_id, defaults=found_now)
