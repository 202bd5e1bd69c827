from typing import TYPE_CHECKING, Any

import click

from scenes.base.errors import InputError
from scout_site.bootstrap import set_up_site
from scout_site.cli.options import (
    endpoint_from,
    endpoint_options,
    keep_pictures_option,
    refuse_options,
    stated_from,
    statement_options,
)

if TYPE_CHECKING:
    from leaderboard.models import Split, Submission


@click.command()
@click.option("--split", "slugs", multiple=True, required=True, help="May be repeated.")
@click.option("--baseline", help="Queue this instead of a model, such as tour. It takes no other option.")
@click.option("--owner", help="The staff account that a model's runs belong to.")
@click.option("--name", help="What the leaderboard calls the runs. Without it, the model's name.")
@endpoint_options
@click.option("--private", is_flag=True, help="Keep the runs off the boards until you publish them.")
@statement_options
@click.option("--concurrency", type=click.IntRange(1, 80), default=8, help="Episodes at once, on each split.")
@click.option("--max-cost-usd", type=click.FloatRange(0.01, 1e6), help="Pause a split's run at this cost.")
@click.option("--max-pictures", type=click.IntRange(1), help="A lower budget of pictures.")
@keep_pictures_option
def reference(
    slugs: tuple[str, ...],
    baseline: str | None,
    owner: str | None,
    name: str | None,
    private: bool,
    kind: str | None,
    trained_on_generators: str | None,
    no_stream: bool,
    concurrency: int,
    max_cost_usd: float | None,
    max_pictures: int | None,
    keep_pictures: int | None,
    **endpoint_settings: Any,
) -> None:
    """Queue one model or baseline on several splits, outside all quotas, and print the runs' ids.

    Run it where the site runs, to seed its boards or to see how hidden compares with official. The key is
    read from VLM_API_KEY.

    \b
      scout status --watch $(scout reference --split hidden --split official --owner admin \\
        --base-url https://api.openai.com/v1 --model MODEL)
      scout reference --split hidden --baseline tour
    """
    if baseline is not None:
        refuse_options(click.get_current_context().params.keys() - {"slugs", "baseline"}, beside="--baseline")
        _print(_queue_baseline(slugs, baseline))
        return
    if not owner:
        raise click.UsageError("Give --owner, the staff account that the runs belong to.")
    endpoint = endpoint_from(**endpoint_settings)
    set_up_site()

    from leaderboard.models import User
    from leaderboard.models.submissions import MAX_NAME_LENGTH
    from leaderboard.runs.submitting import RunRequest, submit_reference

    if not (staff := User.objects.filter(username=owner, is_staff=True, is_active=True).first()):
        raise InputError(f"There is no staff account named {owner!r}. `scout token NAME --staff` makes one.")
    title = ((name or "").strip() or endpoint.model)[:MAX_NAME_LENGTH]
    request = RunRequest(
        title,
        endpoint,
        not private,
        concurrency,
        max_cost_usd,
        max_pictures,
        keep_pictures,
        stream=not no_stream,
        stated=stated_from(kind, trained_on_generators),
    )
    _print(submit_reference(owner=staff, splits=_splits(slugs), request=request))


def _queue_baseline(slugs: tuple[str, ...], name: str) -> list["Submission"]:
    set_up_site()

    from leaderboard.runs.submitting import submit_reference_baseline

    runs = submit_reference_baseline(splits=_splits(slugs), name=name)
    if (agent := runs[0].split.track.agent_baselines.get(name)) and not agent.is_installed():
        click.echo(f"{name} waits for a worker with the `vision` extra, which this machine lacks.", err=True)
    return runs


def _splits(slugs: tuple[str, ...]) -> list["Split"]:
    from leaderboard.splits.listing import split_named, split_taking_runs_for

    return list(dict.fromkeys(split_taking_runs_for(slug) or split_named(slug) for slug in slugs))


def _print(runs: list["Submission"]) -> None:
    from django.conf import settings

    for run in runs:
        click.echo(run.pk)
        click.echo(f"{run.split}: {settings.SCOUT_PUBLIC_URL}{run.get_absolute_url()}", err=True)
