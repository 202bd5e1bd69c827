from pathlib import Path

import click

from scout_site.cli.scenes.adding import add_split, split_option, track_option


@click.command("import")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@split_option
@track_option
@click.option("--scorer", help="For mapping: official (the default) or interchangeable.")
def import_(folder: Path, slug: str, track: str, scorer: str | None) -> None:
    """Make a public split from the dataset in FOLDER, which holds assets/ and benchmark/."""
    add_split(slug, track, lambda chosen, blobs: chosen.import_tasks(folder, blobs), scorer=scorer)
