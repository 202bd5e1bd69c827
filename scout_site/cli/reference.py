from typing import Any

import click

from scenes.base.errors import InputError
from scout_site.bootstrap import set_up_site
from scout_site.cli.options import endpoint_from, endpoint_options


@click.command()
@click.option("--split", "slugs", multiple=True, required=True, help="May be repeated.")
@click.option("--owner", required=True, help="The staff account that the runs belong to.")
@click.option("--name", help="What the leaderboard calls the runs. Without it, the model's name.")
@endpoint_options
@click.option("--private", is_flag=True, help="Keep the runs off the boards until you publish them.")
@click.option("--concurrency", type=click.IntRange(1, 80), default=8, help="Episodes at once, on each split.")
@click.option("--max-cost-usd", type=click.FloatRange(0.01, 1e6), help="Pause a split's run at this cost.")
@click.option("--max-pictures", type=click.IntRange(1), help="For endpoints that cap images.")
def reference(
    slugs: tuple[str, ...],
    owner: str,
    name: str | None,
    private: bool,
    no_stream: bool,
    concurrency: int,
    max_cost_usd: float | None,
    max_pictures: int | None,
    **endpoint_settings: Any,
) -> None:
    """Queue one model on several splits, outside all quotas, and print the runs' ids.

    Run it where the site runs, to seed its boards or to see how hidden compares with official. The key is
    read from VLM_API_KEY.

    \b
      scout status --watch $(scout reference --split hidden --split official --owner admin \\
        --base-url https://api.openai.com/v1 --model MODEL)
    """
    endpoint = endpoint_from(**endpoint_settings)
    set_up_site()

    from django.conf import settings

    from leaderboard.models import User
    from leaderboard.models.submissions import MAX_NAME_LENGTH
    from leaderboard.runs.submitting import RunRequest, submit_reference
    from leaderboard.splits.listing import split_named

    if not (staff := User.objects.filter(username=owner, is_staff=True, is_active=True).first()):
        raise InputError(f"There is no staff account named {owner!r}. `scout token NAME --staff` makes one.")
    title = ((name or "").strip() or endpoint.model)[:MAX_NAME_LENGTH]
    request = RunRequest(
        title, endpoint, not private, concurrency, max_cost_usd, max_pictures, stream=not no_stream
    )
    splits = [split_named(slug) for slug in dict.fromkeys(slugs)]
    for run in submit_reference(owner=staff, splits=splits, request=request):
        click.echo(run.pk)
        click.echo(f"{run.split}: {settings.SCOUT_PUBLIC_URL}{run.get_absolute_url()}", err=True)
