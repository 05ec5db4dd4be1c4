from django.urls import path

from observations.views import ad, ads, roles

urlpatterns = [
    path("ads/", ads.ad_list, name="ads"),
    path("ads/<slug:pk>/", ad.ad_page, name="ad"),
    path("ads/<slug:pk>/evidence/<slug:digest>/", ad.evidence_page, name="evidence"),
    path("roles/<slug:pk>/", roles.role_page, name="role"),
    path("review/", roles.review, name="review"),
    path("review/<int:pk>/link/", roles.accept, name="link-roles"),
    path("review/<int:pk>/reject/", roles.reject, name="unlink-roles"),
]
