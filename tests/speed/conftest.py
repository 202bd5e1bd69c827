import pytest

from tests.speed.measuring import Figures

FIGURES = Figures()


@pytest.fixture(scope="session")
def figures():
    return FIGURES


def pytest_terminal_summary(terminalreporter):
    if FIGURES.rows:
        terminalreporter.section("figures")
        for line in FIGURES.lines():
            terminalreporter.line(line)
