"""A submission as a run folder, written afresh from its turns. An upload's own files are never handed out."""

import shutil
import zipfile
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

import msgspec
from django.core.exceptions import PermissionDenied
from django.http import FileResponse
from django.utils.text import slugify

from benchmark.clients.loose_json import JsonLimitError
from benchmark.dialogue import Ending
from benchmark.runs.episode_files import write_episode_files
from benchmark.runs.settings import FILE_NAME, RunSettings
from benchmark.splits.dealing import with_tasks
from benchmark.uploads.trace import TRACE_FILE
from benchmark.uploads.traced import LABELS_FILE, Labels
from leaderboard.base.storage import split_store
from leaderboard.models import Episode, Submission, TaskFile, Upload
from leaderboard.models.submissions import Moderation, Origin, Status
from leaderboard.runs.access import Viewer, sees_details, sees_episodes, sees_transcripts
from leaderboard.runs.left_out import SKIPPED
from leaderboard.runs.transcripts import turns_of
from leaderboard.splits.files import manifest_of
from scenes.base.files import scratch_folder, write_json
from scenes.blobs import key_of

DEALT_TASKS = "dealt_tasks"
JPEG_START = b"\xff\xd8"  # It cannot be packed smaller.


def download_for(viewer: Viewer, submission: Submission) -> FileResponse:
    """`submission` must come from `visible_to`."""
    if not sees_transcripts(viewer, submission):
        raise PermissionDenied(f"This run cannot be downloaded, because {_why_not(viewer, submission)}.")
    name, with_details = slugify(submission.name) or "run", sees_details(viewer, submission)
    settings = _settings(submission, with_details=with_details)
    packed = TemporaryFile()  # noqa: SIM115  The response closes it.
    with (
        scratch_folder() as run,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        write_json(run / FILE_NAME, settings)
        if unranked := _reasons_against_a_rank(submission):
            write_json(run / LABELS_FILE, Labels(unranked))
        _move_into(archive, run, name)
        episodes = (
            submission.episodes.scored().exclude(**SKIPPED).dealt().select_related("task").order_by("task_id")
        )
        for episode in episodes.iterator(1):
            _write_episode(run, settings, episode, with_details=with_details)
            _move_into(archive, run, name)
        if submission.split.dealt:
            _add_tasks(archive, f"{name}/{DEALT_TASKS}", submission)
    packed.seek(0)
    return FileResponse(packed, as_attachment=True, filename=f"{name}.zip")


def _why_not(viewer: Viewer, submission: Submission) -> str:
    if sees_episodes(viewer, submission):
        return "its owner has not shared its transcripts"
    return "it could still go on" if submission.split.dealt else "its split is hidden"


def _add_tasks(archive: zipfile.ZipFile, folder: str, submission: Submission) -> None:
    """Whole, with their meshes and pictures, as a SCOUT_HOME in which they are a public split."""
    split, tasks = submission.split, submission.tasks().exclude(digest="")
    manifest = with_tasks(manifest_of(split), dict(tasks.values_list("name", "digest")))
    archive.writestr(f"{folder}/splits/{split.slug}.json", msgspec.json.encode(manifest))
    for digest in sorted({*TaskFile.objects.filter(task__in=tasks).values_list("digest", flat=True)}):
        data = split_store().blobs.get(digest)
        packing = zipfile.ZIP_STORED if data.startswith(JPEG_START) else zipfile.ZIP_DEFLATED
        archive.writestr(f"{folder}/{key_of(digest)}", data, packing)


def _move_into(archive: zipfile.ZipFile, run: Path, name: str) -> None:
    """Called after each episode, so that the disk never holds the whole run unpacked."""
    for path in sorted(run.rglob("*.json*")):
        archive.write(path, Path(name, path.relative_to(run)))
    for entry in list(run.iterdir()):
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()


def _settings(submission: Submission, *, with_details: bool) -> RunSettings:
    split = submission.split
    assert split.current_scoring
    return RunSettings(
        split=split.slug,
        split_digest=split.manifest_digest,
        track=split.track_name,
        protocol_version=split.protocol_version,
        scorer=split.current_scoring.scorer,
        budgets=submission.budgets,
        model=submission.model,
        api="baseline" if submission.origin == Origin.BASELINE else submission.api,
        reasoning_effort=submission.reasoning_effort,
        extra_body=submission.extra_body if with_details else {},
        id=submission.pk,
        ranking=split.current_scoring.ranking,
    )


def _reasons_against_a_rank(submission: Submission) -> list[str]:
    upload = Upload.objects.filter(pk=submission.pk).first()
    reasons = upload.report.unranked if upload else []
    if not (submission.rankable or reasons):
        reasons.append(submission.unranked_reason or "It is a copy of an unranked run.")
    if submission.moderation in (Moderation.DISQUALIFIED, Moderation.HIDDEN):
        reasons.append(f"It is a copy of a {submission.moderation} run.")
    if submission.status != Status.DONE:
        reasons.append("It is a copy of an incomplete run.")
    return reasons


def _write_episode(run: Path, settings: RunSettings, episode: Episode, *, with_details: bool) -> None:
    assert episode.task
    track = episode.submission.split.track
    folder, task = run / episode.task.name, episode.task.load(track)
    if episode.ending in (Ending.MISSING, Ending.UNTRACED) or not (episode.ending or episode.turns.exists()):
        track.write_episode(folder, task, episode.answer)
        return
    try:
        write_episode_files(
            folder,
            settings,
            task,
            # An open episode's stored answer may lag behind its turns.
            answer=episode.answer if episode.ending else None,
            turns=partial(turns_of, episode),
            ending=Ending(episode.ending) if episode.ending else None,
            reason=episode.reason if with_details and episode.ending != Ending.CUT_OFF else "",
        )
    except JsonLimitError:  # The answer alone still gives the score, which part of a trace would not.
        (folder / TRACE_FILE).unlink()
