from django.urls import path

from sources.views import listing

urlpatterns = [
    path("sources/", listing.source_list, name="sources"),
    path("sources/add/", listing.add, name="add-source"),
    path("sources/<int:pk>/<slug:action>/", listing.act, name="source-action"),
]
