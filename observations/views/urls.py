from django.urls import path

from observations.views import ad, ads, bad_results, downloads, erasing, roles, search

urlpatterns = [
    path("ads/", ads.ad_list, name="ads"),
    path("ads/<slug:pk>/", ad.ad_page, name="ad"),
    path("ads/<slug:pk>/evidence/<slug:digest>/", ad.evidence_page, name="evidence"),
    path("ads/<slug:pk>/erase/", erasing.erase_ad, name="erase-ad"),
    path("roles/<slug:pk>/", roles.role_page, name="role"),
    path("review/", roles.review, name="review"),
    path("review/<int:pk>/link/", roles.accept, name="link-roles"),
    path("review/<int:pk>/reject/", roles.reject, name="unlink-roles"),
    path("search/", search.search_page, name="search"),
    path("search/report/", bad_results.report, name="report-missing"),
    path("search/report/<slug:ad_id>/", bad_results.report, name="report"),
    path("search/download/<str:name>", downloads.download, name="search-download"),
    path("bad-results/", bad_results.queue, name="bad-results"),
    path("bad-results/<int:pk>/resolve/", bad_results.resolve, name="resolve-bad-result"),
]
