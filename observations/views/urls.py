from django.urls import path

from observations.views import ad, ads

urlpatterns = [
    path("ads/", ads.ad_list, name="ads"),
    path("ads/<slug:pk>/", ad.ad_page, name="ad"),
    path("ads/<slug:pk>/evidence/<slug:digest>/", ad.evidence_page, name="evidence"),
]
