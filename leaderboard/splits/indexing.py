from django.db import transaction

from benchmark.splits import Manifest
from leaderboard.base.errors import ConflictError
from leaderboard.models import Scoring, Split, Task


@transaction.atomic
def index_split(manifest: Manifest) -> Split:
    recipe = manifest.recipe
    split, created = Split.objects.get_or_create(
        slug=manifest.slug,
        defaults={
            "track_name": manifest.track,
            "protocol_version": manifest.protocol_version,
            "manifest_digest": manifest.digest,
            "look": manifest.look,
            "hidden": manifest.hidden,
            "generator_version": recipe.generator_version if recipe and manifest.dealt else None,
            "task_count": len(manifest.names),
        },
    )
    if split.manifest_digest != manifest.digest:
        raise ConflictError(f"The site has a different split named {manifest.slug!r}. Use another name.")
    if created:
        Task.objects.bulk_create(
            Task(split=split, name=name, digest=manifest.tasks.get(name, "")) for name in manifest.names
        )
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
