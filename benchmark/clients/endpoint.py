"""Where a model is and how to call it, checked once so that everything later can trust it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, urlsplit

import httpx2

from benchmark.clients.loose_json import as_object, dump, tidy
from benchmark.dialogue import Json
from scenes.base.errors import InputError

EPISODE_HEADER = "X-Scout-Episode"
MAX_HEADERS = 20
MAX_SETTING_LENGTH = 8_192
# A shorter secret could match ordinary words, and striking those out would change a paid reply.
MIN_SECRET_IN_REPLIES = 12
MIN_SECRET_IN_ERRORS = 3

PUBLIC_QUERY_NAMES = ("api-version", "beta")
EFFORT_KEYS = ("effort", "reasoningeffort", "thinkinglevel")

OUR_HEADERS = {
    *("host", "content-length", "content-type", "content-encoding", "transfer-encoding", "connection"),
    *("accept-encoding", "upgrade", "expect", "te", EPISODE_HEADER.lower()),
}
OUR_BODY_KEYS = {
    *("model", "models", "messages", "input", "contents", "prompt", "instructions", "system"),
    *(
        "systeminstruction",
        "chattemplate",
        "documents",
        "previousresponseid",
        "conversation",
        "cachedcontent",
    ),
    *("truncation", "transforms", "contextmanagement", "truncateprompttokens"),
    *("tools", "toolchoice", "toolconfig", "functions", "functioncall", "plugins", "mcpservers", "container"),
    *("websearchoptions", "searchparameters", "datasources"),
    *("stream", "streamoptions", "background", "n", "cachecontrol"),
}

# Anthropic, OpenRouter and LiteLLM reroute a request by these, or change its history on the server.
OTHER_MODEL_KEYS = re.compile(
    "fallback|^(route|preset|apibase|baseurl|deploymentid|customllmprovider|userconfig|modellist"
    "|mockresponse|mocktoolcalls|thread|compaction|continuationtoken)$"
)
NOT_THINKING = ("disabled", "between_tools")


@dataclass(frozen=True)
class Endpoint:
    api: str
    base_url: str = field(repr=False)  # its query may hold a key
    model: str
    api_key: str = field(default="", repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    reasoning_effort: str = ""
    extra_body: Json = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_base_url(self.base_url)
        check_key(self.api_key)
        check_headers(self.headers)
        check_extra_body(self.extra_body)
        if any(effort.lower() != self.reasoning_effort.lower() for effort in _efforts(self.extra_body)):
            raise InputError("Give the effort as reasoning_effort, which the row shows, not in extra_body.")

    def check_labels(self) -> None:
        """Checks that a new run's row will name the model and the effort that are really played."""
        for key in self.extra_body:
            if OTHER_MODEL_KEYS.search(_plain(key)):
                raise InputError(f"extra_body cannot set {key!r}, by which another model could answer.")
        effort, thinking = self.reasoning_effort, as_object(self.extra_body.get("thinking")).get("type")
        if effort and thinking and (effort == "none") != (thinking in NOT_THINKING):
            raise InputError(f"extra_body's thinking contradicts the effort {effort!r}, which the row shows.")
        if effort and self.api == "chat" and self.host == "api.anthropic.com":
            raise InputError("Anthropic ignores an effort in the chat format. Choose the anthropic format.")

    @property
    def host(self) -> str:
        return httpx2.URL(self.base_url).host

    @property
    def is_claude(self) -> bool:
        """Claude caches only on request, also behind a gateway such as OpenRouter."""
        return "claude" in self.model.lower()

    @property
    def secrets(self) -> list[str]:
        query = urlsplit(self.base_url).query
        in_query = [value for name, value in parse_qsl(query) if name not in PUBLIC_QUERY_NAMES]
        # A header may be "Bearer KEY", and an endpoint may quote the key alone.
        last_words = [value.split()[-1] for value in self.headers.values() if value.strip()]
        return [s for s in (self.api_key, *self.headers.values(), *last_words, *in_query) if s]

    def secret_pattern(self, min_length: int) -> re.Pattern[str]:
        """Matches each secret as it is, and as JSON and URLs escape it."""
        spellings = {
            spelling
            for secret in self.secrets
            if len(secret) >= min_length
            for spelling in (secret, dump(secret)[1:-1], secret.replace("/", r"\/"), quote(secret, safe=""))
        }
        patterns = (
            # A placeholder such as "test" is struck out only where it is a word of its own.
            re.escape(s)
            if len(s) >= MIN_SECRET_IN_REPLIES
            else rf"(?<![A-Za-z0-9]){re.escape(s)}(?![A-Za-z0-9])"
            for s in sorted(spellings, key=len, reverse=True)
        )
        return re.compile("|".join(patterns) or "(?!)")


def without_secrets(url: str) -> str:
    address, _, query = url.partition("?")
    public = "&".join(pair for pair in query.split("&") if pair.partition("=")[0] in PUBLIC_QUERY_NAMES)
    return f"{address}?{public}" if public else address


def _plain(key: str) -> str:
    """A key in lower case and without underscores, since Gemini takes both spellings."""
    return key.lower().replace("_", "")


def _efforts(settings: Json) -> Iterator[str]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _efforts(value)
        elif _plain(key) in EFFORT_KEYS:
            yield str(value)


def check_base_url(base_url: str) -> None:
    example = "as in https://api.openai.com/v1"
    try:
        url = httpx2.URL(base_url)
        url.raw_host.decode().encode("idna")
        port = urlsplit(base_url).port
    except (httpx2.InvalidURL, ValueError):
        raise InputError(f"The base URL has a malformed host or port. Write it {example}.") from None
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError(f"The base URL must start with https:// or http:// and name a host, {example}.")
    if url.userinfo:
        raise InputError("The base URL holds a user name or password. Give it as the key or as a header.")
    if port == 0 or re.search(r"[\s#]", base_url):
        raise InputError(f"The base URL holds a space, a # or port 0. Write it {example}.")


def check_key(api_key: str) -> None:
    if not re.fullmatch(r"[!-~]*", api_key) or len(api_key) > MAX_SETTING_LENGTH:
        raise InputError("The API key has a space or an unusual character, or is too long. Copy it again.")


def check_headers(headers: dict[str, str]) -> None:
    if len(headers) > MAX_HEADERS:
        raise InputError(f"At most {MAX_HEADERS} headers can be sent.")
    for name, value in headers.items():
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", name):
            raise InputError("A header's name may hold only letters, digits, - and _.")
        if name.lower() in OUR_HEADERS:
            raise InputError(f"The header {name} is set by Scout and cannot be changed.")
        if not re.fullmatch(r"[!-~]([ -~]*[!-~])?", value) or len(value) > MAX_SETTING_LENGTH:
            raise InputError(f"The value of the header {name} must be one line of plain ASCII text.")


def check_extra_body(extra_body: Json) -> None:
    for key in extra_body:
        if _plain(key) in OUR_BODY_KEYS:
            raise InputError(f"extra_body cannot set {key!r}, which would change the messages or the tools.")
    try:
        text = dump(tidy(extra_body))
    except ValueError as error:
        raise InputError(f"extra_body is {error}.") from None
    if len(text) > MAX_SETTING_LENGTH:
        raise InputError(f"extra_body may be at most {MAX_SETTING_LENGTH:,} characters of JSON.")
    if text != dump(extra_body) or re.search(r"\\u(0000|d[89a-f])", text):
        raise InputError("extra_body holds a number that is not finite, or an unusual character.")
