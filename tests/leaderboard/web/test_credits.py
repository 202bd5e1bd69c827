import re
from html import unescape

import pytest

from scenes.sweethome.labels import labels
from scenes.sweethome.library import FOLDER_VARIABLE


@pytest.mark.django_db
def test_credits_give_each_models_author_and_licence_with_no_library_installed(client, monkeypatch, tmp_path):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    assert 'href="/credits/"' in client.get("/accounts/login/").text
    rows = re.findall(
        r'"row">(.*?)</th>\s*<td.*?>(.*?)</td>\s*<td.*?><a href="(.*?)"', client.get("/credits/").text
    )
    assert sorted((unescape(name), unescape(author)) for name, author, _ in rows) == sorted(
        (label.name, label.author) for label in labels()
    )
    assert {url for _, author, url in rows if author == "Kator Legaz"} == {
        "https://creativecommons.org/licenses/by/3.0/us/"
    }
