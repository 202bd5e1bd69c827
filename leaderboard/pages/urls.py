from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from leaderboard.pages import (
    account,
    board,
    credits,
    plotly,
    publishing,
    reports,
    scorings,
    submission,
    submit,
    upload,
)

urlpatterns = [
    path("", board.home, name="home"),
    path(plotly.ROUTE, plotly.script, name="plotly"),
    path("leaderboard/", board.home, name="leaderboard"),
    path("splits/<slug:slug>/", board.show, name="board"),
    path("submit/", submit.submit, name="submit"),
    path("submit/upload/", upload.upload, name="upload"),
    path("submissions/<uuid:pk>/download/", upload.download, name="download"),
    path("submissions/<uuid:pk>/", submission.show, name="submission"),
    path("submissions/<uuid:pk>/progress/", submission.progress, name="progress"),
    path("submissions/<uuid:pk>/resume/", submission.resume, name="resume"),
    *(
        path(f"submissions/<uuid:pk>/{name}/", submission.steer, {"act": act}, name=name)
        for name, act in submission.ACTS.items()
    ),
    path("splits/<slug:slug>/scorings/", scorings.show, name="scorings"),
    path("submissions/<uuid:pk>/report/", reports.report, name="report"),
    path("reports/<uuid:pk>/", reports.answer, name="report-answer"),
    path("credits/", credits.show, name="credits"),
    *publishing.urlpatterns,
    path("account/", account.show, name="account"),
    path("account/tokens/<int:token_id>/revoke/", account.revoke, name="revoke"),
    path("accounts/signup/", account.sign_up, name="signup"),
    path("accounts/login/", LoginView.as_view(template_name="login.html"), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
]
