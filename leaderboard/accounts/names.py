from leaderboard.models import Team, User

RESERVED = ("anonymous",)


def name_is_taken(name: str) -> bool:
    """Accounts and teams both appear as a row's author, so no two of them may share a name."""
    return (
        name.lower() in RESERVED
        or User.objects.filter(username__iexact=name).exists()
        or Team.objects.filter(name__iexact=name).exists()
    )
