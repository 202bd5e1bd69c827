from leaderboard.models.accounts import ApiToken, ErasedRun, Mailbox, Notice, QuotaGrant, Team, User
from leaderboard.models.analyses import Analysis
from leaderboard.models.audit import AuditEntry
from leaderboard.models.episodes import Discard, Episode, Picture, RelayRequest, Turn
from leaderboard.models.installation import Installation
from leaderboard.models.jobs import Job
from leaderboard.models.oversight import Heartbeat, Reopening, Report
from leaderboard.models.scorings import RebuiltAnswer, Scoring, Switch
from leaderboard.models.splits import Split, Task, TaskFile
from leaderboard.models.standings import Listing, RankRanges, SortKey, Standing
from leaderboard.models.submissions import Submission
from leaderboard.models.uploads import Upload

__all__ = [
    "Analysis",
    "ApiToken",
    "AuditEntry",
    "Discard",
    "Episode",
    "ErasedRun",
    "Heartbeat",
    "Installation",
    "Job",
    "Listing",
    "Mailbox",
    "Notice",
    "Picture",
    "QuotaGrant",
    "RankRanges",
    "RebuiltAnswer",
    "RelayRequest",
    "Reopening",
    "Report",
    "Scoring",
    "SortKey",
    "Split",
    "Standing",
    "Submission",
    "Switch",
    "Task",
    "TaskFile",
    "Team",
    "Turn",
    "Upload",
    "User",
]
