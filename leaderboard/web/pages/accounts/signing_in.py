"""Signing up and in, passwords and the email address. Django's own views do most of it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import (
    AuthenticationForm,
    PasswordChangeForm,
    PasswordResetForm,
    SetPasswordForm,
    UserCreationForm,
)
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.urls import path, reverse_lazy
from django.views.decorators.debug import sensitive_post_parameters

from benchmark.dialogue import Json
from leaderboard.accounts.names import name_is_taken
from leaderboard.base import mail, rate_limits
from leaderboard.models import User
from leaderboard.models.accounts import BANNED
from leaderboard.runs.hidden_access import email_is_enough
from leaderboard.runs.mailboxes import mailbox_digest
from leaderboard.web.pages.accounts.account import signed_in
from leaderboard.web.pages.accounts.approval import offer_link
from leaderboard.web.pages.accounts.onward import destination, onward_query

EMAIL_HELP = "For news of your runs, and to reset your password."
NAME_TAKEN = "This name is taken."


class SignUpForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ("username", "email")
        help_texts = {"username": "Shown on your published rows."}

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        use = "Once confirmed, it opens the hidden splits to you." if email_is_enough() else "Optional."
        self.fields["email"].help_text = f"{use} {EMAIL_HELP}"

    def clean_username(self) -> str:
        if name_is_taken(name := str(self.cleaned_data["username"])):
            raise forms.ValidationError(NAME_TAKEN)
        return name


class SignInForm(AuthenticationForm):
    def get_invalid_login_error(self) -> forms.ValidationError:
        """A ban is told only to whoever knows the password."""
        banned = User.objects.filter(username=self.cleaned_data["username"], is_active=False).first()
        if banned and banned.check_password(self.cleaned_data["password"]):
            return forms.ValidationError(BANNED)
        return super().get_invalid_login_error()


class EmailForm(forms.Form):
    email = forms.EmailField(
        required=False, max_length=254, help_text=EMAIL_HELP, validators=[mail.validate_deliverable]
    )
    password = forms.CharField(label="Your password", strip=False, widget=forms.PasswordInput)


class ResetForm(PasswordResetForm):
    def get_users(self, email: str) -> Iterator[Any]:
        """Past a limit no mail goes, and the page does not say so: that would tell who has an account."""
        for user in super().get_users(email):
            assert isinstance(user, User)
            if rate_limits.MAIL_ACCOUNT.allows(user.pk) and (
                user.email_is_confirmed or rate_limits.MAILBOX.allows(mailbox_digest(user.email))
            ):
                yield user

    def send_mail(
        self,
        subject_template_name: str,
        email_template_name: str,
        context: dict[str, Any],
        from_email: str | None,
        to_email: str,
        html_email_template_name: str | None = None,
    ) -> None:
        subject, body = (render_to_string(t, context) for t in (subject_template_name, email_template_name))
        with suppress(mail.MailError):  # A failure is not shown either, for the same reason.
            mail.send(to=to_email, subject=subject, body=body)


class NewPasswordForm(SetPasswordForm):  # type: ignore[type-arg]  # It takes one only in the stubs.
    def __init__(self, user: User | None, *arguments: Any, **options: Any) -> None:
        super().__init__(user, *arguments, **options)
        if count := user.tokens.count() if user else 0:  # A link that is not valid has no account.
            self.fields["revoke_tokens"] = forms.BooleanField(
                required=False,
                label=f"Also revoke my {count} API token{pluralize(count)}",
                help_text="Do so if someone else may have had your password. Relays that use one will stop.",
            )

    def save(self, commit: bool = True) -> User:
        """Saves only the password, or a ban or deletion that came while it was hashed would be undone."""
        user: User = super().save(commit=False)
        User.objects.filter(pk=user.pk, deleted_at=None).update(password=user.password)
        if self.cleaned_data.get("revoke_tokens"):
            user.tokens.all().delete()
        return user


class ChangePasswordForm(NewPasswordForm, PasswordChangeForm):
    pass


def _say_what_changed(request: HttpRequest, form: Any) -> None:
    said = ["Your password is changed, and other browsers are signed out."]
    if form.cleaned_data.get("revoke_tokens"):
        said.append("Your API tokens are revoked.")
    elif "revoke_tokens" in form.fields:
        said.append("Your API tokens still work. Revoke any below that you do not trust.")
    messages.success(request, " ".join(said))


class FinishReset(views.PasswordResetConfirmView):
    template_name, success_url = "accounts/password.html", reverse_lazy("account")
    form_class, post_reset_login = NewPasswordForm, True

    def form_valid(self, form: Any) -> HttpResponse:
        _say_what_changed(self.request, form)
        return super().form_valid(form)


class ChangePassword(views.PasswordChangeView):
    template_name, success_url = "accounts/password.html", reverse_lazy("account")

    def form_valid(self, form: Any) -> HttpResponse:
        _say_what_changed(self.request, form)
        return super().form_valid(form)

    def get_form_class(self) -> Any:
        """An account that came from GitHub has no old password to give."""
        return ChangePasswordForm if signed_in(self.request).has_usable_password() else NewPasswordForm


def _offers(request: HttpRequest) -> Json:
    return {"github": bool(settings.SCOUT_GITHUB_CLIENT_ID), "onward": onward_query(request)}


@sensitive_post_parameters()
def sign_up(request: HttpRequest) -> HttpResponse:
    form = SignUpForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        rate_limits.SIGN_UP.take(rate_limits.address_of(request))
        try:
            user = form.save()
        except IntegrityError:  # as after a double click, since hashing the password takes a while
            form.add_error("username", NAME_TAKEN)
        else:
            login(request, user)
            offer_link(request)
            return redirect(destination(request) or "submit")
    context = {"form": form, **_offers(request)}
    return render(request, "accounts/signup.html", context, status=400 if form.errors else 200)


def sign_in(request: HttpRequest) -> HttpResponseBase:
    return views.LoginView.as_view(
        form_class=SignInForm, template_name="accounts/login.html", extra_context=_offers(request)
    )(request)


def reset_password(request: HttpRequest) -> HttpResponseBase:
    if not settings.SCOUT_SENDS_MAIL:
        return render(request, "accounts/reset.html")
    return views.PasswordResetView.as_view(
        form_class=ResetForm,
        template_name="accounts/reset.html",
        subject_template_name="accounts/reset_subject.txt",
        email_template_name="accounts/reset_email.txt",
        extra_email_context={"site_url": settings.SCOUT_PUBLIC_URL},  # never the request's Host header
    )(request)


@sensitive_post_parameters()
@login_required
def change_email(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = EmailForm(request.POST if request.method == "POST" else None, initial={"email": user.email})
    if not user.has_usable_password():
        del form.fields["password"]
    # The address can reset the password, so a borrowed browser must not be enough to change it.
    if (
        form.is_valid()
        and "password" in form.fields
        and not user.check_password(form.cleaned_data["password"])
    ):
        form.add_error("password", "That is not your password.")
    if form.is_valid():
        user.email = form.cleaned_data["email"]
        User.objects.filter(pk=user.pk, deleted_at=None).update(email=user.email)
        offer_link(request)
        return redirect("account")
    return render(request, "accounts/email.html", {"form": form}, status=400 if form.errors else 200)


urlpatterns = [
    path("accounts/signup/", sign_up, name="signup"),
    path("accounts/login/", sign_in, name="login"),
    path("accounts/logout/", views.LogoutView.as_view(), name="logout"),
    path("account/email/", change_email, name="email_change"),
    path("account/password/", ChangePassword.as_view(), name="password_change"),
    path("accounts/reset/", reset_password, name="password_reset"),
    path(
        "accounts/reset/sent/",
        views.PasswordResetDoneView.as_view(template_name="accounts/reset_sent.html"),
        name="password_reset_done",
    ),
    path("accounts/reset/<uidb64>/<token>/", FinishReset.as_view(), name="password_reset_confirm"),
]
