from leaderboard.models.accounts import ApiToken, User
from leaderboard.models.episodes import Episode, Picture, RelayRequest, Turn
from leaderboard.models.scorings import Scoring, Standing
from leaderboard.models.splits import Split, Task
from leaderboard.models.submissions import Notice, Submission

__all__ = [
    "ApiToken",
    "Episode",
    "Notice",
    "Picture",
    "RelayRequest",
    "Scoring",
    "Split",
    "Standing",
    "Submission",
    "Task",
    "Turn",
    "User",
]
