import json
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import UUID

import click

from benchmark.home import scout_home
from scout_site.cli.agents import agent_from, agent_option, exit_if_hurried, running_users_code
from scout_site.cli.options import (
    cost_options,
    endpoint_from,
    endpoint_options,
    keep_pictures_option,
    open_site,
    stated_from,
    statement_options,
)
from scout_site.processes import EXIT_INTERRUPTED, StopSignals

if TYPE_CHECKING:
    from benchmark.agents.loading import NamedAgent
    from benchmark.clients.endpoint import Endpoint
    from scout_site.remote.agent_endpoint import AgentEndpoint
    from scout_site.remote.site_client import SiteClient

AGENT_URL = "http://agent.invalid"  # A relayed run's address is only a label.


@click.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path))
@click.option("--split", help="A folder from `scout run` knows its own.")
@click.option("--name", help="What the leaderboard calls this run. For such a folder, else its model.")
@click.option("--no-wait", is_flag=True, help="With FOLDER: return once it is sent, before it is scored.")
@click.option("--json", "as_json", is_flag=True, help="Print the submission as JSON, instead of its id.")
@endpoint_options
@click.option("--relay", is_flag=True, help="Call the endpoint from this machine. The key stays here.")
@agent_option
@click.option("--public", is_flag=True, help="Publish the run when it ends.")
@statement_options
@click.option("--concurrency", type=int, help="Episodes at once: 8, or 1 of an agent.")
@click.option("--max-pictures", type=int, help="A lower budget of pictures.")
@keep_pictures_option
@cost_options
def submit(
    folder: Path | None,
    split: str | None,
    name: str | None,
    no_wait: bool,
    as_json: bool,
    relay: bool,
    agent: str | None,
    no_stream: bool,
    public: bool,
    kind: str | None,
    trained_on_generators: str | None,
    concurrency: int | None,
    max_cost_usd: float | None,
    max_pictures: int | None,
    keep_pictures: int | None,
    input_price: float | None,
    output_price: float | None,
    cached_input_price: float | None,
    **endpoint_settings: Any,
) -> None:
    """Submit to the site at SCOUT_URL, as the owner of SCOUT_TOKEN, and print the run's id.

    FOLDER is a recorded run, Scout's or the official harness's, or an archive of one. It is sent without its
    pictures, and the site replays and scores it. Give --model if its files name none.

    \b
      scout submit outputs/run_2026 --split official --name "My model" --public

    Without FOLDER, the site plays an endpoint, whose key is read from VLM_API_KEY. With --relay, this command
    stays up and carries each request to it. If it stops, the run pauses; the same command resumes it.
    --agent plays an agent on this machine in the same way.
    """
    stated = stated_from(kind, trained_on_generators)
    if folder:
        from scout_site.cli.uploading import upload_run

        _refuse_endpoint_options(context := click.get_current_context())
        model = endpoint_settings["model"] if _was_typed(context, "model") else ""
        upload_run(
            folder,
            split=split,
            name=name,
            model=model,
            public=public,
            stated=stated,
            wait=not no_wait,
            as_json=as_json,
        )
        return
    if not (split and name):
        raise click.UsageError("Give --split and --name, and a run's folder, an endpoint or an agent.")

    from benchmark.clients.endpoint import Endpoint, without_secrets

    site = open_site(signed_in=True)
    if player := agent_from(agent, instead_of=["keep_pictures", *endpoint_settings]):
        endpoint, relay = Endpoint("chat", AGENT_URL, player.name), True
    else:
        endpoint = endpoint_from(**endpoint_settings)
    described = {key: getattr(endpoint, key) for key in ("api", "model", "reasoning_effort", "extra_body")}
    secrets = {key: getattr(endpoint, key) for key in ("base_url", "api_key", "headers")}
    prices = {"input": input_price, "output": output_price, "cached_input": cached_input_price}
    body = {
        "split": split,
        "name": name.strip(),
        "public": public,
        **stated,
        "concurrency": concurrency,
        "max_cost_usd": max_cost_usd,
        "relay": relay,
        "endpoint": {
            **described,
            **({"base_url": without_secrets(endpoint.base_url)} if relay else secrets),
            "max_pictures": max_pictures,
            **({"keep_pictures": keep_pictures} if keep_pictures else {}),
            **({"stream": False} if no_stream else {}),
            "prices": {kind: price for kind, price in prices.items() if price is not None} or None,
        },
    }
    submission = (relay and _pick_up(site, body, described)) or site.call(
        "POST", "submissions/", json=body | ({"concurrency": 1} if player and concurrency is None else {})
    )
    click.echo(json.dumps(submission, indent=2) if as_json else submission["id"])
    click.echo(
        f"It is on {submission['split']}. Follow it at {site.url}/submissions/{submission['id']}/", err=True
    )
    if player:
        _relay_to_agent(site, submission["id"], player)
    elif relay:
        raise SystemExit(_exit_status(_relay(site, submission["id"], endpoint, StopSignals())))


