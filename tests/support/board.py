from benchmark.metrics import Tally, summarize
from leaderboard.models import Standing, Submission, User


def add_rows(split, headlines, *, ranked=True, public=True):
    """Finished runs named "run 0", "run 1" and so on, submitted in that order."""
    owner, _ = User.objects.get_or_create(username="rows")
    fields = {
        "split": split,
        "owner": owner,
        "model": "m",
        "origin": "run_here",
        "status": "done",
        "public": public,
    }
    runs = Submission.objects.bulk_create(
        Submission(name=f"run {i}", **fields) for i in range(len(headlines))
    )
    sums = dict.fromkeys(["targets", "submitted", "gt0", "gt50", "gt90"], 1)
    tallies = {task.name: {"finished": True, "sums": sums} for task in split.tasks.all()}
    Standing.objects.bulk_create(
        Standing(
            scoring=split.current_scoring,
            submission=run,
            public=public,
            ranked=ranked,
            submitted_at=run.created_at,
            sort_key=-headline,
            scores=summarize(split.track.metrics, [Tally(True, sums | {"mean_iou": headline})]),
            tallies=tallies,
        )
        for run, headline in zip(runs, headlines, strict=True)
    )
