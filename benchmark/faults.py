"""The errors that stop an episode, by whose fault they are. Any other exception is Scout's own fault."""

from benchmark.dialogue import Ending


class EpisodeOverError(Exception):
    """This episode cannot go on. It ends and keeps what it submitted."""

    def __init__(self, ending: Ending, reason: str) -> None:
        super().__init__(reason)
        self.ending = ending


class NeedsOwnerError(Exception):
    """The run's owner must change something. The run pauses, and resumes from the same turn."""

    def __init__(self, reason: str, *, waiver: str = "", outage: bool = False) -> None:
        super().__init__(reason)
        self.outage = outage  # Nothing need change, once the endpoint is back.
        self.waiver = waiver  # an adjustment that the owner accepts by resuming, so that they are asked once


class StoppedError(Exception):
    """The episode was told to stop here. Nothing is wrong with it, and it can be resumed."""
