import pytest

from leaderboard.accounts.tokens import issue_token_as_host
from leaderboard.models import Team, User
from scenes.base.errors import InputError

pytestmark = pytest.mark.database


def test_the_second_of_two_sign_ups_at_once_hears_that_the_name_is_taken(site, client, monkeypatch):
    def let_the_first_in(user, password):  # while this one's password is hashed
        User.objects.create(username="ann")

    monkeypatch.setattr(User, "set_password", let_the_first_in)
    fields = {"username": "ann", **dict.fromkeys(["password1", "password2"], "three red sofas")}
    answer = client.post("/accounts/signup/", fields)
    assert (answer.status_code, "This name is taken." in answer.text) == (400, True)


@pytest.mark.parametrize(
    ("name", "said"), [("hosta", "spelt Hosta"), ("LAB", "a team's"), ("Anonymous", "reserved")]
)
def test_the_hosts_token_makes_no_second_account_of_a_name(db, name, said):
    User.objects.create_user("Hosta")
    Team.objects.create(name="lab", invitation="x")
    with pytest.raises(InputError, match=said):
        issue_token_as_host(name=name, staff=True)
    assert list(User.objects.values_list("username", "is_superuser")) == [("Hosta", False)]


def test_nor_does_renaming_in_the_admin_site(alice, bob):
    User.objects.filter(username="alice").update(is_staff=True, is_superuser=True)
    page = f"/admin/leaderboard/user/{bob.user.pk}/change/"
    assert [alice.pages.post(page, {"username": name}).status_code for name in ("ALICE", "Bob")] == [200, 302]
