"""Notices a server that drops part of each request in silence, by the input tokens that it reports."""

from benchmark.clients.caveats import INPUT_NEVER_GREW, INPUT_STOPPED_GROWING
from benchmark.dialogue import Prompt

MIN_TOKENS_PER_PICTURE = 24  # with its name; the thriftiest models take about this
PICTURES_TO_JUDGE_BY = 10


class InputGrowth:
    """Follows one episode's input tokens. Only requests that add pictures are compared.

    Many servers drop earlier reasoning after a user's message, such as a picture, so other counts may fall.
    """

    def __init__(self) -> None:
        self._first: int | None = None
        self._grew = False
        self._new_pictures, self._starts_anew = 0, False
        self.tokens = 0  # of the latest request that was as large as it should be
        self.pictures = 0  # added since then

    def show(self, prompt: Prompt, *, dropped_pictures: int = 0) -> None:
        self._new_pictures, self._starts_anew = len(prompt.pictures) - dropped_pictures, not prompt.results

    def count(self, input_tokens: int) -> None:
        self._first = self._first or input_tokens
        self._grew |= input_tokens >= self._first + MIN_TOKENS_PER_PICTURE
        self.pictures += self._new_pictures
        if self._starts_anew:  # Claude drops its earlier reasoning at a message without results.
            self.tokens = min(self.tokens or input_tokens, input_tokens)
            self.pictures -= self._new_pictures
        elif self._new_pictures and input_tokens >= self.tokens + self.pictures * MIN_TOKENS_PER_PICTURE:
            self.tokens, self.pictures = input_tokens, 0

    @property
    def finding(self) -> str | None:
        if self.pictures < PICTURES_TO_JUDGE_BY:
            return None
        return INPUT_STOPPED_GROWING if self._grew else INPUT_NEVER_GREW
