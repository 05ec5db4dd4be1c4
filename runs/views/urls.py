from django.urls import path

from runs.views import overview

urlpatterns = [
    path("overview/", overview.overview, name="overview"),
]
