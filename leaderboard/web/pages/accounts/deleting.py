from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from leaderboard.accounts.deleting import delete_account
from leaderboard.accounts.losses import of_emptying_team
from leaderboard.models import User
from leaderboard.runs.orphans import orphaned_runs_of
from leaderboard.web.pages.accounts.account import signed_in
from scenes.base.errors import InputError


class DeleteAccountForm(forms.Form):
    name = forms.CharField(label="Type your account's name", widget=forms.TextInput({"autocomplete": "off"}))
    password = forms.CharField(label="Your password", strip=False, widget=forms.PasswordInput)

    def __init__(self, data: Any, *, user: User) -> None:
        super().__init__(data)
        self._user = user
        if not user.has_usable_password():
            del self.fields["password"]

    def clean_name(self) -> None:
        if self.cleaned_data["name"] != self._user.username:
            raise forms.ValidationError(f"This account is {self._user.username}.")

    def clean_password(self) -> None:
        if not self._user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")


@sensitive_post_parameters()
@login_required
@never_cache
def delete(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = DeleteAccountForm(request.POST if request.method == "POST" else None, user=user)
    if form.is_valid():
        try:
            delete_account(actor=user, user=user)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("home")
    context = {"form": form, "fates": orphaned_runs_of(user), "team_losses": of_emptying_team(user)}
    return render(request, "accounts/delete.html", context, status=400 if form.errors else 200)


urlpatterns = [path("account/delete/", delete, name="account_delete")]
