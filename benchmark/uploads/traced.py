"""What a run in the official harness's layout says of itself: a folder for each task, most with a trace."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Annotated, Protocol

import msgspec

from benchmark.budgets import Budgets
from benchmark.clients.endpoint import check_extra_body
from benchmark.clients.formats import FORMATS
from benchmark.clients.loose_json import as_count, as_object, as_text, printable
from benchmark.dialogue import Ending, Json
from benchmark.runs.settings import FILE_NAME as SETTINGS_FILE
from benchmark.runs.settings import FORMAT, RunSettings
from benchmark.uploads.files import RunFiles
from benchmark.uploads.limits import MAX_PICTURE_PX, MAX_REPLIES, MAX_TRACE_LINES, TooLargeError
from benchmark.uploads.recorded import About, ReplayedEpisode
from benchmark.uploads.replay import TraceReplay
from benchmark.uploads.trace import TRACE_FILE, ReplyLine, ResultLine, read_trace
from scenes.base.errors import InputError
from scenes.base.formats import Header

INFO_FILE = "run_info.json"
LABELS_FILE = "scout_labels.json"
TRACED_RUN_FILES = (SETTINGS_FILE, LABELS_FILE, INFO_FILE, TRACE_FILE, "token_usage.json")
READS_TRUTH = "It reads the true answers."
# Endings that a trace cannot show, so only the harness that ran the episode can report them.
UNSEEN_ENDINGS = (Ending.CONTEXT_OVERFLOW, Ending.CONTENT_FILTER, Ending.OVER_LIMIT, Ending.ENDPOINT_FAILED)


class Rules(Protocol):
    """The part of a track that a run's settings are compared with."""

    name: str
    protocol_version: int
    budgets: Budgets

    def reads_truth(self, baseline: str) -> bool: ...

    def ablated(self, names: Iterable[str]) -> tuple[str, ...]: ...


class Labels(msgspec.Struct):
    """Written into a download, so that a run does not gain a rank by being uploaded again."""

    unranked: Annotated[list[str], msgspec.Meta(max_length=20)]


def settings_in(files: RunFiles) -> RunSettings | None:
    """None for a run that the official harness wrote."""
    paths = [path for path in files.paths() if path.name == SETTINGS_FILE]
    if len(paths) > 1:
        raise InputError(f"There is more than one run here: see {paths[0].parent} and {paths[1].parent}.")
    if not paths:
        return None
    files.json(paths[0], Header).require(FORMAT, where=paths[0])
    return files.json(paths[0], RunSettings)


def departures(settings: RunSettings, track: Rules) -> Json:
    """How a run departs from the protocol.

    Each episode's info repeats it, since people copy scenes without the settings.
    """
    return {
        "variant": settings.budgets.differences(track.budgets),
        "reads_truth": settings.api == "baseline" and track.reads_truth(settings.model),
    }


