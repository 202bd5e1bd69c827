import threading
import webbrowser
from pathlib import Path

import click

from scout_site.cli.serving import LOOPBACK, listen, local_url
from scout_site.processes import StopSignals, unwind_on_sigterm


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--split", help="For runs of the official harness. Scout's own name their split.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 picks a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def view(folders: tuple[Path, ...], split: str | None, port: int, no_browser: bool) -> None:
    """Open the figures, comparisons and replays of the runs in FOLDERS in a browser.

    It needs no account, and changes neither the runs nor your own site.

    \b
      scout view runs/before runs/after
    """
    from tqdm import tqdm

    from scenes.base.files import scratch_folder
    from scout_site.viewer.gathering import find_runs, lend_splits
    from scout_site.viewer.isolation import set_up_viewer

    runs, listener = find_runs(folders, split=split), listen(LOOPBACK, port)
    with scratch_folder() as home:
        for warning in lend_splits(runs, home):
            click.echo(warning, err=True)
        unwind_on_sigterm()
        set_up_viewer(home, url := local_url(listener))

        from scout_site.server.web_server import start_web_server
        from scout_site.viewer.loading import add_run, first_page

        added = [add_run(run) for run in tqdm(runs, desc="Replaying", unit="run", disable=None, leave=False)]
        signals, address = StopSignals(), url + first_page(added)
        start_web_server(listener)
        click.echo(f"The viewer is at {address}  (Ctrl-C stops it)")
        if not no_browser:  # In a thread, since some browsers do not return until they close.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        while not signals.wait(0.1):
            pass
