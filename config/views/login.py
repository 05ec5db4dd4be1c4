"""The one login page, of the console and the admin alike."""

import logging
from datetime import timedelta

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from config.logins import WINDOW, Login

logger = logging.getLogger(__name__)

COOKIE, COOKIE_LIFE = "known_browser", timedelta(days=365)


def login(request: HttpRequest) -> HttpResponse:
    if request.method not in ("POST", "PUT"):  # Django's view takes either for a submitted form
        return admin.site.login(request)
    address = request.META.get("REMOTE_ADDR", "")
    browser_pass = request.get_signed_cookie(COOKIE, "", max_age=COOKIE_LIFE) or ""
    attempt = Login(request.POST.get("username", ""), address, browser_pass)
    if not attempt.begin():
        context = admin.site.each_context(request) | {"minutes": WINDOW.seconds // 60}
        response = render(request, "admin/too_many_logins.html", context, status=429)
        response["Retry-After"] = str(WINDOW.seconds)
        return response
    response = admin.site.login(request)
    if response.status_code != 302:
        logger.warning("A login has failed.", extra={"facts": {"address": address}})
        return response
    attempt.succeed()
    response.set_signed_cookie(
        COOKIE,
        attempt.new_pass(),
        max_age=COOKIE_LIFE,
        path=request.path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )
    return response
