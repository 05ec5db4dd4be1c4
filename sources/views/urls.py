from django.urls import path

from sources.views import acting, adding, detail, files, listing

urlpatterns = [
    path("sources/", listing.source_list, name="sources"),
    path("sources/<int:pk>/", detail.source_page, name="source"),
    path("sources/detect/", adding.detect, name="detect-source"),
    path("sources/add/", adding.add, name="add-source"),
    path("sources/preview/", adding.preview_pasted, name="preview-source"),
    path("sources/preview/edit/", adding.preview_edit, name="preview-edit"),
    path("sources/preview/<str:key>/", adding.preview, name="preview"),
    path("sources/do/<slug:name>/", acting.act, name="source-action"),
    path("suggestions/<int:pk>/<slug:name>/", acting.act_on_suggestion, name="suggestion-action"),
    path("sources/import/", files.import_page, name="import-sources"),
    path("sources/starter/", files.starter_list, name="starter-list"),
    path("sources/export.<slug:format>", files.export, name="export-sources"),
]
