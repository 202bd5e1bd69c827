import pytest
from click.testing import CliRunner

from scout_site.cli import main
from tests.support.site import KEY


@pytest.fixture
def scout(split_store, monkeypatch):
    """In this process, for commands that leave Django alone."""
    monkeypatch.setattr("scout_site.cli.playing.StopSignals", lambda then: None)

    def invoke(*arguments, status=0, typed=None, **environment):
        result = CliRunner().invoke(
            main, list(map(str, arguments)), input=typed, env=environment, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def run(scout, endpoint, tmp_path):
    def play(*options, api="chat", preflight=False, **settings):
        options += () if preflight else ("--no-preflight",)
        where = ["--split", "boxes", "--out", tmp_path / "run", "--api", api, "--base-url", endpoint.url]
        return scout("run", *where, "--model", "m", *options, VLM_API_KEY=KEY, **settings)

    return play
