"""What is compressed, and what a browser keeps."""

import gzip
import shutil

import pytest
from django.conf import settings
from django.templatetags.static import static

from scout_site.server.static_files import fingerprint

GZIP = {"Accept-Encoding": "gzip"}


@pytest.mark.parametrize("path", ["/rules/", "/api/v1/papers/mapping/", static("scout.css")])
def test_pages_json_and_styles_are_compressed_for_those_who_ask(client, db, path):
    plain, packed = client.get(path), client.get(path, headers=GZIP)
    assert gzip.decompress(packed.getvalue()) == plain.getvalue()
    assert "Accept-Encoding" in plain["Vary"]


def test_pictures_and_parts_of_files_are_left_alone(client):
    assert "Content-Encoding" not in client.get(static("vqa/frame.jpg"), headers=GZIP)
    part = client.get(static("scout.css"), headers=GZIP | {"Range": "bytes=0-1999"})
    assert (part.status_code, len(part.getvalue())) == (206, 2000)


def test_no_page_is_compressed_where_its_size_could_give_a_secret_away(alice):
    def encoding(send, **headers):
        return send("/account/", headers=GZIP | headers).get("Content-Encoding")

    assert encoding(alice.pages.get, sec_fetch_site="same-origin") == "gzip"
    assert encoding(alice.pages.get, sec_fetch_site="cross-site") is None
    assert encoding(alice.pages.post) is None


def test_static_files_are_kept_for_good_under_a_name_that_changes_with_them(client, tmp_path):
    copy = shutil.copytree(settings.STATICFILES_DIRS[0], tmp_path / "static")
    assert static("episode.js") == f"/static/{fingerprint(copy)}/episode.js"
    assert "immutable" in client.get(static("episode.js"))["Cache-Control"]
    (copy / "mapping/dom.js").write_text("")
    assert fingerprint(copy) not in static("episode.js")
