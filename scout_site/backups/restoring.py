"""Restoring into an empty site.

Rows are loaded last, in one transaction, so a stopped restore can be rerun.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Q, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone

from benchmark.dialogue import Ending
from benchmark.splits import Manifest, SplitStore
from leaderboard.background.notices import notify
from leaderboard.base.locks import alone_in
from leaderboard.models import Submission
from leaderboard.models.episodes import SetAside, State
from leaderboard.models.submissions import ACTIVE, OPEN, Cause, Origin, Status
from scenes.base.errors import InputError
from scenes.blobs import BLOBS, Blobs, Digest, digest_of, key_of
from scenes.blobs.in_bucket import DamagedBlobError
from scout_site.backups import checking, layout, tables
from scout_site.backups.layout import Index
from scout_site.backups.saving import NOT_SAVED, Progress
from scout_site.schema import applied_migrations, squashed

FILLED_BY_MIGRATING = ("auth_permission", "django_content_type")
RESTORED = (
    "The site was restored from a backup of {:%Y-%m-%d %H:%M} UTC. This run has every reply up to then. "
    "Any later ones are lost, and going on asks for them again, so it waits until you resume it{}."
)
DEALT_ANEW = " Its unfinished episodes will start again on new tasks, since the old ones may have been shown."


def restore(split_store: SplitStore, backup: Path, *, resume: bool, progress: Progress) -> Index:
    """Leaves the database as the backup's release had it, to be migrated like any other."""
    with layout.in_use(backup.parent), alone_in("migrate"):  # A site that starts meanwhile waits.
        index = checking.read_index(backup)
        manifests = checking.manifests_of(backup, index)
        if resume and not index.with_keys:
            raise InputError("--resume needs the runs' keys, and this backup was made without --with-keys.")
        _require_empty_database(index)
        _require_no_other_splits(split_store, manifests)
        checking.check_blobs(backup, progress)

        split_store.check()
        _copy_blobs(backup, split_store.blobs, progress)
        for manifest in manifests:
            split_store.put_manifest(manifest)
        _make_tables(index)
        _load_rows(backup, index, resume=resume)
    return index


@transaction.atomic
def tell_owners(index: Index) -> int:
    """Call once the database is migrated. Returns how many runs the restore paused."""
    paused = Submission.objects.filter(status=Status.PAUSED, reason__startswith=_reason(index))
    for submission in paused.select_related("owner", "split"):
        notify(submission, headline=Status.PAUSED, detail=submission.reason)
    return paused.count()


def _require_empty_database(index: Index) -> None:
    applied = applied_migrations()
    for name, model in tables.models_after(applied).items():
        if name not in (*FILLED_BY_MIGRATING, *NOT_SAVED) and model._base_manager.exists():
            raise InputError(
                f"This site has data already (in {name}), and a restore never overwrites any. Restore into a "
                "new SCOUT_HOME, and a new database if DATABASE_URL is set."
            )
    if not squashed(applied) <= squashed(index.migrations):
        raise InputError(
            "The database is empty, but has the tables of a later release than the backup's. Restore into "
            "one that Scout has not started on."
        )


def _require_no_other_splits(split_store: SplitStore, manifests: Sequence[Manifest]) -> None:
    for slug in split_store.slugs():
        if split_store.manifest(slug) not in manifests:
            raise InputError(
                f"{split_store.place} has a split {slug} that is not the backup's, and a restore never "
                "mixes two "
                "sites. Restore into a new SCOUT_HOME, or a new folder of the bucket."
            )


def _copy_blobs(backup: Path, target: Blobs, progress: Progress) -> None:
    store = Blobs(backup.parent / BLOBS)

    def copy(digest: Digest) -> None:
        if target.has(digest):  # The old site's files may have outlived its database, and not all be whole.
            with suppress(DamagedBlobError):
                if digest_of(target.get(digest)) == digest:
                    return
            target.delete(digest)
        if target.put(store.get(digest)) != digest:
            raise InputError(f"{backup.parent / key_of(digest)} changed while it was restored.")

    for _ in layout.for_each(progress(layout.listed_blobs(backup)), copy):
        pass


def _make_tables(index: Index) -> None:
    executor = MigrationExecutor(connection)
    nodes, wanted = executor.loader.graph.node_map, squashed(index.migrations)
    executor.migrate([key for key in sorted(wanted) if not wanted & {c.key for c in nodes[key].children}])


def _load_rows(backup: Path, index: Index, *, resume: bool) -> None:
    models, path = tables.models_after(index.migrations), backup
    try:
        with tables.long_transaction():
            _require_empty_database(index)  # A site that was already running may have been used.
            for name in FILLED_BY_MIGRATING:
                models[name]._base_manager.all().delete()
            for name, table in index.tables.items():
                tables.load_table(models[name], path := backup / layout.table_file(name), table)
            path = backup
            _settle_runs(models, index, resume=resume)
    except (DatabaseError, ValueError) as error:
        raise InputError(f"The database would not take {path}, and has none of its rows: {error}") from error


def _settle_runs(models: tables.Models, index: Index, *, resume: bool) -> None:
    """Pauses runs as their rows are loaded, so that no worker plays one that its owner has not resumed."""
    episodes, runs = (models[f"leaderboard_{name}"]._base_manager for name in ("episode", "submission"))
    episodes.filter(state=State.RUNNING).update(state=State.QUEUED, lease_token=None, lease_expires_at=None)
    if resume:
        return
    paid = runs.filter(origin=Origin.RUN_HERE, status__in=OPEN)
    paid.update(status_changed_at=timezone.now())  # or an old backup's paused runs would be cancelled at once
    going = paid.filter(status__in=ACTIVE) | paid.filter(cause=Cause.RELAY)  # A relay resumes its run itself.
    going.update(status=Status.PAUSED, cause=Cause.RESTORED, reason=_reason(index))
    if "generator_version" in tables.fields_of(models["leaderboard_split"]):
        _take_back_deals(models)


def _take_back_deals(models: tables.Models) -> None:
    """A run may have ended after the backup, and shown its owner its tasks. Resuming it deals new ones."""
    episode, task, submission = (models[f"leaderboard_{name}"] for name in ("episode", "task", "submission"))
    may_go_on = Q(status__in=OPEN) | Q(status=Status.FAILED, cause=Cause.OURS)
    dealt = Q(may_go_on, origin=Origin.RUN_HERE, split__generator_version__isnull=False)
    playable = ~Q(state=State.DONE) | Q(ending=Ending.ENDPOINT_FAILED)  # Staff could reopen one of those.
    for run_id in list(submission._base_manager.filter(dealt).values_list("id", flat=True)):
        unfinished = episode._base_manager.filter(
            playable, submission=run_id, set_aside="", task__digest__gt=""
        )
        if names := list(unfinished.order_by("task").values_list("task__name", flat=True)):
            models["leaderboard_relayrequest"]._base_manager.filter(episode__in=unfinished).delete()
            unfinished.update(set_aside=SetAside.REPLACED, state=State.DONE, stuck=False)
            for name in names:
                empty = task._base_manager.create(name=name)
                episode._base_manager.create(submission_id=run_id, task=empty, state=State.HELD)
            submission._base_manager.filter(pk=run_id).update(
                reason=Concat("reason", Value(DEALT_ANEW), output_field=TextField())
            )


def _reason(index: Index) -> str:
    return RESTORED.format(index.made_at, "" if index.with_keys else " with your key")
