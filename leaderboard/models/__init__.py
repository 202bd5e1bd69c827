from leaderboard.models.accounts import ApiToken, QuotaGrant, Team, User
from leaderboard.models.audit import AuditEntry
from leaderboard.models.episodes import Episode, Picture, RelayRequest, Turn
from leaderboard.models.jobs import Job
from leaderboard.models.scorings import Scoring
from leaderboard.models.splits import Split, Task
from leaderboard.models.standings import RankRanges, SortKey, Standing
from leaderboard.models.submissions import Notice, Submission

__all__ = [
    "ApiToken",
    "AuditEntry",
    "Episode",
    "Job",
    "Notice",
    "Picture",
    "QuotaGrant",
    "RankRanges",
    "RelayRequest",
    "Scoring",
    "SortKey",
    "Split",
    "Standing",
    "Submission",
    "Task",
    "Team",
    "Turn",
    "User",
]
