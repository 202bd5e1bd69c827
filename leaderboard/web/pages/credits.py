from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from scenes.sweethome.labels import SOURCES, labels


def show(request: HttpRequest) -> HttpResponse:
    """Lists every model that a room might hold, so it says nothing of what a hidden one does."""
    libraries = [
        (source, [label for label in labels() if label.library == name]) for name, source in SOURCES.items()
    ]
    return render(request, "credits.html", {"libraries": libraries})
