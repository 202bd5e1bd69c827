"""Visits every route of the site in SCOUT_HOME as its owner, made staff, and prints each URL's status."""

import json

from scout_site.bootstrap import set_up_site


def main():
    set_up_site()

    from django.test import Client

    from leaderboard.accounts.tokens import ensure_account, issue_token
    from leaderboard.models import Split
    from tests.support.walking import urls_about, walk

    user = ensure_account(name="alice", staff=True)
    client = Client(headers={"Authorization": f"Bearer {issue_token(user=user)}", "Host": "127.0.0.1"})
    client.force_login(user)
    urls = []
    for split in Split.objects.all():
        urls += urls_about(split, list(split.submissions.order_by("created_at")))
    print(json.dumps({url: response.status_code for url, response, _ in walk(client, dict.fromkeys(urls))}))


if __name__ == "__main__":
    main()
