from functools import partial

import click

from scout_site.bootstrap import set_up_site
from scout_site.processes import unwind_on_sigterm

reason_option = click.option("--reason", default="", help="For the audit log.")


@click.group()
def season() -> None:
    """Replace a hidden split that too many endpoints have seen. Run these where the site runs.

    \b
      scout season next hidden      # makes hidden-2, and retires hidden
      scout season publish hidden   # once its last runs have ended
    """


@season.command("next")
@click.argument("slug")
@reason_option
def next_(slug: str, reason: str) -> None:
    """Make the hidden split that follows SLUG from a new secret seed, and retire SLUG."""
    unwind_on_sigterm()
    set_up_site()

    from tqdm import tqdm

    from leaderboard.moderation.seasons import start_next_season
    from leaderboard.splits.listing import split_named

    progress = partial(tqdm, unit="task", disable=None)
    successor = start_next_season(split_named(slug), actor=None, reason=reason, progress=progress)
    click.echo(f"{successor} is open, with {successor.task_count} tasks. {slug} is retired.")


@season.command()
@click.argument("slug")
@reason_option
def retire(slug: str, reason: str) -> None:
    """Take no more submissions on SLUG. Its board stays, and runs under way may finish."""
    set_up_site()

    from leaderboard.moderation.seasons import retire_split
    from leaderboard.splits.listing import split_named

    retire_split(split_named(slug), actor=None, reason=reason)
    click.echo(f"{slug} is retired.")


@season.command()
@click.argument("slug")
@reason_option
def publish(slug: str, reason: str) -> None:
    """Show everyone the tasks of the retired split SLUG. This cannot be undone."""
    set_up_site()

    from leaderboard.moderation.seasons import publish_split
    from leaderboard.splits.listing import split_named

    publish_split(split_named(slug), actor=None, reason=reason)
    click.echo(f"The tasks of {slug} are public.")
