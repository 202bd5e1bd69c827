"""The board at 100, 1,000 and 10,000 rows, through the whole middleware. Nothing is cached."""

import gzip
import random
import re
import statistics
import tracemalloc
from uuid import uuid4

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import include, path
from rest_framework.generics import ListAPIView
from rest_framework.serializers import ModelSerializer

from leaderboard.boards.columns import columns_of
from leaderboard.boards.rank_ranges import compare_top
from leaderboard.models import Split, Submission, Task
from tests.speed.measuring import cpu_ms
from tests.support.board import add_split, add_varied_rows

pytestmark = [pytest.mark.speed, pytest.mark.urls(__name__), pytest.mark.django_db]

SIZES = (100, 1_000, 10_000)
API, PAGE = "/api/v1/splits/of-{size}/leaderboard/", "/splits/of-{size}/"
ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class SmallRow(ModelSerializer):
    class Meta:
        model = Task
        fields = ("id", "name", "digest")


class Trivial(ListAPIView):
    queryset = Task.objects.order_by("id")
    serializer_class = SmallRow
    throttle_classes = ()


urlpatterns = [path("trivial/", Trivial.as_view()), path("", include("scout_site.urls"))]


@pytest.fixture(scope="module")
def boards(django_db_setup, django_db_blocker):
    """Built once, in a transaction that is rolled back when the module ends."""
    with django_db_blocker.unblock(), transaction.atomic():
        dice = random.Random()
        for size in SIZES:
            split = add_split(f"of-{size}", tasks=80)
            add_varied_rows(split, size, dice)
            compare_top(split.pk)
        if connection.vendor == "postgresql":  # as its own background process would have
            connection.cursor().execute("ANALYZE")
        yield
        transaction.set_rollback(True)


@pytest.fixture(autouse=True)
def _rate_limits(settings):
    """Each request is counted, as on a public site, and none is refused."""
    settings.SCOUT_IS_PUBLIC = True
    settings.SCOUT_RATE_LIMITS = dict.fromkeys(["api", "pages"], "100000/10 seconds")


def read(client, url):
    response = client.get(url)
    assert response.status_code == 200, url
    return response


def text_of(response):
    body = response.getvalue()
    return (gzip.decompress(body) if response.has_header("Content-Encoding") else body).decode()


def unseen_ms(client, url):
    """The rows that the address shows are first given names that no process has seen."""
    name, replies = uuid4().hex, []
    runs = Submission.objects.filter(pk__in=set(ID.findall(text_of(read(client, url)))))
    renamed = runs.update(name=name)
    spent = cpu_ms(lambda: replies.append(read(client, url)))
    assert not renamed or name in text_of(replies[0])
    return spent


def medians(client, urls, *, rounds):
    samples = [[unseen_ms(client, url) for url in urls] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def test_the_apis_first_page_in_every_order(boards, client, figures):
    columns = columns_of(Split.objects.first().track, "all_episodes", "macro")
    orders = [f"?sort={key}" for key in columns]
    orders += [f"?sort={key}&pooling=micro" for key, column in columns.items() if column.metric]
    assert len(client.get("/trivial/").json()["results"]) == 50
    found = {size: {} for size in SIZES}
    for order in ["", *orders]:
        urls = [API.format(size=size) + order for size in SIZES]
        pages = [client.get(url).json() for url in urls]
        assert [(page["count"], len(page["results"])) for page in pages] == [(size, 50) for size in SIZES]
        trivial_ms, *ours = medians(client, ["/trivial/", *urls], rounds=11)
        for size, ours_ms in zip(SIZES, ours, strict=True):
            found[size][order] = ours_ms, trivial_ms
    for size, by_order in found.items():
        slowest = max(orders, key=lambda order: by_order[order][0] / by_order[order][1])
        for order, words in (("", "by rank"), (slowest, f"slowest of {len(orders)} sorts")):
            ours_ms, trivial_ms = by_order[order]
            figures.add(f"Leaderboard API, {size:,} rows, {words}", ours_ms, "ms", peer=trivial_ms, at_most=5)


def test_the_apis_first_page_compressed(boards, figures):
    client, url = Client(headers={"Accept-Encoding": "gzip"}), API.format(size=10_000) + "?sort=cost"
    assert read(client, url)["Content-Encoding"] == "gzip"
    trivial_ms, ours_ms = medians(client, ["/trivial/", url], rounds=31)
    figures.add("Leaderboard API, 10,000 rows, by cost, with gzip", ours_ms, "ms", peer=trivial_ms, at_most=5)


VIEWS = {
    "last page": "?page={last}",
    "search": "?q=tuned",
    "search for a byline": "?q=user-3",
    "best run per owner": "?runs=best",
    "filters": "?origin=uploaded&open_weights=true",
    "filters, search and best, by cost": "?origin=uploaded&q=model&runs=best&sort=cost",
}


def test_the_rest_of_the_board_at_10000_rows_beside_100(boards, client, figures):
    routes = {
        "Board page": PAGE,
        **{f"Board page, {words}": PAGE + query for words, query in VIEWS.items()},
        **{f"Leaderboard API, {words}": API + query for words, query in VIEWS.items()},
        "Scores figure": "/api/v1/splits/of-{size}/figures/scores/",
        "Cost figure": "/api/v1/splits/of-{size}/figures/cost/",
        "Badge of the last run": "/submissions/{worst}/badge.svg",
    }
    parts = [
        {
            "size": size,
            "last": size // 50,
            "worst": Split.objects.get(slug=f"of-{size}").current_scoring.standings.last().submission_id,
        }
        for size in (100, 10_000)
    ]
    for what, route in routes.items():
        small_ms, large_ms = medians(client, [route.format(**part) for part in parts], rounds=11)
        figures.add(f"{what}: 10,000 rows beside 100", large_ms, "ms", peer=small_ms)

    def home_ms(size):
        Split.objects.update(hidden=False)
        Split.objects.filter(slug=f"of-{size}").update(hidden=True)
        assert f"Split of-{size} " in read(client, "/").text
        return unseen_ms(client, "/")

    small, large = zip(*((home_ms(100), home_ms(10_000)) for _ in range(11)), strict=True)
    figures.add(
        "Home page: 10,000 rows beside 100", statistics.median(large), "ms", peer=statistics.median(small)
    )


@pytest.mark.parametrize(
    ("extension", "in_each_row"), [("csv", b"official"), ("json", b'"rank"'), ("tex", b"multicolumn")]
)
def test_exports_of_10000_rows(boards, client, figures, extension, in_each_row):
    def download():
        chunks = client.get(f"/splits/of-10000/leaderboard.{extension}").streaming_content
        assert sum(chunk.count(in_each_row) for chunk in chunks) == 10_000

    figures.add(f"Export of 10,000 rows as {extension}", cpu_ms(download), "ms")
    tracemalloc.start()
    download()
    figures.add(
        f"Export of 10,000 rows as {extension}, peak memory", tracemalloc.get_traced_memory()[1] / 1e6, "MB"
    )
    tracemalloc.stop()
