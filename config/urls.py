from django.contrib import admin
from django.urls import path
from django.views.generic import RedirectView

from config import views
from config.api import api
from sources import views as source_views

admin.autodiscover()

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="sources")),
    path("healthz", views.health),
    path("sources/", source_views.source_list, name="sources"),
    path("sources/add/", source_views.add, name="add-source"),
    path("sources/<int:pk>/<slug:action>/", source_views.act, name="source-action"),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
]
