"""The episodes that someone may watch."""

from collections.abc import Hashable
from uuid import UUID

import msgspec
from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from benchmark.scores.metrics import Tally
from leaderboard.models import Episode, Submission
from leaderboard.runs import access

NEIGHBOURS = 100  # on each side


def watchable_run(viewer: access.Viewer, submission_id: UUID, **filters: object) -> Submission:
    submission = get_object_or_404(access.visible_to(viewer), pk=submission_id, **filters)
    if not access.sees_transcripts(viewer, submission):
        raise Http404("This run's transcripts are not open to you.")
    return submission


def watchable_episodes(viewer: access.Viewer, submission_id: UUID) -> QuerySet[Episode]:
    """A run's episodes in the split's order. Only staff see the preflight, and those set aside."""
    submission = watchable_run(viewer, submission_id)
    episodes = submission.episodes.all() if viewer.user.is_staff else submission.episodes.scored()
    return episodes.dealt().select_related("task").order_by("task_id")


def watchable_episode(viewer: access.Viewer, submission_id: UUID, episode_id: UUID) -> Episode:
    return get_object_or_404(watchable_episodes(viewer, submission_id), pk=episode_id)


def neighbours_of(episode: Episode, episodes: QuerySet[Episode]) -> QuerySet[Episode]:
    """The episodes to list: all in a run of the usual size, and those near `episode` in a longer one."""
    first = max(episodes.filter(task_id__lt=episode.task_id or 0).count() - NEIGHBOURS, 0)
    return episodes.defer("answer")[first : first + 2 * NEIGHBOURS]


def revision_of(episode: Episode) -> Hashable:
    """A value that changes whenever anything on the episode's page does."""
    split = episode.submission.split
    turns = episode.turns.filter(played=True).order_by("-number")  # Only the last one can still change.
    last = turns.annotate(is_unanswered=Q(results="")).values_list("id", "action", "is_unanswered").first()
    own = episode.pk, episode.state, hash(repr(episode.answer)), episode.pictures.count()
    return *own, last, split.current_scoring_id, split.look


def title_of(episode: Episode) -> str:
    if not episode.task:
        return "Preflight"
    return f"{episode.task.name} ({episode.set_aside})" if episode.set_aside else episode.task.name


def score_of(episode: Episode) -> str:
    """The episode's own score in the run's standing, in words. Empty while it has none."""
    submission, headline = episode.submission, episode.submission.split.headline
    standings = submission.standings.filter(scoring=submission.split.current_scoring_id)
    tallies = standings.values_list("tallies", flat=True).first() or {}
    if not episode.task or episode.set_aside or episode.task.name not in tallies:
        return ""
    tally = msgspec.convert(tallies[episode.task.name], Tally)
    return f"{headline.label} {headline.display(headline.pooled([tally], 'macro'))}"
