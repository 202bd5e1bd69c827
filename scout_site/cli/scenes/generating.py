import click

from scenes.base.errors import InputError
from scout_site.cli.scenes.adding import add_dealt_split, add_split, look_option, split_option
from scout_site.cli.scenes.track_options import TrackOptions

track_options = TrackOptions(lambda frontend: frontend.generate_options)


@click.command()
@split_option
@click.option("--count", type=click.IntRange(1, 10_000), required=True, help="How many tasks.")
@track_options
@click.option("--level", help="How hard, on a track with levels. [mapping] standard (the default) or easy.")
@click.option("--seed", help="Any text. The same seed gives the same tasks. Without it, a random one.")
@click.option("--hidden", is_flag=True, help="Store no tasks, and deal each run its own.")
@look_option
def generate(
    slug: str,
    count: int,
    track: str,
    level: str | None,
    seed: str | None,
    hidden: bool,
    look: str | None,
    **values: object,
) -> None:
    """Make a split of generated tasks."""
    from benchmark.splits import secret_task_seeds, seed_of, task_seeds
    from benchmark.tracks import TRACKS

    options = track_options.given(track, values) | TRACKS[track].level_options(level)
    if not hidden:
        seeds = secret_task_seeds(count) if seed is None else task_seeds(seed_of(seed), count)
        add_split(slug, track, lambda chosen, blobs: chosen.generate_tasks(seeds, blobs, options), look=look)
    elif seed is None:
        add_dealt_split(slug, track, count, options, look=look or "")
    else:
        raise InputError(
            "A hidden split takes no --seed, since each run is dealt from a random one of its own."
        )
