"""Visits every route of the site, so that a new one is searched for leaks without anyone listing it."""

import html
import io
import re
import zipfile
from itertools import product
from urllib.parse import urlencode

from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from leaderboard.models import Episode, Picture
from leaderboard.web.figures.comparison import FIGURES
from leaderboard.web.track_pages import charts_of

LINK = re.compile(r"""(?:href|src|data-[a-z-]+)="(/[^"#]*)""")
NOT_WALKED = ("/static/", "/assets/")
MAX_LINKS = 1_000


def routes(patterns=None, prefix="/"):
    """Each as a format string and the names of its blanks."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        pattern = prefix + entry.pattern.regex.pattern.removeprefix("^")
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, pattern)
        else:
            yield from normalize(pattern)


def blanks_about(split, runs):
    episodes = Episode.objects.filter(submission=runs[0], task__isnull=False).order_by("task_id")
    episodes = episodes.filter(pictures__isnull=False) if split.dealt else episodes
    tasks, pictures = runs[0].tasks()[:1], Picture.objects.filter(episode=episodes[0])
    ids = [run.pk for run in runs]
    return {
        "slug": [split.slug],
        "track": [split.track_name],
        "pk": ids,
        "id": ids,
        "token": [run.share_token for run in runs if run.share_token],
        "episode_id": [episodes[0].pk],
        "number": [0, 1],
        "task": [task.name for task in tasks],
        "digest": [*(task.digest for task in tasks), pictures[0].digest],
        "name": [pictures[0].name, *FIGURES],
        "figure": list(charts_of(split)),
        "extension": ["csv", "json", "tex"],
    }


def urls_about(split, runs):
    """Every route, filled in with what someone who had guessed the split's secrets would try."""
    blanks = blanks_about(split, runs)
    query = urlencode({"run": blanks["pk"], "split": split.slug}, doseq=True)
    for template, names in routes():
        for values in product(*(blanks.get(name, [1]) for name in names)):
            url = template % dict(zip(names, values, strict=True))
            if not url.startswith(NOT_WALKED):
                yield url
                if not url.startswith("/admin/") and not {"pk", "id"} & {*names}:
                    yield f"{url}?{query}"


def walk(client, urls):
    """Yields each URL with its response and body, and follows the links of the pages that it meets."""
    waiting, seen = list(urls), set(urls)
    limit = len(waiting) + MAX_LINKS
    for url in waiting:
        response = client.get(url)
        assert response.status_code < 500, url
        body = b"".join(response.streaming_content) if response.streaming else response.content
        yield url, response, body
        for link in map(html.unescape, LINK.findall(body.decode(errors="replace"))):
            # Sorting and filtering a board can be combined without end, and show the same rows.
            endless = "?" in link and link.startswith("/splits/")
            if link not in seen and not link.startswith(NOT_WALKED) and not endless:
                seen.add(link)
                waiting.append(link)
        assert len(waiting) < limit, waiting[-5:]


def leaks(client, urls, secrets):
    """For each kind of secret, a URL that gave it away. Any picture or archive counts as one."""
    found = {}
    for url, response, body in walk(client, urls):
        kind = response.get("Content-Type", "")
        if not re.match("text/|application/.*(json|tex)|image/svg", kind):
            found.setdefault("a picture" if kind.startswith("image/") else "a file", url)
        if kind == "application/zip":
            body = _unpacked(body)
        for what, texts in secrets.items():
            # An answer may repeat what was asked for.
            if any(text.encode() in body and text not in url for text in texts):
                found.setdefault(what, url)
    return found


def _unpacked(body):
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        return b"".join(archive.read(name) for name in archive.namelist() if ".json" in name)
