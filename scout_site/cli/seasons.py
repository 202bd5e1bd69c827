import click

from scout_site.bootstrap import set_up_site

reason_option = click.option("--reason", default="", help="For the audit log.")


@click.group()
def season() -> None:
    """Replace or close a hidden split. Run these where the site runs.

    \b
      scout season next hidden       # opens hidden-2, and retires hidden
      scout season publish private   # an imported split, once it is retired
    """


@season.command("next")
@click.argument("slug")
@reason_option
def next_(slug: str, reason: str) -> None:
    """Open a new board with the recipe and scorer of SLUG, and retire SLUG.

    A release with a new generator does this by itself.
    """
    set_up_site()

    from leaderboard.moderation.seasons import start_next_season
    from leaderboard.splits.listing import split_named

    successor = start_next_season(split_named(slug), actor=None, reason=reason)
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
    """Show everyone the stored tasks of the retired split SLUG. This cannot be undone."""
    set_up_site()

    from leaderboard.moderation.seasons import publish_split
    from leaderboard.splits.listing import split_named

    publish_split(split_named(slug), actor=None, reason=reason)
    click.echo(f"The tasks of {slug} are public.")
