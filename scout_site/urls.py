from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("leaderboard.pages.urls")),
    path("api/v1/", include("leaderboard.api.urls")),
    path("admin/", admin.site.urls),
]
handler500 = "leaderboard.try_later.server_error"
