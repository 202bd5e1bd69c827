from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from scenes.sweethome.labels import SOURCES, labels


def show(request: HttpRequest) -> HttpResponse:
    """Lists all furniture that any room might hold, so that it reveals nothing about a hidden room."""
    libraries = [
        (source, [label for label in labels() if label.library == name]) for name, source in SOURCES.items()
    ]
    return render(request, "credits.html", {"libraries": libraries})
