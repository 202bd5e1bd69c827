from functools import partial

import click

from benchmark.home import home_split_store
from scout_site.cli.options import open_site
from scout_site.processes import unwind_on_sigterm


@click.command()
@click.argument("slug")
def pull(slug: str) -> None:
    """Copy the public split SLUG from the site at SCOUT_URL, for `scout run` to use offline.

    It needs no account. Every file is checked against its hash.
    """
    from tqdm import tqdm

    from benchmark.splits import SLUG
    from scout_site.remote.pulling import pull_split

    if not SLUG.fullmatch(slug):
        raise click.UsageError(f"{slug!r} cannot name a split. Give its short name, such as dev.")
    unwind_on_sigterm()
    progress = partial(tqdm, unit="task", disable=None)
    manifest = pull_split(open_site(signed_in=False), slug, home_split_store(), progress=progress)
    click.echo(f"The split {slug} has {len(manifest.tasks)} tasks and the hash {manifest.digest}.")
