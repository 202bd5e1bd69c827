from django.urls import path

from leaderboard.pages import (
    account,
    approval,
    board,
    comparison,
    credits,
    deleting,
    exports,
    github,
    manual,
    plotly,
    profile,
    publishing,
    replay,
    reports,
    scorings,
    signing_in,
    submission,
    submit,
    teams,
    upload,
)
from leaderboard.pages.mapping import gallery, play
from leaderboard.pages.mapping import replay as mapping_replay
from leaderboard.pages.vqa import browser

urlpatterns = [
    path("", board.home, name="home"),
    path(plotly.ROUTE, plotly.script, name="plotly"),
    path("leaderboard/", board.first_board, name="leaderboard"),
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
    *(
        path(f"submissions/<uuid:pk>/{name}/", submission.steer, {"act": act}, name=name)
        for name, act in submission.ACTS.items()
    ),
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
    *replay.urlpatterns,
    *mapping_replay.urlpatterns,
    *play.urlpatterns,
    *browser.urlpatterns,
    path(
        "submissions/<uuid:pk>/episodes/<uuid:episode_id>/reconstruction.jpg",
        gallery.reconstruction,
        name="reconstruction",
    ),
]
