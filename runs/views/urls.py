from django.urls import path

from runs.views import controls, devices, overview, permissions, replay

urlpatterns = [
    path("overview/", overview.overview, name="overview"),
    path("overview/control/", controls.edit_control, name="edit-control"),
    path("overview/control/flip/", controls.flip_control, name="flip-control"),
    path("overview/sweep/", controls.sweep, name="sweep"),
    path("overview/test-alert/", controls.send_test_alert, name="test-alert"),
    path("overview/permit/<str:name>/", permissions.permit, name="permit-family"),
    path("overview/revoke/<str:name>/", permissions.revoke, name="revoke-family"),
    path("devices/", devices.devices, name="devices"),
    path("devices/invite/", devices.invite, name="invite-device"),
    path("devices/<int:pk>/cost/", devices.set_cost, name="device-cost"),
    path("devices/<int:pk>/<str:action>/", devices.change, name="change-device"),
    path("replay/", replay.replays, name="replays"),
    path("replay/<int:pk>/", replay.replay_page, name="replay"),
]
