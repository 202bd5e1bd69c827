"""Finding rows by the words that they show."""

import re

from django.db.models import Q

from leaderboard.boards.labels import remarks, tags
from leaderboard.boards.rows import RunValues
from leaderboard.models import Submission, Team, User

SEPARATORS = re.compile(r"[-_./\s]+")
MAX_LABEL_BYTES = 500  # PostgreSQL limits the size of an index's entry.


def search_fields(run: Submission | RunValues) -> dict[str, str]:
    """A `Listing`'s texts. Labels are matched only from a word's start, or "ted" would find "not stated"."""
    labels = [*(words for words, _ in tags(run)), "anonymous" * run.anonymous, *remarks(run)]
    return {
        "words": _folded(f"{run.name} {run.model} {run.provider}"),
        "labels": _folded(f" {' '.join(labels)}").encode()[:MAX_LABEL_BYTES].decode(errors="ignore"),
    }


def mentions(word: str) -> Q:
    """Matches rows that show `word`. Bylines are looked up at each search, since accounts can be renamed."""
    # SQLite's LIKE ignores case for ASCII letters only, which is enough for a team's name.
    named = Q(username__icontains=word) if word.isascii() else Q(username__iregex=re.escape(word))
    return (
        Q(words__contains=_folded(word))
        | Q(labels__contains=_folded(f" {word}"))
        | Q(owner_id__in=User.objects.filter(named).values("id"))
        | Q(team_id__in=Team.objects.filter(name__icontains=word).values("id"))
    )


def is_mentioned(word: str, run: Submission | RunValues) -> bool:
    """`mentions`, for a row that is not in the database."""
    texts = search_fields(run)
    return _folded(word) in texts["words"] or _folded(f" {word}") in texts["labels"]


def _folded(text: str) -> str:
    """So that `Opus 5.5` finds `opus-5-5`."""
    return SEPARATORS.sub(" ", text.casefold())
