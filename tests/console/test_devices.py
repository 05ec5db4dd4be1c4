from playwright.sync_api import expect

from runs.devices import enrolment
from runs.models import Device
from sources.models import OperatorAction


def test_it_invites_trusts_and_revokes_a_device(tab):
    tab.open("/devices/")
    tab.get_by_role("button", name="Invite a device").click()
    tab.get_by_label("Name").fill("<b>garage</b>")
    tab.locator("#confirm").click()
    assert enrolment.enrol(tab.locator("#command").input_value().split()[-1])
    tab.get_by_role("button", name="Close").click()

    row = tab.get_by_role("row").filter(has_text="<b>garage</b>")
    expect(row).to_contain_text("probation", timeout=20_000)
    for action, state in (("Trust", "trusted"), ("Revoke", "revoked")):
        row.get_by_role("button", name=action).click()
        tab.locator("#confirm").click()
        expect(row).to_contain_text(state, timeout=20_000)
    done = OperatorAction.objects.order_by("pk").values_list("action", flat=True)
    assert list(done) == ["invite device", "trust device", "revoke device"]


def test_it_sets_a_cost_and_never_suspends_the_server(console):
    server = Device.objects.create(name="here")
    assert console.post(f"/devices/{server.pk}/suspend/").status_code == 404
    assert console.post(f"/devices/{server.pk}/cost/", {"cost": 0}).status_code == 204
    assert list(Device.objects.values_list("state", "cost")) == [("trusted", 0)]
