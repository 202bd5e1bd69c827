from uuid import UUID

import click

from scout_site.bootstrap import set_up_site
from scout_site.cli.seasons import reason_option


@click.command()
@click.argument("run", type=click.UUID)
@click.argument("task")
@reason_option
def leave_out(run: UUID, task: str, reason: str) -> None:
    """Leave a faulty TASK out of the RUN that was dealt it. Run it where the site runs.

    It is refused unless the task fails `scout scenes check --run RUN`. The row says so, and it cannot be
    undone.
    """
    set_up_site()

    from leaderboard.moderation import leaving_out

    leaving_out.leave_out(actor=None, submission_id=run, task=task, reason=reason)
    click.echo(f"{task} no longer counts for this run.")
