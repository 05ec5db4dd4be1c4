import pytest
from django.test import Client

from sources.models import Binding
from sources.services import add_source
from tests.support.factories import BOARD

FORM = {"freshness": "6:00:00", "detail_freshness": "7 00:00:00", "risk": "low", "config": "{}"}


@pytest.fixture
def save(console):
    source, _ = add_source(BOARD, by="test")
    return lambda **data: console.post(f"/admin/sources/binding/{source.pk}/change/", FORM | data)


def test_it_names_what_is_wrong_with_a_bindings_settings(save):
    before = Binding.objects.values().get()
    for name, typed, error in [
        ("config", r'{"a": "\ud800"}', "cannot be stored"),
        ("config", r'{"\ud800": 1}', "cannot be stored"),
        ("config", r'{"a": "\u0000"}', "cannot be stored"),
        ("config", '{"a": NaN}', "cannot be stored"),
        ("config", '{"a": "\x00"}', "Null characters"),
        ("config", r'"\ud800"', "must be a JSON object"),
        ("config", "[" * 100_000, "not JSON"),
        ("config", '{"a": ' + "9" * 5000 + "}", "not JSON"),
        ("config", '{"a":' * 300 + "1" + "}" * 300, "levels deep"),
        ("freshness", "9999999 00:00:00", "a year at most"),
        ("detail_freshness", "366 00:00:00", "a year at most"),
    ]:
        form = save(**{name: typed}).context["adminform"].form
        assert error in form.errors[name][0], typed[:20]
        assert form[name].value() == typed
    assert Binding.objects.values().get() == before


def test_it_saves_a_config_and_shows_it_as_json(save, console):
    assert save(config='{"countries": ["CH"]}').status_code == 302
    binding = Binding.objects.get()
    assert binding.config == {"countries": ["CH"]}
    page = console.get(f"/admin/sources/binding/{binding.pk}/change/")
    save(config=page.context["adminform"].form["config"].value())
    assert Binding.objects.get().revision == binding.revision
    save(config="")
    assert Binding.objects.get().config == {}


def test_it_finds_no_page_whose_address_holds_a_nul(console):
    for path in ("/overview/permit/%00/", "/admin/observations/ad/a%00/change/"):
        assert console.get(path).status_code == 404


def test_it_explains_each_failure_on_a_page_of_its_own(console, monkeypatch):
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    client.cookies = console.cookies
    monkeypatch.setattr("sources.views.listing.rows_for", lambda ids: 1 / 0)
    for response, status, words in [
        (client.get("/sources/?" + "a&" * 20_000), 400, "cannot be read"),
        (client.post("/sources/add/"), 403, "has expired"),
        (client.get("/nowhere/"), 404, "no such page"),
        (client.get("/sources/"), 500, "JobCache failed"),
    ]:
        assert response.status_code == status
        assert words in response.text
        assert "Back to JobCache" in response.text


@pytest.mark.parametrize("pk", ["x", "1.5", "\x00"])
def test_it_refuses_an_action_on_a_malformed_id(console, pk):
    chosen = {"action": "pause", "_selected_action": pk}
    assert console.post("/admin/sources/jobsource/", chosen).status_code == 400