class Traces:
    """A run's traces. The constructor reads each one through."""

    def __init__(self, files: RunFiles, folders: Mapping[str, PurePosixPath]) -> None:
        self._files, self._apis = files, set[str | None]()
        self.paths = {
            name: path for name, folder in folders.items() if (path := folder / TRACE_FILE) in files
        }
        self.infos = {
            name: _facts(files.json(folder / INFO_FILE, Json))
            for name, folder in folders.items()
            if folder / INFO_FILE in files
        }
        for path in self.paths.values():
            self._scan(path)

    def first_result(self, name: str, tool: str) -> Json | None:
        entries = read_trace(self._files, self.paths[name]) if name in self.paths else ()
        results = (entry.value for entry in entries if isinstance(entry, ResultLine) and entry.tool == tool)
        return next((value for value in results if "error" not in value), None)

    def replayed(self, name: str, replay: TraceReplay) -> ReplayedEpisode:
        replayed = replay.run(read_trace(self._files, self.paths[name]))
        said = self.infos.get(name, {}).get("ending")
        if replayed.ending in (Ending.ENDPOINT_FAILED, Ending.CUT_OFF) and said in UNSEEN_ENDINGS:
            return replace(replayed, ending=Ending(said), reason=replayed.reason * (said == replayed.ending))
        return replayed

    def about(self, track: Rules) -> About:
        settings, infos = settings_in(self._files), self.infos.values()
        if settings and settings.track != track.name:
            raise InputError(
                f"This is a run of the {printable(settings.track, 30)} track, not of {track.name}."
            )
        models = Counter(info["model"] for info in infos if info["model"])
        efforts = Counter(info["reasoning_effort"] for info in infos if info["reasoning_effort"])
        budgets = settings.budgets if settings else self._budgets(track.budgets)
        _check_budgets(budgets)
        track.ablated(budgets.ablations)
        declared = [*infos, departures(settings, track)] if settings else infos
        differences = budgets.differences(track.budgets)
        differences += sorted({phrase for each in declared for phrase in each["variant"]} - {*differences})
        unranked = [printable(text, 300) for text in self._labels()]
        if settings:
            check_extra_body(settings.extra_body)
            differences += self._unknown_changes(settings, track.protocol_version)
        if any(each["reads_truth"] for each in declared):
            unranked.append(READS_TRUTH)
        if differences:
            unranked.append(
                f"It is a variant of the protocol, with {printable(', '.join(differences), 200)}."
            )
        if len(models) > 1:
            unranked.append("Its scenes were played by more than one model.")
        api = self._api()
        effort = printable(settings.reasoning_effort, 20) if settings else _commonest(efforts)
        # The official harness, and folders of format 1, send Claude nothing at this effort, so it may think.
        if (api, effort) == ("anthropic", "none") and (not settings or settings.format == 1):
            effort = ""
        return About(
            api=api,
            budgets=budgets,
            model=printable(settings.model, 200) if settings else _commonest(models),
            reasoning_effort=effort,
            extra_body=settings.extra_body if settings else {},
            unranked=unranked,
        )

    def _scan(self, path: PurePosixPath) -> None:
        replies = 0
        for lines, entry in enumerate(read_trace(self._files, path), start=1):
            if isinstance(entry, ReplyLine):
                replies += 1
                self._apis.add(entry.api)
            if replies > MAX_REPLIES or lines > MAX_TRACE_LINES:
                raise TooLargeError(
                    f"{path} is past the limit of {MAX_REPLIES:,} replies or {MAX_TRACE_LINES:,} lines."
                )

    def _api(self) -> str:
        """A run that was resumed in another format is kept as chat."""
        named = {api for api in self._apis if api} or {info["api_mode"] for info in self.infos.values()}
        return named.pop() if len(named) == 1 and named <= FORMATS.keys() else "chat"

    def _budgets(self, standard: Budgets) -> Budgets:
        return standard.changed(
            **{
                name: max((info[name] for info in self.infos.values()), default=0)
                for name in ("max_turns", "max_pictures")
            }
        )

    def _labels(self) -> list[str]:
        paths = [path for path in self._files.paths() if path.name == LABELS_FILE]
        return self._files.json(paths[0], Labels).unranked if paths else []

    def _unknown_changes(self, settings: RunSettings, protocol_version: int) -> list[str]:
        """A later version of Scout may have ablations that this one cannot name."""
        [path] = [path for path in self._files.paths() if path.name == SETTINGS_FILE]
        unknown = as_object(self._files.json(path, Json)["budgets"]).keys() - Budgets.__struct_fields__
        other = (
            [f"version {settings.protocol_version}"] if settings.protocol_version != protocol_version else []
        )
        return [*(f"another {name}" for name in sorted(unknown)), *other]


class TracedRun:
    """What every track's reader of a run folder starts with. A folder with any of `markers` is an episode."""

    def __init__(self, track: Rules, files: RunFiles, markers: Collection[str]) -> None:
        self._files, self._folders = files, files.episode_folders(markers)
        self._traces = Traces(files, self._folders)
        self.about = self._traces.about(track)

    def _names(self, stated: Callable[[str], object]) -> list[str]:
        """The episodes that have a trace or state an answer."""
        return [name for name in self._folders if stated(name) or name in self._traces.paths]


def _check_budgets(budgets: Budgets) -> None:
    limits = {"max_turns": MAX_REPLIES, "max_pictures": MAX_TRACE_LINES, "picture_size_px": MAX_PICTURE_PX}
    for name, limit in limits.items():
        if not 1 <= (value := getattr(budgets, name)) <= limit:
            raise InputError(f"The run's {name} is {value}, and must be from 1 to {limit:,}.")
    if budgets.keep_pictures is not None and not 1 <= budgets.keep_pictures <= MAX_TRACE_LINES:
        raise InputError(f"The run's keep_pictures must be from 1 to {MAX_TRACE_LINES:,}.")


def _facts(info: Json) -> Json:
    lengths = {"model": 200, "reasoning_effort": 20, "api_mode": 20, "ending": 20}
    variant = phrases if isinstance(phrases := info.get("variant"), list) else []
    return {
        "variant": [printable(as_text(phrase), 200) for phrase in variant[: len(Budgets.__struct_fields__)]],
        "reads_truth": info.get("reads_truth") is True,
        **{key: printable(as_text(info.get(key)), length) for key, length in lengths.items()},
        **{key: as_count(info.get(key)) or 0 for key in ("max_turns", "max_pictures")},
    }


def _commonest(counts: Counter[str]) -> str:
    return next((text for text, _ in counts.most_common(1)), "")
