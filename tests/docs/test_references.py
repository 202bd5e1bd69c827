"""What the manual names exists, and what exists is named. test_examples.py runs the commands."""

import re

import click
import pytest

from scout_site.cli import main
from tests.docs.manual import PAGES, ROOT, blocks, prose

PACKAGES = ("scout_site", "workers", "leaderboard", "scoutkit", "benchmark", "scenes")
PASSED_TO_PYTEST = ("test", "bench")


def commands(group=main, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        if isinstance(command := group.get_command(context, name), click.Group):
            yield from commands(command, (*path, name))
        if not command.hidden:
            yield " ".join((*path, name)), command


def anchors(path):
    titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    assert {page for page in PAGES if f"(docs/{page})" not in prose("README.md")} == {"README.md"}


@pytest.mark.parametrize("page", PAGES)
def test_commands_and_their_options_exist(page):
    known = dict(commands())
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    for text in [*lines, *re.findall("`([^`]+)`", prose(page))]:
        typed = re.search(r"(?:^|\./|\s)scout\s+([a-z].*)", text.partition(" #")[0], re.DOTALL)
        if typed and not typed[1].startswith(PASSED_TO_PYTEST):
            words = typed[1].split()
            command = known.get(" ".join(words[:2])) or known.get(words[0])
            assert command, text
            options = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
            assert set(re.findall(r"(?<!\S)--[a-z-]+", typed[1])) <= {*options, "--help"}, text


def test_the_table_of_commands_has_every_one():
    text = prose("command-line.md")
    assert {
        name for name, _ in commands() if f"`{name}" not in text and f"`{name.split()[0]}`" not in text
    } == set()


def test_the_manual_and_the_code_have_the_same_settings():
    def named(paths):
        return {name for path in paths for name in re.findall(r"\bSCOUT_[A-Z0-9_]+\b", path.read_text())}

    sources = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    read = {name for path in sources for name in re.findall(r'"(SCOUT_[A-Z0-9_]+)"', path.read_text())}
    elsewhere = [*ROOT.glob("docker/*"), *ROOT.glob("tests/**/*.py")]
    assert read - named(PAGES.values()) == {"SCOUT_CHILD"}  # from `serve` to its own processes
    assert named(PAGES.values()) - named([*sources, *filter(lambda path: path.is_file(), elsewhere)]) == set()
