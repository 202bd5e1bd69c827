from leaderboard.models import Team, User

RESERVED = ("anonymous",)


def name_is_taken(name: str) -> bool:
    """Accounts and teams sign rows alike, so no two may pass for each other."""
    return (
        name.lower() in RESERVED
        or User.objects.filter(username__iexact=name).exists()
        or Team.objects.filter(name__iexact=name).exists()
    )
