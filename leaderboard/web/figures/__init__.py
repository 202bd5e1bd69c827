"""Figures, as the JSON that plotly.js draws. `templates/_figure.html` shows one, in the page's theme."""

from leaderboard.boards.colours import NEUTRAL, PALETTE, Style, colour_of, styles_of, translucent
from leaderboard.web.figures.specs import FigureOutput, figure, label, no_figure

__all__ = [
    "NEUTRAL",
    "PALETTE",
    "FigureOutput",
    "Style",
    "colour_of",
    "figure",
    "label",
    "no_figure",
    "styles_of",
    "translucent",
]
