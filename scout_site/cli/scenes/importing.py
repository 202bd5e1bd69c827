import click

from benchmark.home import scout_home
from scout_site.cli.scenes.adding import add_split, look_option, split_option
from scout_site.cli.scenes.track_options import TrackOptions

track_options = TrackOptions(lambda frontend: frontend.import_options)


@click.command("import")
@click.argument("source")
@split_option
@track_options
@click.option("--scorer", help="One of the track's scorers. Without it, the one that suits the dataset.")
@click.option("--hidden", is_flag=True, help="Show nobody but staff its tasks or per-task scores.")
@look_option
def import_(
    source: str, slug: str, track: str, scorer: str | None, hidden: bool, look: str | None, **values: object
) -> None:
    """Make a split from a dataset. If it is stopped, the same command carries on.

    SOURCE is a folder, or a Hugging Face name such as jessezhaoxizhang/SpatialScout.
    """
    from huggingface_hub.utils.tqdm import disable_progress_bars

    from benchmark.splits.resuming import Resumption
    from scenes.hub import open_folder

    disable_progress_bars()  # Its bar for each file would bury ours.
    options = track_options.given(track, values)
    folder = open_folder(source, downloads=scout_home() / "downloads")
    resumption = Resumption(folder, track, options)
    add_split(
        slug,
        track,
        lambda chosen, blobs: chosen.import_tasks(folder, blobs, options),
        scorer=scorer,
        hidden=hidden,
        look=look,
        resumption=resumption,
    )
    if resumption.reused:
        click.echo(f"An earlier try had imported {resumption.reused} of them.")
