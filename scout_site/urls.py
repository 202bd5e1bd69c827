from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("leaderboard.web.api.urls")),  # first, since a relay calls it for every turn
    path("", include("leaderboard.web.pages.urls")),
    path("admin/", admin.site.urls),
]
handler500 = "leaderboard.web.try_later.server_error"
