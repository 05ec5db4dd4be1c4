from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from sources.models import Family


def health(request: HttpRequest) -> JsonResponse:
    try:
        Family.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})
