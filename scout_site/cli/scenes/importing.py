import click

from benchmark.home import scout_home
from scout_site.cli.scenes.adding import add_split, look_option, split_option, track_option


@click.command("import")
@click.argument("source")
@split_option
@track_option
@click.option("--scorer", help="For mapping: official (the default) or interchangeable.")
@click.option("--batch", help="One part of the dataset. For mapping, original_10 is the development scenes.")
@look_option
def import_(
    source: str, slug: str, track: str, scorer: str | None, batch: str | None, look: str | None
) -> None:
    """Make a public split from a dataset. If it is stopped, the same command carries on.

    SOURCE is a folder, or a Hugging Face name such as jessezhaoxizhang/SpatialScout.
    """
    from huggingface_hub.utils.tqdm import disable_progress_bars

    from benchmark.splits.resuming import Resumption
    from scenes.hub import open_folder

    disable_progress_bars()  # Its bar for each file would bury ours.
    folder, options = open_folder(source, downloads=scout_home() / "downloads"), {"batch": batch}
    resumption = Resumption(folder, track, options)
    add_split(
        slug,
        track,
        lambda chosen, blobs: chosen.import_tasks(folder, blobs, options),
        scorer=scorer,
        look=look,
        resumption=resumption,
    )
    if resumption.reused:
        click.echo(f"An earlier try had imported {resumption.reused} of them.")
