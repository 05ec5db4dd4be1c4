from django.urls import path

from runs.views import controls, overview, replay

urlpatterns = [
    path("overview/", overview.overview, name="overview"),
    path("overview/control/", controls.edit_control, name="edit-control"),
    path("overview/control/flip/", controls.flip_control, name="flip-control"),
    path("overview/sweep/", controls.sweep, name="sweep"),
    path("overview/test-alert/", controls.send_test_alert, name="test-alert"),
    path("overview/permit/<str:name>/", controls.permit, name="permit-family"),
    path("overview/revoke/<str:name>/", controls.revoke, name="revoke-family"),
    path("replay/", replay.replays, name="replays"),
    path("replay/<int:pk>/", replay.replay_page, name="replay"),
]
