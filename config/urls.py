from django.contrib import admin
from django.urls import include, path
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
    path("", include("sources.views.urls")),
    path("", include("observations.views.urls")),
    path("", include("runs.views.urls")),
    path("admin/login/", login),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
]
