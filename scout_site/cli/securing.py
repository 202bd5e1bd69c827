import click

from scout_site.bootstrap import load_site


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
