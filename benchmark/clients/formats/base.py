"""What an API format must say about itself, and the parts that the four have in common."""

import re
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar
from urllib.parse import urlsplit

from benchmark.clients.endpoint import Endpoint
from benchmark.clients.loose_json import as_count, as_object, as_text
from benchmark.dialogue import Briefing, Json, Prompt, Reply, Usage

NO_STREAM = "no_stream"
NO_CACHE_MARKERS = "no_cache_markers"
COMMON_ADJUSTMENTS = {NO_CACHE_MARKERS: r"cache_control|\bttl\b", NO_STREAM: r"\bstream"}
# An hour, because one turn of a reasoning model can outlast the default five minutes.
CACHE_MARKER = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
EMPTY_REPLY = "(no reply)"  # stands in for a reply without content, which some APIs refuse to be sent back
CAP_KEYS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
ROUTE = re.compile(r"/(chat/completions|responses|messages|models(/[^/]+:\w+)?)$")
VERSION = re.compile(r"/v\d+[a-z0-9]*$")


class CallIds:
    """Keeps the ids of an episode's calls unique, where a provider leaves them out or repeats them."""

    def __init__(self) -> None:
        self._used: set[str] = set()

    def take(self, given: Any) -> str:
        chosen, number = as_text(given), len(self._used)
        while not chosen or chosen in self._used:
            chosen, number = f"call{number:05d}", number + 1  # Mistral wants nine letters and digits.
        self._used.add(chosen)
        return chosen


class Joiner(ABC):
    """Builds from a stream's events the reply that the API gives when it does not stream."""

    done = False

    @abstractmethod
    def add(self, event: Json) -> None: ...

    def close(self) -> None:  # noqa: B027
        """The stream said [DONE], which some servers say after a failure too."""

    @abstractmethod
    def reply(self) -> Json: ...


class Format(ABC):
    history_key: ClassVar[str]
    joiner: ClassVar[type[Joiner]]
    adjustments: ClassVar[Mapping[str, str]] = COMMON_ADJUSTMENTS
    """Optional parts of a request that can be done without, each with the words of an objection to it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.token_cap = next((endpoint.extra_body[k] for k in CAP_KEYS if k in endpoint.extra_body), None)

    @abstractmethod
    def url(self, *, stream: bool) -> str: ...

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.endpoint.api_key}"} if self.endpoint.api_key else {}

    def settings(self, briefing: Briefing, adjustments: Collection[str]) -> Json:
        """A request's body, apart from its history."""
        extra = {key: value for key, value in self.endpoint.extra_body.items() if key not in CAP_KEYS}
        return _merged(self.own_settings(briefing, adjustments), extra)

    @abstractmethod
    def own_settings(self, briefing: Briefing, adjustments: Collection[str]) -> Json: ...

    def preamble(self, briefing: Briefing) -> list[Json]:
        return []

    @abstractmethod
    def prompt(self, prompt: Prompt) -> list[Json]: ...

    def marked(self, message: Json) -> Json | None:
        """The message with a cache marker, where the API caches only on request."""
        return None

    @abstractmethod
    def is_reply(self, body: Json) -> bool: ...

    @abstractmethod
    def read(self, body: Json, ids: CallIds) -> tuple[Reply, list[Json]]:
        """The reply, and the messages that echo it in later requests."""

    @abstractmethod
    def usage(self, body: Json) -> Usage | None: ...

    def trace_fields(self, echo: list[Json], reply: Reply) -> Json:
        """The reply as the reference writes it in agent_trace.jsonl."""
        return {"content": reply.text, "tool_calls": self.native_calls(echo)}

    def native_calls(self, echo: list[Json]) -> list[Json]:
        return []

    def join_url(self, route: str, *, version: str, always_versioned: bool = False, query: str = "") -> str:
        """Takes a base URL with or without its version, a trailing slash or the route itself."""
        url = urlsplit(self.endpoint.base_url)
        path, had_route = ROUTE.subn("", url.path.rstrip("/"))
        if not had_route and (not path or (always_versioned and not VERSION.search(path))):
            path += f"/{version}"
        own = [pair for pair in url.query.split("&") if pair and pair != "alt=sse"]
        return url._replace(path=f"{path}/{route}", query="&".join(filter(None, [*own, query]))).geturl()


def user_parts(prompt: Prompt, text: Callable[[str], Json], picture: Callable[[str], Json]) -> list[Json]:
    """Each picture after its name, then the prompt's text. `picture` is given the JPEG in base 64."""
    parts = []
    for name, jpeg in prompt.pictures.items():
        parts += [text(name), picture(b64encode(jpeg).decode())]
    return [*parts, text(prompt.text)] if prompt.text else parts


def data_url(jpeg_base64: str) -> str:
    return f"data:image/jpeg;base64,{jpeg_base64}"


def present(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value}


def openai_usage(usage: Json, *, given: str, made: str) -> Usage | None:
    """Chat and Responses differ only in what they call the tokens `given` to the model and `made` by it."""
    input_tokens, output_tokens = (as_count(usage.get(f"{side}_tokens")) for side in (given, made))
    if not input_tokens or output_tokens is None:  # Some servers that do not count report zeros.
        return None
    inputs, outputs = (as_object(usage.get(f"{side}_tokens_details")) for side in (given, made))
    cached = inputs.get("cached_tokens", usage.get("prompt_cache_hit_tokens", usage.get("cached_tokens")))
    return Usage(
        input_tokens=input_tokens,
        # xAI and Google leave reasoning out of the output count, but not out of the total or the bill.
        output_tokens=max(output_tokens, (as_count(usage.get("total_tokens")) or 0) - input_tokens),
        cached_input_tokens=as_count(cached),
        reasoning_output_tokens=as_count(outputs.get("reasoning_tokens")),
        cache_write_tokens=as_count(
            inputs.get("cache_write_tokens", usage.get("cache_creation_input_tokens"))
        )
        or 0,
    )


def _merged(base: Json, extra: Json) -> Json:
    both = {k: _merged(base[k], v) for k, v in extra.items() if type(v) is type(base.get(k)) is dict}
    return base | extra | both
