import click

from scout_site.bootstrap import set_up_site


@click.command()
def adopt() -> None:
    """Make this machine's secret key and storage the site's, as after losing the key.

    Open runs whose API keys can no longer be read pause, and ask their owners for them.
    """
    set_up_site(adopting=True)
    click.echo("The site now has this machine's key and storage. Restart its other processes with the same.")
