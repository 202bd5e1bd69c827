from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scout_site.bootstrap import load_site, set_up_site, using_the_database
from scout_site.processes import unwind_on_sigterm

if TYPE_CHECKING:
    from scout_site.backups.layout import Index

DAMAGED_SHOWN = 10


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--keep", type=click.IntRange(1), help="Then delete all but this many of the newest backups.")
@click.option("--with-keys", is_flag=True, help="Also save open runs' endpoint keys, encrypted, for a move.")
def backup(folder: Path, keep: int | None, with_keys: bool) -> None:
    """Back the site up into FOLDER, while it runs.

    Use the same FOLDER each time: only new blobs are copied. It holds hidden tasks and password hashes, so
    keep it private. It never holds the secret key.
    """
    unwind_on_sigterm()
    load_site()

    from leaderboard.base.storage import split_store
    from scout_site.backups.saving import back_up, prune

    with using_the_database():
        path, index, copied = back_up(
            split_store(), folder.resolve(), with_keys=with_keys, progress=_progress
        )
    new = f"{copied.new:,} of them new ({copied.new_bytes / 1e6:,.1f} MB)"
    click.echo(f"Backed up {_contents(index)}, {new}, to {path}")
    if damaged := sorted(copied.left_out) + sorted(copied.only_in_backups):
        raise click.ClickException(
            f"{len(damaged):,} of the site's blobs are damaged or missing in {split_store().place}. "
            "This backup "
            f"has {len(copied.only_in_backups):,} of them from earlier ones. No backup was deleted. "
            f"They include: {', '.join(damaged[:DAMAGED_SHOWN])}"
        )
    if keep and (deleted := prune(path.parent, keep=keep)):
        click.echo(f"Older backups deleted: {deleted}.")


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--check", is_flag=True, help="Only read the whole backup, and say whether it is sound.")
@click.option("--resume", is_flag=True, help="Let runs go on. Only if the site stopped before the backup.")
def restore(folder: Path, check: bool, resume: bool) -> None:
    """Restore the newest backup in FOLDER, or the dated one that it names, into an empty site.

    SCOUT_HOME, DATABASE_URL and SCOUT_STORAGE_URL say where to, and need not be of the kinds that were backed
    up. Runs that were in progress are paused until their owners resume them.
    """
    unwind_on_sigterm()
    load_site()

    from leaderboard.base.storage import split_store
    from scout_site.backups import checking, restoring

    path = checking.find_backup(folder)
    if check:
        index = checking.read_index(path)
        checking.manifests_of(path, index)
        checking.check_blobs(path, _progress)
        if index.lacking:
            raise click.ClickException(f"{_not_whole(index)} The rest of {path} is sound.")
        click.echo(f"{path} is sound: {_contents(index)}.")
        return
    with using_the_database():
        index = restoring.restore(split_store(), path, resume=resume, progress=_progress)
    set_up_site()
    click.echo(f"Restored {_contents(index)} from {path}")
    if index.lacking:
        click.echo(f"Warning: {_not_whole(index)}", err=True)
    if not resume and (paused := restoring.tell_owners(index)):
        click.echo(f"Runs that were in progress, and now wait for their owners: {paused}.")


def _progress(digests: Iterable[str]) -> Iterable[str]:
    from tqdm import tqdm

    return tqdm(digests, unit=" blobs", disable=None, leave=False)


def _contents(index: "Index") -> str:
    rows = sum(table.rows for table in index.tables.values())
    return f"{rows:,} rows, {len(index.splits):,} splits and {index.blobs:,} blobs"


def _not_whole(index: "Index") -> str:
    return f"The backup lacks {index.lacking:,} of the site's blobs, which were damaged or missing by then."
