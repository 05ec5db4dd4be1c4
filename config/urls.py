from django.contrib import admin
from django.http import Http404
from django.urls import include, path, re_path
from django.views.defaults import page_not_found
from django.views.generic import RedirectView

from config.api import api
from config.views.health import health
from config.views.login import login
from config.views.metrics import metrics

admin.autodiscover()

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="sources")),
    path("healthz", health),
    path("metrics", metrics),
    path("api/v1/", api.urls),
    re_path("\x00", page_not_found, {"exception": Http404()}),  # PostgreSQL cannot look for a NUL
    path("", include("sources.views.urls")),
    path("", include("observations.views.urls")),
    path("", include("runs.views.urls")),
    path("admin/login/", login),
    path("admin/", admin.site.urls),
]
