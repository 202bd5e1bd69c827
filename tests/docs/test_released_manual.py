"""Whoever followed the manual of release 0.2.0 can go on doing so, or the changelog gives them the step."""

import json
import sys

import pytest

from tests.docs.manual import FENCED, ROOT
from tests.docs.test_examples import ON_ANOTHER_MACHINE, reader, runnable  # noqa: F401
from tests.docs.test_references import commands
from tests.support.first_release import check_out, lines_printed

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("released manual")]
PROGRAMS = {"sh": ["bash", "-eux", "-o", "pipefail"], "python": [sys.executable]}
NEED_SERVERS = ("docker.md", "scaling.md")
LIST_OPTIONS = """
import json
from tests.docs.test_references import commands
for name, command in commands():
    print(json.dumps([name, [word for each in command.params for word in each.opts if word[0] == "-"]]))
"""


def test_its_commands_keep_their_options(tmp_path):
    released = dict(map(json.loads, lines_printed(LIST_OPTIONS, tmp_path, paths=())))
    today = {name: {word for each in command.params for word in each.opts} for name, command in commands()}
    gone = {f"{name} {word}" for name, words in released.items() for word in set(words) - today[name]}
    assert len(released) > 20
    assert {words for words in gone if words not in (ROOT / "CHANGELOG.md").read_text()} == set()


def test_its_commands_and_programs_run(reader, tmp_path):  # noqa: F811
    check_out(tmp_path, "README.md", "docs")
    for page in [tmp_path / "README.md", *sorted(tmp_path.glob("docs/*.md"))]:
        for language, code in FENCED.findall(page.read_text()):
            if language in PROGRAMS and page.name not in NEED_SERVERS:
                code = runnable(code) if language == "sh" else code
                reader.type(PROGRAMS[language], code, at_home=page.name in ON_ANOTHER_MACHINE)
    example = f"{sys.executable} {tmp_path}/docs/examples/reconstruction.py ."
    reader.type(PROGRAMS["sh"], example, at_home=False)
