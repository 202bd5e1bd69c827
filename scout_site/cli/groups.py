"""Commands are named by dotted path, so that running one does not load the others."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import click


class LazyGroup(click.Group):
    """Has its `own` commands, and those that tracks add below the words in `prefix`."""

    def __init__(self, *arguments: Any, own: Mapping[str, str], prefix: str = "", **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._own, self._prefix = own, prefix

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._paths())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        paths = self._own if cmd_name in self._own else self._paths()
        for name in [cmd_name] if cmd_name in paths else paths:  # Click suggests from all that are loaded.
            self.add_command(resolve_name(paths[name]), name)
        return super().get_command(ctx, cmd_name)

    def _paths(self) -> dict[str, str]:
        from leaderboard.web.frontend import FRONTENDS  # Most commands need not wait for entry points.

        paths = {}
        for frontend in FRONTENDS.values():
            for words, path in frontend.commands.items():
                prefix, _, name = words.rpartition(" ")
                if prefix == self._prefix:
                    paths[name] = path
        return {**paths, **self._own}
