import re

from django.conf import settings
from django.utils import timezone

from benchmark.scores.latex_text import escape, pieces
from leaderboard.models import Split, Submission


def cite_board(split: Split) -> str:
    """The board as it is today, and the paper that its track comes from."""
    title = f"Scout leaderboard: {split.track.title}, split {split.slug}"
    entry = _entry(f"scout-{split.slug}", title, "Scout", split, split.get_absolute_url())
    return f"{entry}\n\n{split.track.paper.bibtex}" if split.track.paper else entry


def cite_run(run: Submission) -> str:
    title = f"{run.name} on Scout: {run.split.track.title}, split {run.split.slug}"
    return _entry(f"scout-{run.pk.hex[:8]}", title, run.byline or "Scout", run.split, run.get_absolute_url())


def _entry(key: str, title: str, author: str, split: Split, path: str) -> str:
    today, scoring = timezone.now(), split.current_scoring
    assert scoring
    note = f"Scorer {scoring.citation}, protocol v{split.protocol_version}. Accessed {today:%Y-%m-%d}"
    fields = {
        # BibTeX keeps the case of what is in braces, unless that starts with a command.
        "title": re.sub(r"^{\\", r"{{}\\", f"{{{escape(title)}}}"),
        # One name, with each command in braces of its own, or a label's three letters could end inside one.
        "author": "".join(f"{{{piece}}}" for piece in pieces(author)),
        "year": today.year,
        "url": settings.SCOUT_PUBLIC_URL + path,
        "note": escape(note),
    }
    return "\n".join([f"@misc{{{key},", *(f"  {name} = {{{value}}}," for name, value in fields.items()), "}"])
