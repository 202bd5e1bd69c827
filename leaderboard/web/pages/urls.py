from django.urls import include, path

from benchmark.tracks import TRACKS
from leaderboard.web.frontend import frontend_of
from leaderboard.web.pages import credits, manual, plotly
from leaderboard.web.pages.accounts import account, approval, deleting, github, signing_in, teams
from leaderboard.web.pages.boards import board, comparison, exports, home, profile, scorings
from leaderboard.web.pages.runs import episode, publishing, reports, submission, submit, upload

urlpatterns = [
    path("", home.show, name="home"),
    path(plotly.ROUTE, plotly.script, name="plotly"),
    path("leaderboard/", home.first_board, name="leaderboard"),
    path("papers/<slug:track>/", board.paper, name="paper"),
    path("compare/", comparison.show, name="compare"),
    path("model/", profile.show, name="model"),
    *exports.urlpatterns,
    path("splits/<slug:slug>/", board.show, name="board"),
    path("submit/", submit.submit, name="submit"),
    path("submit/upload/", upload.upload, name="upload"),
    path("submissions/<uuid:pk>/download/", upload.download, name="download"),
    path("submissions/<uuid:pk>/", submission.show, name="submission"),
    path("submissions/<uuid:pk>/progress/", submission.progress, name="progress"),
    path("submissions/<uuid:pk>/resume/", submission.resume, name="resume"),
    path("splits/<slug:slug>/scorings/", scorings.show, name="scorings"),
    path("submissions/<uuid:pk>/report/", reports.report, name="report"),
    path("reports/<uuid:pk>/", reports.answer, name="report-answer"),
    path("credits/", credits.show, name="credits"),
    *publishing.urlpatterns,
    *account.urlpatterns,
    *approval.urlpatterns,
    *deleting.urlpatterns,
    *signing_in.urlpatterns,
    *github.urlpatterns,
    *teams.urlpatterns,
    *manual.urlpatterns,
    *episode.urlpatterns,
    *(path("", include(module)) for track in TRACKS for module in frontend_of(track).urls),
]
