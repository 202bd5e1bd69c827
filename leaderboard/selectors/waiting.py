"""Why a run that is queued or running makes no progress, when the cause is the site's."""

from leaderboard import space
from leaderboard.selectors.operations import live_workers

WAITS_FOR_ROOM = (
    "The site's storage is full, so this run waits. Nothing more is sent to the model, no reply is lost, "
    "and the run goes on by itself once there is room."
)


def hold_up() -> str:
    """Empty if there is none. Each machine has its own disk, and one worker with room is enough."""
    if not space.has_room():
        return WAITS_FOR_ROOM
    return WAITS_FOR_ROOM if set(live_workers().values_list("has_room", flat=True)) == {False} else ""
