"""What `run` and `diagnose` share: who plays which tasks, under one cost cap and one progress bar."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchmark.home import home_split_store
from scout_site.cli.agents import agent_from, agent_option, exit_if_hurried, running_users_code
from scout_site.cli.options import (
    F,
    cost_options,
    endpoint_from,
    endpoint_options,
    keep_pictures_option,
    local_model_from,
    prices_from,
    renderer_option,
)
from scout_site.processes import EXIT_INTERRUPTED, EXIT_RESUMABLE, StopSignals

if TYPE_CHECKING:
    from benchmark.budgets import Budgets
    from benchmark.clients.costs.spending import Spending
    from benchmark.runs.local import LocalRun
    from benchmark.runs.scoring import FolderScores


def playing_options(command: F) -> F:
    """The arguments of `Playing`."""
    options: list[Callable[[F], F]] = [
        click.option(
            "--split", "slug", required=True, help="One in SCOUT_HOME. `scout scenes pull` copies a site's."
        ),
        partial(endpoint_options, more_apis=["transformers"]),
        cost_options,
        agent_option,
        click.option("--tasks", help="Only these tasks, by name, with commas between."),
        click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N tasks."),
        keep_pictures_option,
        click.option(
            "--end-stuck-episodes", is_flag=True, help="Give up those that the endpoint refused last time."
        ),
        click.option(
            "--no-preflight", is_flag=True, help="Skip the short check of the endpoint before a new run."
        ),
        renderer_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


class Playing:
    def __init__(
        self,
        *,
        slug: str,
        max_cost_usd: float | None,
        input_price: float | None,
        output_price: float | None,
        cached_input_price: float | None,
        agent: str | None,
        tasks: str | None,
        limit: int | None,
        keep_pictures: int | None,
        end_stuck_episodes: bool,
        no_preflight: bool,
        no_stream: bool,
        renderer: str,
        baseline: str | None = None,
        **endpoint: Any,
    ) -> None:
        from benchmark.splits.standard import home_of
        from benchmark.tracks import choose

        needs_no_server = agent or baseline or endpoint["api"] == "transformers"
        self._store = home_split_store(home_of(slug) if needs_no_server else None)
        self._manifest = self._store.manifest_with_tasks(slug)
        self.track, self.tasks = self._manifest.rules, listed(tasks or "") or list(self._manifest.tasks)
        for name in self.tasks:
            choose(self._manifest.tasks, name, kind="task")
        self.tasks = self.tasks[:limit]
        self._keep_pictures = keep_pictures
        named = agent_from(agent, instead_of=["baseline", "keep_pictures", *endpoint]) or baseline
        self.player = named or local_model_from(**endpoint) or endpoint_from(**endpoint)
        self.prices, self.is_agent = prices_from(input_price, output_price, cached_input_price), bool(agent)
        self._max_cost_usd, self._renderer, self._stream = max_cost_usd, renderer, not no_stream
        self._end_stuck_episodes, self._preflight = end_stuck_episodes, not no_preflight

    def local_run(self, out: Path, budgets: "Budgets") -> "LocalRun":
        from benchmark.runs.local import LocalRun

        budgets = budgets.keeping(self._keep_pictures)
        options: dict[str, Any] = {"prices": self.prices, "stream": self._stream, "say": say}
        return LocalRun(self._store, self._manifest, self.player, out, budgets=budgets, **options)

    @contextmanager
    def session(self, runs: Sequence["LocalRun"], at_once: int) -> Iterator[Callable[..., "FolderScores"]]:
        """Gives `play(run, tasks, concurrency=)`. If the runs must be resumed later, says why and exits."""
        from tqdm import tqdm

        from benchmark.clients.costs.cap import CostCap
        from benchmark.clients.costs.spending import Spending
        from benchmark.clients.endpoint import Endpoint
        from benchmark.faults import NeedsOwnerError, StoppedError
        from scenes.render.proof import open_proved_renderer

        paid = (receipt for run in runs for receipt in run.paid())
        if self._max_cost_usd is not None and isinstance(self.player, Endpoint):
            cap = CostCap.after(paid, self._max_cost_usd, self.player, self.prices)
        else:
            cap = CostCap(None, Spending.of(paid))
        drawer = open_proved_renderer(self._renderer, self._store.blobs, callers=at_once)
        reported = set[Path]()
        StopSignals(then=partial(_stop, runs, is_agent=self.is_agent))

        def report(run: "LocalRun", name: str, info: dict[str, Any]) -> None:
            if (folder := run.out / name) not in reported:
                reported.add(folder)
                bar.update()
                ending = f"{info['ending'].replace('_', ' ')} after {info['turns']} replies."
                where = f"{run.out.name}/{name}" if len(runs) > 1 else name
                say(" ".join(filter(None, [f"{where}:", ending, info["reason"], _cost(cap.spending)])))

        def play(run: "LocalRun", tasks: Sequence[str], *, concurrency: int) -> "FolderScores":
            return run.play(
                drawer,
                tasks=tasks,
                concurrency=concurrency,
                end_stuck_episodes=self._end_stuck_episodes,
                preflight=self._preflight and run is runs[0],
                cap=cap,
                on_episode=partial(report, run),
                on_reply=show_spending,
            )

        def show_spending() -> None:
            bar.set_postfix_str(f"{cap.spending.replies:,} replies. {_cost(cap.spending)}", refresh=False)
            bar.update(0)

        total = len(self.tasks) * len(runs)
        with running_users_code(), tqdm(total=total, unit="episode", disable=None, miniters=0) as bar:
            try:
                yield play
            except (NeedsOwnerError, StoppedError) as fault:
                say(f"{fault}\nEvery reply so far is kept. Run the same command to go on.".strip())
                raise SystemExit(
                    EXIT_RESUMABLE if isinstance(fault, NeedsOwnerError) else EXIT_INTERRUPTED
                ) from None
            finally:
                _warn(runs, cap.spending)


def listed(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def say(text: str) -> None:
    from tqdm import tqdm

    with suppress(OSError):  # The terminal may be gone, which must not stop an episode.
        tqdm.write(text, file=sys.stderr)


def _cost(spending: "Spending") -> str:
    from benchmark.clients.costs.cap import in_dollars

    if not spending.known_cost_usd:
        return ""
    return f"Cost so far: {'at least ' * (spending.cost_usd is None)}{in_dollars(spending.known_cost_usd)}."


def _warn(runs: Sequence["LocalRun"], spending: "Spending") -> None:
    from benchmark.clients.caveats import CAVEATS, caveats_in

    adjustments = {name for run in runs for receipt in run.paid() for name in receipt.adjustments}
    explanations = (CAVEATS[name].explanation for name in caveats_in(adjustments))
    for warning in filter(None, [spending.flaws_warning, *explanations]):
        say(warning)


def _stop(runs: Sequence["LocalRun"], signals: StopSignals, *, is_agent: bool) -> None:
    if is_agent:
        exit_if_hurried(signals)
    for run in runs:
        run.stop(abort=signals.hurry.is_set())
    if not signals.hurry.is_set():
        with suppress(OSError):  # The terminal may be gone.
            click.echo("\nWaiting for replies on their way. Ctrl-C again stops now.", err=True)
