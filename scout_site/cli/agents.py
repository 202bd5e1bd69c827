"""What `run --agent` and `submit --agent` share."""

import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING

import click

from scout_site.cli.options import COST_OPTIONS, refuse_options
from scout_site.processes import EXIT_INTERRUPTED, EXIT_RESUMABLE, StopSignals

if TYPE_CHECKING:
    from benchmark.agents.loading import NamedAgent

agent_option = click.option(
    "--agent", metavar="FILE.py:NAME", help="Play this Python class instead of an endpoint."
)


def agent_from(spec: str | None, *, instead_of: Iterable[str]) -> "NamedAgent | None":
    """Refuses the options `instead_of`."""
    if spec is None:
        return None
    from benchmark.agents.loading import load_agent

    refuse_options([*instead_of, *COST_OPTIONS], beside="--agent")
    with running_users_code():
        return load_agent(spec)


def exit_if_hurried(signals: StopSignals) -> None:
    """Nothing else stops an agent's thread. Each file that Scout was writing is whole or absent."""
    if signals.hurry.is_set():
        os._exit(EXIT_INTERRUPTED)


@contextmanager
def running_users_code() -> Iterator[None]:
    """What an agent prints stays off stdout, which scripts read. If it fails, its own traceback is shown."""
    from benchmark.agents.model import AgentError

    try:
        with redirect_stdout(sys.stderr):
            yield
    except AgentError as error:
        traceback.print_exception(error.raised)
        click.echo(f"{error} Nothing is lost. Mend it, and run the same command to go on.", err=True)
        raise SystemExit(EXIT_RESUMABLE) from None
