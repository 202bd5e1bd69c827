from django.template.loader import render_to_string

from leaderboard.boards.columns import score_column
from leaderboard.boards.rows import Row
from leaderboard.models import Split
from leaderboard.models.submissions import Moderation

LETTER_PX = 6.4  # on average; the text is then fitted to its box
PADDING_PX = 7


def badge(split: Split, row: Row) -> str:
    """The badge holds no text that the run's owner wrote, so that it says only what the site vouches for."""
    headline = split.headline
    score = score_column(headline, "all_episodes", headline.pooling).show(row.standing)
    unranked = "disqualified" if row.submission.moderation == Moderation.DISQUALIFIED else "not ranked"
    left = f"Scout {split.slug}"
    right = f"{headline.label} {score} · {f'rank {row.rank}' if row.rank else unranked}"
    left_px, right_px = (round(LETTER_PX * len(words)) for words in (left, right))
    seam_px = left_px + 2 * PADDING_PX
    context = {
        "title": f"{left}, scorer {split.current_scoring}: {right}",
        "texts": [(left, PADDING_PX, left_px), (right, seam_px + PADDING_PX, right_px)],
        "seam": seam_px,
        "width": seam_px + right_px + 2 * PADDING_PX,
        "ranked": bool(row.rank),
    }
    return render_to_string("board/badge.svg", context)
