import pytest

from leaderboard.models import User

pytestmark = pytest.mark.database


def test_the_second_of_two_sign_ups_at_once_hears_that_the_name_is_taken(site, client, monkeypatch):
    def let_the_first_in(user, password):  # while this one's password is hashed
        User.objects.create(username="ann")

    monkeypatch.setattr(User, "set_password", let_the_first_in)
    fields = {"username": "ann", **dict.fromkeys(["password1", "password2"], "three red sofas")}
    answer = client.post("/accounts/signup/", fields)
    assert (answer.status_code, "This name is taken." in answer.text) == (400, True)
