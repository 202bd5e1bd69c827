from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import HttpResponse
from rest_framework.response import Response
from rest_framework.views import exception_handler

from benchmark.uploads.limits import TooLargeError
from leaderboard.base.errors import ConflictError, NotAllowedError, QuotaError
from leaderboard.web.try_later import too_many
from scenes.base.errors import InputError


def handle(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    match error:
        case QuotaError():
            return too_many(context["request"], error)
        case NotAllowedError():
            return Response({"detail": str(error)}, 403)
        case TooLargeError():
            return Response({"detail": str(error)}, 413)
        case InputError():
            return Response({"detail": str(error)}, 409 if isinstance(error, ConflictError) else 400)
        case RequestDataTooBig():
            return Response({"detail": "The body is larger than this site accepts."}, 413)
        case RecursionError():
            return Response({"detail": "The JSON is nested too deeply."}, 400)
    return exception_handler(error, context)