def _refuse_endpoint_options(context: click.Context) -> None:
    of_the_row = {"split", "name", "model", "public", "kind", "trained_on_generators"}
    for name in context.params.keys() - {"folder", "no_wait", "as_json", *of_the_row}:
        if _was_typed(context, name):
            raise click.UsageError(f"--{name.replace('_', '-')} is for an endpoint, not for a recorded run.")


def _was_typed(context: click.Context, name: str) -> bool:
    """Whether an option was typed. A value from the environment may be meant for another command."""
    return context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE


def _pick_up(site: "SiteClient", body: dict[str, Any], described: dict[str, Any]) -> Any:
    for run in site.call("GET", "submissions/", params={"open": "true"})["results"]:
        is_there = body["split"] in (run["split"], run.get("series"))  # even if its season has ended since
        if is_there and all(run[key] == body[key] for key in ("name", "relay")):
            if different := [key for key, value in described.items() if run["endpoint"][key] != value]:
                raise click.ClickException(
                    f"Your open run of this name has another {different[0]}. Use the same, or another --name."
                )
            click.echo("Picking up the open run of this name.", err=True)
            if run["status"] == "paused":
                changes = {key: body[key] for key in ("max_cost_usd", "concurrency") if body[key] is not None}
                changes |= {"stream": False} if "stream" in body["endpoint"] else {}
                site.call("POST", f"submissions/{run['id']}/resume/", json=changes)
            return run
    return None


def _relay_to_agent(site: "SiteClient", submission_id: str, agent: "NamedAgent") -> None:
    from scout_site.remote.agent_endpoint import AgentEndpoint

    concurrency = site.call("GET", f"submissions/{submission_id}/")["concurrency"]
    notes = scout_home() / "relayed" / str(UUID(submission_id))
    endpoint = AgentEndpoint(agent.make, concurrency=concurrency, notes=notes)
    with running_users_code():
        status = _relay(site, submission_id, endpoint, StopSignals(then=exit_if_hurried))
    if status in ("done", "cancelled"):  # A run that failed may be resumed.
        endpoint.remove_notes()
    raise SystemExit(_exit_status(status))


def _exit_status(status: str | None) -> int:
    return EXIT_INTERRUPTED if status is None else int(status != "done")


def _relay(
    site: "SiteClient", submission_id: str, endpoint: "Endpoint | AgentEndpoint", signals: StopSignals
) -> str | None:
    """The status that the run ended with, or None after an interruption."""
    from scout_site.remote.relay import Relay

    last_line = ""

    def report() -> str:
        nonlocal last_line
        run = site.call("GET", f"submissions/{submission_id}/")
        line = "{status}: {progress[done]} of {progress[total]} episodes. {reason}".format(**run).strip()
        if line != last_line:
            click.echo(last_line := line, err=True)
        return str(run["status"])

    Relay(site, submission_id, endpoint).serve(stop=signals.stop, hurry=signals.hurry, on_tick=report)
    return None if signals.stop.is_set() else report()
