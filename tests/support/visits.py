"""A sound request to every route in the URL table, for counting its queries or timing it."""

import re
from dataclasses import dataclass
from itertools import product
from urllib.parse import urlencode

from django.apps import apps
from django.core.signing import Signer
from django.db import transaction
from django.test import Client

from leaderboard.base.rate_counters import counters
from leaderboard.models import AuditEntry, Report, Scoring
from leaderboard.tracks.mapping.play import SALT
from tests.support.populated import MODEL
from tests.support.walking import blanks_about, routes

SHOWN = ("figure", "name", "extension")  # blanks whose every value is a page of its own
OF_A_TRACK = {"slug", "track", "episode_id"}
BROWSER = {"Accept-Encoding": "gzip"}
POSE = {"x": 0, "y": 0, "z": 1, "yaw_deg": 10, "pitch_deg": 0}
GAME = {
    "replies": [[{"name": "list_entities", "arguments": {}}], [{"name": "finish_mapping", "arguments": {}}]]
}


@dataclass(frozen=True)
class Visit:
    client: Client
    url: str
    body: dict | None = None  # to post

    def __call__(self):
        """Returns the status and the bytes sent. Whatever it changed is undone."""
        counters.cache_clear()  # so that no rate limit answers in its place
        session = self.client.cookies["sessionid"].value
        with transaction.atomic():
            if self.body is None:
                response = self.client.get(self.url)
            elif self.url.startswith(("/api/", "/play/")):
                response = self.client.post(self.url, self.body, "application/json")
            else:
                response = self.client.post(self.url, self.body)
            size = sum(map(len, response.streaming_content if response.streaming else [response.content]))
            transaction.set_rollback(True)
        self.client.cookies.clear()
        self.client.cookies["sessionid"] = session
        return response.status_code, size


def visits(site, send=Visit.__call__):
    """Yields a name, the route, a visit and what `send` returned for it, which begins with the status.

    The owner asks, or staff where the owner may not. Routes that take no GET are posted to.
    """
    clients = [_signed_in(site.owner), _signed_in(site.staff)]
    for template, names in routes():
        for_each_track = OF_A_TRACK & {*names} or re.search("submissions?/%|compare", template)
        for track, runs in list(site.runs.items())[: None if for_each_track else 1]:
            for label, url in _filled(template, names, runs):
                for client in clients[url.startswith("/admin/") :]:
                    if (sent := send(visit := Visit(client, url)))[0] in (303, 405):
                        sent = send(visit := Visit(client, url, _body(url, runs[0])))
                    if sent[0] != 403:
                        break
                name = "POST " * (visit.body is not None) + label + f" ({track})" * bool(for_each_track)
                yield name, template, visit, sent


def _signed_in(account):
    client = Client(headers=BROWSER | {"Authorization": f"Bearer {account.token}"})
    client.force_login(account.user)
    return client


def _filled(template, names, runs):
    run, split = runs[0], runs[0].split
    known = blanks_about(split, runs[:1]) | {
        "number": [0 if "questions" in template else 1],
        "username": ["user-1"],
        "invitation": [run.team.invitation],
        "member_id": [run.team.members.exclude(pk=run.owner_id)[0].pk],
        "token_id": [run.owner.tokens.latest("id").pk],
        "app_label": ["leaderboard"],
        **{key: [_subject(template, run)] for key in ("pk", "id", "object_id")},
    }
    if "/papers/" in template:
        known["name"] = ["scores", "cost", "metrics"]
    elif "name" in names:
        known["name"] = known["name"][1:] if "figures" in template else known["name"][:1]
    for values in product(*(known.get(name, [1]) for name in names)):
        given = dict(zip(names, values, strict=True))
        shown = {name: value if name in SHOWN else name.upper() for name, value in given.items()}
        yield template % shown, f"{template % given}?{urlencode(_query(template, runs), doseq=True)}"


def _subject(template, run):
    """The id of the kind of thing that the route is about."""
    kind = (re.findall(r"(\w+?)s?/%\((?:pk|id|object_id)\)", template) or ["submission"])[0]
    if kind in ("submission", "split"):
        return run.pk if kind == "submission" else run.split_id
    model = {"audit": AuditEntry, "report": Report, "scoring": Scoring}.get(kind)
    found = (model or next((m for m in apps.get_models() if m._meta.model_name == kind), Report)).objects
    return found.order_by("pk").values_list("pk", flat=True).last()


def _query(template, runs):
    if re.search("compare|behaviour", template):
        return {"run": [run.pk for run in runs]}
    queries = {
        "view.jpg": POSE,
        "%(number)s/rebuilt.jpg": {"answer": Signer(salt=SALT).sign_object({})},
        "/model/": {"name": MODEL},
        "/estimate/": {"model": MODEL, "base_url": "https://api.openai.com/v1"},
    }
    return next((query for ending, query in queries.items() if template.endswith(ending)), {})


def _body(url, run):
    """The API refuses a field that it does not know."""
    reason = {"reason": "Checked."} if "/staff/" in url else {}
    bodies = {
        "calls": GAME,
        "describe": {"name": "Renamed"},
        "answer": {"answer": "Fine."},
        "moderate": reason | {"verdict": "verified"},
        "grant": reason | {"split": run.split.slug, "runs": 1},
    }
    return bodies.get(url.split("/")[-2], reason)
