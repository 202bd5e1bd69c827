"""`--track`, and the options that tracks add to a command."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import click

from leaderboard.web.frontend import FRONTENDS, Frontend, Option, frontend_of
from scenes.base.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])


class TrackOptions:
    """Decorates a command, which then gets every track's options as keyword arguments."""

    def __init__(self, declared: Callable[[Frontend], Sequence[Option]]) -> None:
        self._declared = declared

    def __call__(self, command: F) -> F:
        by_name: dict[str, dict[str, Option]] = {}
        for track, frontend in FRONTENDS.items():
            for option in self._declared(frontend):
                by_name.setdefault(option.name, {})[track] = option
        for name, by_track in reversed(by_name.items()):
            words = " ".join(f"[{track}] {option.help}" for track, option in by_track.items())
            is_flag = next(iter(by_track.values())).is_flag
            command = click.option(_flag(name), is_flag=is_flag, help=words)(command)
        default = next((track for track, frontend in FRONTENDS.items() if frontend.is_default), None)
        return click.option("--track", default=default, required=not default)(command)

    def given(self, track: str, values: Mapping[str, object]) -> dict[str, object]:
        given = {name: value for name, value in values.items() if value}
        if foreign := given.keys() - {option.name for option in self._declared(frontend_of(track))}:
            raise InputError(f"{_flag(min(foreign))} does not apply to the {track} track.")
        return given


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
