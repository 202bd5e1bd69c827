import errno
import logging
import os
import socket
import subprocess
from ipaddress import ip_address

import click

from scout_site.bootstrap import set_up_safe_site, set_up_site
from scout_site.cli.options import renderer_option
from scout_site.processes import StopSignals, start_child, stop_children, stop_with_parent, unwind_on_sigterm

LOOPBACK = "127.0.0.1"
RESTART_AFTER_S = 1.0
EXIT_RENDERER = 78  # EX_CONFIG in sysexits.h: starting again will not help

logger = logging.getLogger(__name__)

host_option = click.option(
    "--host", default=LOOPBACK, metavar="ADDRESS", help="Where to listen. 0.0.0.0 is every interface."
)


def _set_up_service(*, listening_on: str | None = None) -> None:
    set_up_safe_site(listening_on=listening_on)

    from scout_site.monitoring.logs import log_crashes

    log_crashes()


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        raise click.ClickException(f"Cannot listen on {host!r}: it is no address or known name.") from None
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        what, option = (host, "--host") if error.errno == errno.EADDRNOTAVAIL else (f"port {port}", "--port")
        raise click.ClickException(
            f"Cannot listen on {what}: {os.strerror(error.errno or 0)}. Choose another with {option}."
        ) from None


def local_url(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(address, address)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@click.command()
@host_option
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option("--no-demo", is_flag=True, help="Do not add the default splits and their baselines.")
@click.option("--no-worker", is_flag=True, help="Serve the site alone, for use with `scout worker`.")
def serve(host: str, port: int, no_demo: bool, no_worker: bool) -> None:
    """Start the site and a worker."""
    listener = listen(host, port)
    url = local_url(listener)
    if ip_address(address := listener.getsockname()[0]).is_loopback:
        os.environ["SCOUT_PUBLIC_URL"] = os.environ.get("SCOUT_PUBLIC_URL") or url
    _set_up_service(listening_on=address)
    signals = StopSignals()  # Only now, so that Ctrl-C can end set-up's wait for a migration or restore.

    from scout_site.monitoring import health
    from scout_site.server.web_server import start_web_server

    workers: list[subprocess.Popen[bytes]] = []
    if not no_worker:
        health.CHECKS["worker"] = lambda: any(health.worker_is_well(child.pid) for child in workers)
    start_web_server(listener)
    click.echo(f"Scout is at {url}/  (Ctrl-C stops it)")

    from django.conf import settings

    workers = [] if no_worker else [start_child("worker")]
    demos = [] if no_demo else [start_child("demo")]
    try:
        while not signals.wait(0.1):
            if workers and workers[0].poll() == EXIT_RENDERER:
                logger.error("The worker cannot draw, so runs will wait. Mend that, then run `scout worker`.")
                workers = []
            elif workers and workers[0].returncode is not None and not signals.wait(RESTART_AFTER_S):
                logger.error("The worker stopped. Starting another.")
                workers = [start_child("worker")]
    finally:
        stop_children(demos + workers, hurry=signals.hurry, within_s=settings.SCOUT_STOP_GRACE_S + 5)


@click.command()
@renderer_option
@click.option("--slots", type=click.IntRange(1), help="Episodes at once. SCOUT_WORKER_SLOTS, else 128.")
@host_option
@click.option("--port", type=click.IntRange(1, 65535), help="Answer /healthz and /readyz here.")
def worker(renderer: str, slots: int | None, host: str, port: int | None) -> None:
    """Start a worker alone. It needs the site's database, broker, storage and secret key."""
    stop_with_parent()
    listener = listen(host, port) if port else None
    _set_up_service()

    from django.conf import settings

    from scenes.render import RendererError
    from scout_site.celery import app
    from workers.worker import Worker

    try:
        process = Worker(app, renderer=renderer, slots=slots or settings.SCOUT_WORKER_SLOTS)
    except RendererError as error:
        click.echo(f"Error: {error}", err=True)
        os._exit(EXIT_RENDERER)  # Not SystemExit: a broken driver may crash while it is unloaded.
    signals = StopSignals()
    process.start()
    if listener:
        from scout_site.monitoring.worker_probes import start_probes

        start_probes(listener, process.database)
    while process.alive and not signals.wait(0.1):
        pass
    process.stop(hurry=signals.hurry)
    logging.shutdown()
    # Threads may be waiting on a database or broker that is down. Leases cover all that they hold.
    os._exit(0 if signals.stop.is_set() else 1)


@click.command(hidden=True)
def demo() -> None:
    """Add the default splits and queue their baselines, behind all other work."""
    stop_with_parent()
    unwind_on_sigterm()
    os.nice(10)
    _set_up_service()

    from scout_site.demo import add_demo

    add_demo()


@click.command()
@click.argument("name")
@click.option("--staff", is_flag=True, help="Also make the account an admin.")
def token(name: str, staff: bool) -> None:
    """Print a new API token for the account NAME, making the account if need be, and approving it."""
    set_up_site()

    from leaderboard.accounts.tokens import issue_token_as_host

    click.echo(issue_token_as_host(name=name, staff=staff))
