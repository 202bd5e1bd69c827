import click

from scout_site.bootstrap import load_site, set_up_site, using_the_database


@click.command()
@click.option("--deploy", is_flag=True, hidden=True, expose_value=False)  # as people type it for Django
def check() -> None:
    """Say whether the settings are safe for the internet, as Django's `check --deploy` does."""
    load_site()

    from django.core.management import CommandError, call_command

    try:
        call_command("check", deploy=True, fail_level="WARNING")
    except CommandError as error:
        raise click.ClickException(str(error).removeprefix("SystemCheckError: ").strip()) from None


@click.command("rotate-key")
def rotate_key() -> None:
    """Encrypt submitters' API keys with a new secret key. No run pauses, and it is safe to interrupt.

    If the key is in SCOUT_HOME, this makes the new one. If it is in SCOUT_SECRET_KEY, first restart every
    machine with the new key there and the old one in SCOUT_OTHER_SECRET_KEYS.
    """
    set_up_site()

    from django.conf import settings
    from django.template.defaultfilters import pluralize

    from leaderboard.installation import key_rotation

    with using_the_database():
        rotation = key_rotation.rotate_key()
    count = rotation.resealed
    click.echo(f"The site uses the new key. Encrypted anew: the keys of {count} open run{pluralize(count)}.")
    if rotation.unreadable:
        click.echo(
            f"No key here can read those of {rotation.unreadable} more. Their owners must resume them."
        )
    if settings.SCOUT_SECRET_KEY_FILE:
        click.echo("Sessions that the old key signed last until the site is next restarted.")
    else:
        click.echo("Take the old key out of SCOUT_OTHER_SECRET_KEYS, and restart each machine when it suits.")
