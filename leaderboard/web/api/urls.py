from django.http import HttpRequest, JsonResponse
from django.urls import include, path, re_path
from django.views.decorators.csrf import csrf_exempt
from rest_framework.routers import SimpleRouter

from leaderboard.web.api import analyses, comparison, episodes, papers, split_files
from leaderboard.web.api.openapi import SchemaView
from leaderboard.web.api.scorings import HistoryView
from leaderboard.web.api.splits import SplitViewSet
from leaderboard.web.api.submissions import SubmissionViewSet


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    detail = "There is no such route. Routes end in a slash, and /api/ lists them."
    return JsonResponse({"detail": detail}, status=404)


router = SimpleRouter()
router.register("splits", SplitViewSet, basename="api-split")
router.register("submissions", SubmissionViewSet, basename="api-submission")

urlpatterns = [
    *router.urls,
    *comparison.urlpatterns,
    *papers.urlpatterns,
    path("splits/<slug:slug>/manifest/", split_files.manifest, name="api-split-manifest"),
    path("splits/<slug:slug>/files/<slug:digest>/", split_files.file, name="api-split-file"),
    path("splits/<slug:slug>/scorings/", HistoryView.as_view(), name="api-split-scorings"),
    path("staff/", include("leaderboard.web.api.staff")),
    *analyses.urlpatterns,
    *episodes.urlpatterns,
    path("schema/", SchemaView.as_view(), name="api-schema"),
    re_path("", no_such_route),
]
