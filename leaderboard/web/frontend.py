"""What a track adds to the site and to the command line. A track needs none of it.

`scout --help` and the settings load every front end, so it names its code by dotted path and imports none.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmark.plugins import Plugins


@dataclass(frozen=True)
class Option:
    """Reaches the track in its `options`, if it is given: as text, or as True for a flag."""

    name: str  # `object_count` for --object-count
    help: str
    is_flag: bool = False


@dataclass(frozen=True, kw_only=True)
class Frontend:
    folder: Path | None = None  # holds templates/NAME/ and static/NAME/
    charts: str = "leaderboard.web.figures.behaviour:CHARTS"  # a mapping of names to `Chart`s
    display: str = "leaderboard.web.episode_display:EpisodeDisplay"  # or a subclass of it
    urls: Sequence[str] = ()  # modules that have `urlpatterns`
    slow_routes: Sequence[str] = ()  # names of routes that must not hold up other pages
    tasks_link: tuple[str, str] | None = None  # a route that takes a public split's slug, and a link's words
    upload_help: str = ""  # a sentence for the upload form

    is_default: bool = False  # for `--track`
    generate_options: Sequence[Option] = ()
    import_options: Sequence[Option] = ()
    commands: Mapping[str, str] = field(default_factory=dict)  # click commands, by the words after `scout`


def _check(name: str, frontend: object) -> Frontend:
    if not isinstance(frontend, Frontend):
        raise TypeError("Its entry point must name an instance of leaderboard.web.frontend.Frontend.")
    return frontend


FRONTENDS: Mapping[str, Frontend] = Plugins(
    "scout.frontends", kind="front end", accept=_check, position=lambda frontend: not frontend.is_default
)


def frontend_of(track_name: str) -> Frontend:
    return FRONTENDS.get(track_name) or Frontend()


def folders_named(name: str) -> list[Path]:
    """The front ends' `templates` or `static` folders."""
    folders = [frontend.folder / name for frontend in FRONTENDS.values() if frontend.folder]
    return list(filter(Path.is_dir, dict.fromkeys(folders)))
