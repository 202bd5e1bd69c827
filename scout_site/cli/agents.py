"""What `run --agent` and `submit --agent` share."""

import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING

import click

from scout_site.processes import EXIT_INTERRUPTED, EXIT_RESUMABLE, StopSignals

if TYPE_CHECKING:
    from benchmark.agents.loading import NamedAgent

# An agent reports no cost.
COST_OPTIONS = ("max_cost_usd", "input_price", "output_price", "cached_input_price")

agent_option = click.option(
    "--agent", metavar="FILE.py:NAME", help="Play this Python class instead of an endpoint."
)


def agent_from(reference: str | None, *, instead_of: Iterable[str]) -> "NamedAgent | None":
    """Refuses the options `instead_of` if they were typed. In the environment they serve other commands."""
    if reference is None:
        return None
    from benchmark.agents.loading import load_agent

    context = click.get_current_context()
    for name in (*instead_of, *COST_OPTIONS):
        if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} does not go with --agent.")
    with running_users_code():
        return load_agent(reference)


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
