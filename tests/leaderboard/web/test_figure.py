"""What all figures share: colours, labels, states and the way that Plotly arrives."""

import gzip

import pytest
from django.template import engines
from django.urls import reverse
from playwright.sync_api import expect

from leaderboard.web.figures import colour_of, figure, label, no_figure, styles_of
from tests.support.browser import assert_accessible, load_figures

NAME = '<a href="/x"><b>R&amp;D</b></a> %{y}'
PAGE = """{% extends "base.html" %}{% block title %}Figures{% endblock %}{% block main %}
{% for url in urls %}{% include "_figure.html" with title=url %}{% endfor %}{% endblock %}"""


def test_a_model_keeps_its_colour_however_it_is_spelt():
    assert len({colour_of(name) for name in ("Claude Opus 5.5", "anthropic/claude-opus-5-5")}) == 1


def test_series_differ_within_a_figure_and_keep_their_models_colours():
    models = ["same"] * 3 + [f"model {number}" for number in range(12)]
    styles = styles_of(models)
    assert [style.colour for style in styles] == list(map(colour_of, models))
    for cue in ("dash", "symbol", "pattern"):
        assert len({(style.colour, getattr(style, cue)) for style in styles}) == len(models)


def test_plotly_is_compressed_and_kept_for_good(client):
    plain, packed = (client.get(reverse("plotly"), headers={"Accept-Encoding": e}) for e in ("", "br, gzip"))
    assert gzip.decompress(packed.content) == plain.content
    assert len(packed.content) < len(plain.content) / 2
    assert "immutable" in packed["Cache-Control"]


@pytest.mark.usefixtures("site")
def test_a_figure_is_drawn_empty_or_failed_and_its_labels_stay_text(page, live_server):
    trace = {"type": "bar", "x": [1], "y": [2], "name": label(NAME), "texttemplate": label(NAME)}
    drawn = figure([trace], {"showlegend": True}, alt="One bar", columns=["Run", "Y"], rows=[[NAME, 2]])
    html = engines["django"].from_string(PAGE).render({"urls": ["/drawn", "/empty", "/broken"]})
    page.route("**/figures", lambda route: route.fulfill(body=html, content_type="text/html"))
    page.route("**/drawn", lambda route: route.fulfill(json=drawn))
    page.route("**/empty", lambda route: route.fulfill(json=no_figure("No run has a cost.")))
    page.route("**/broken", lambda route: route.fulfill(body="{"), times=1)
    page.goto(f"{live_server.url}/figures")

    assert load_figures(page) == ["drawn", "empty", "failed"]
    expect(page.get_by_role("img", name="One bar").locator(".legendtext, .bartext")).to_have_text([NAME] * 2)
    expect(page.locator(".figure td").first).to_have_text(NAME)
    expect(page.get_by_text("No run has a cost.")).to_be_visible()
    assert_accessible(page)
    page.route("**/broken", lambda route: route.fulfill(json=drawn))
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("img", name="One bar")).to_have_count(2)
