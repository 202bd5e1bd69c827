"""Options that several commands share."""

import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from benchmark.clients.costs.prices import Prices
    from benchmark.clients.endpoint import Endpoint
    from benchmark.vision.chat_model import ChatModel
    from scout_site.remote.site_client import SiteClient

F = TypeVar("F", bound=Callable[..., Any])

COST_OPTIONS = ("max_cost_usd", "input_price", "output_price", "cached_input_price")

keep_pictures_option = click.option(
    "--keep-pictures", type=click.IntRange(1), metavar="N", help="Send only the latest N pictures."
)
renderer_option = click.option(
    "--renderer",
    default="auto",
    envvar="SCOUT_RENDERER",
    show_envvar=True,
    help="cpu, gl or a simulator. auto is the faster of cpu and a GPU's gl.",
)


def refuse_options(names: Iterable[str], *, beside: str) -> None:
    """If they were typed. In the environment they serve other commands."""
    context = click.get_current_context()
    for name in names:
        if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} does not go with {beside}.")


def endpoint_options(command: F, *, more_apis: Sequence[str] = ()) -> F:
    for option in (
        click.option(
            "--extra-body", metavar="JSON", help="Sampling settings, such as '{\"temperature\": 0}'."
        ),
        click.option("--no-stream", is_flag=True, help="Ask for each reply whole."),
        click.option("--ask-key", is_flag=True, help="Type the key at a prompt, instead of VLM_API_KEY."),
        click.option("--reasoning-effort", envvar="REASONING_EFFORT", show_envvar=True),
        click.option("--model", envvar="VLM_MODEL", show_envvar=True),
        click.option("--base-url", envvar="VLM_BASE_URL", show_envvar=True),
        click.option(
            "--api",
            type=click.Choice(["responses", "chat", "anthropic", "gemini", *more_apis]),
            help="The API format. Without it, VLM_API_BACKEND and VLM_API_MODE choose, and else responses.",
        ),
    ):
        command = option(command)
    return command


def endpoint_from(
    *,
    api: str | None,
    base_url: str | None,
    model: str | None,
    reasoning_effort: str | None,
    extra_body: str | None,
    ask_key: bool,
) -> "Endpoint":
    """The key and the headers come from the environment or a prompt, to keep them out of shell history."""
    from benchmark.clients.endpoint import Endpoint
    from benchmark.clients.providers import SELF_HOSTED, provider_name

    if not base_url or not model:
        raise click.UsageError("Give --base-url and --model, or set VLM_BASE_URL and VLM_MODEL.")
    headers = _json_object("VLM_HEADERS", os.environ.get("VLM_HEADERS"))
    endpoint = Endpoint(
        api=api or _api_from_environment(),
        base_url=base_url.strip(),
        model=model.strip(),
        api_key=os.environ.get("VLM_API_KEY", "").strip(),
        headers={name: str(value) for name, value in headers.items()},
        reasoning_effort=(reasoning_effort or "").strip(),
        extra_body=_json_object("--extra-body", extra_body),
    )
    endpoint.check_labels()
    needs_key = provider_name(endpoint) != SELF_HOSTED and not endpoint.secrets
    if ask_key or (needs_key and sys.stdin.isatty()):
        return replace(endpoint, api_key=_ask(f"API key for {endpoint.host}"))
    return endpoint


def local_model_from(
    *, api: str | None, model: str | None, extra_body: str | None, **of_servers: object
) -> "ChatModel | None":
    if api != "transformers":
        return None
    from benchmark.vision.chat_model import ChatModel

    refuse_options([*of_servers, *COST_OPTIONS], beside="--api transformers")
    if not model:
        raise click.UsageError("Give --model: a name on Hugging Face, or a folder.")
    return ChatModel(model.strip(), _json_object("--extra-body", extra_body))


def statement_options(command: F) -> F:
    kind = click.option(
        "--kind",
        type=click.Choice(["bare_model", "agent"]),
        help="What its row says that it is. An agent has tools of its own.",
    )
    training = click.option(
        "--trained-on-generators",
        type=click.Choice(["yes", "no"]),
        help="Whether it was trained on tasks that Scout generates. Its row says so.",
    )
    return kind(training(command))


def stated_from(kind: str | None, trained_on_generators: str | None) -> dict[str, str]:
    given = {"kind": kind, "trained_on_generators": trained_on_generators}
    return {name: value for name, value in given.items() if value}


def cost_options(command: F) -> F:
    for name, text in (
        ("--cached-input-price", None),
        ("--output-price", None),
        ("--input-price", "Your own, in $ per million tokens."),
        ("--max-cost-usd", "Pause the run before it passes this cost."),
    ):
        command = click.option(name, type=click.FloatRange(0, 1e6), callback=_not_nan, help=text)(command)
    return command


def prices_from(
    input_price: float | None, output_price: float | None, cached_input_price: float | None
) -> "Prices | None":
    from benchmark.clients.costs.prices import Prices

    if input_price is not None and output_price is not None:
        return Prices(input_price, output_price, cached_input_price)
    if (input_price, output_price, cached_input_price) != (None, None, None):
        raise click.UsageError("Own prices need both --input-price and --output-price.")
    return None


def open_site(*, signed_in: bool) -> "SiteClient":
    """The site at SCOUT_URL. Without SCOUT_TOKEN, a terminal is asked for one if it is needed."""
    from scout_site.remote.site_client import SiteClient

    url, token = (os.environ.get(name, "").strip() for name in ("SCOUT_URL", "SCOUT_TOKEN"))
    url = url or "http://127.0.0.1:8000"
    if signed_in and not token:
        if not sys.stdin.isatty():
            raise click.UsageError("Set SCOUT_TOKEN to an API token from your account page.")
        token = _ask(f"API token for {url}")
    return SiteClient(url, token)


def _not_nan(context: click.Context, option: click.Parameter, amount: float | None) -> float | None:
    if amount is not None and math.isnan(amount):
        raise click.BadParameter("nan is not an amount of dollars.")
    return amount


def _ask(what: str) -> str:
    return str(click.prompt(what, hide_input=True, err=True)).strip()


def _api_from_environment() -> str:
    def setting(name: str, *choices: str) -> str:
        if (value := os.environ.get(name, "").strip().lower() or choices[0]) not in choices:
            raise click.UsageError(f"{name} is {value!r}. Choose from: {', '.join(choices)}.")
        return value

    backend = setting("VLM_API_BACKEND", "openai", "anthropic", "gemini")
    return setting("VLM_API_MODE", "responses", "chat") if backend == "openai" else backend


def _json_object(name: str, text: str | None) -> dict[str, Any]:
    try:
        value = json.loads(text or "{}")
    except (ValueError, RecursionError) as error:
        raise click.UsageError(f"{name} is not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise click.UsageError(f"{name} must be a JSON object.")
    return value
