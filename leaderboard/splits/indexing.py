from django.db import transaction

from benchmark.splits import Manifest
from leaderboard.base.errors import ConflictError
from leaderboard.models import Scoring, Split, Task


@transaction.atomic
def index_split(manifest: Manifest) -> Split:
    split, created = Split.objects.get_or_create(
        slug=manifest.slug,
        defaults={
            "track_name": manifest.track,
            "protocol_version": manifest.protocol_version,
            "manifest_digest": manifest.digest,
            "look": manifest.look,
            "hidden": manifest.hidden,
            "task_count": len(manifest.tasks),
        },
    )
    if split.manifest_digest != manifest.digest:
        raise ConflictError(f"The site has a different split named {manifest.slug!r}. Use another name.")
    if created:
        Task.objects.bulk_create(Task(split=split, name=n, digest=d) for n, d in manifest.tasks.items())
        version = manifest.rules.scorers[manifest.scorer].version
        split.current_scoring = Scoring.objects.create(
            split=split,
            scorer=manifest.scorer,
            version=version,
            headline_key=manifest.ranking.headline,
            tie_break_key=manifest.ranking.tie_break,
        )
        split.save()
    return split
