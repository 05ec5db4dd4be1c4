"""Every route is found by walking the URLconf, so a new page cannot be forgotten."""

import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.test import Client
from django.urls import get_resolver

from config.apps import SHARED_APPS
from config.groups import VIEWERS
from config.models import ApiToken
from observations.models import Ad, Read
from sources.models import Binding, JobSource, OperatorAction, Suggestion
from sources.views.actions import ACTIONS
from tests.support.crowd import add_crowd, console_pages
from tests.support.factories import BOARD, UserFactory

FORM = {"url": BOARD, "text": BOARD, "import": "", "add": "x", "count": 1, "max_pages": 2}
FORM |= {"scope": "everything", "stopped": "on", "family": "page", "freshness": 6}


@pytest.fixture
def crowd(store):
    add_crowd(sources=4, ads_each=2)


def routes():
    """Of the apps' own views, with every placeholder filled."""
    for included in get_resolver().url_patterns:
        if getattr(getattr(included, "urlconf_name", None), "__name__", "").endswith("views.urls"):
            for route in included.url_patterns:
                yield "/" + re.sub(r"<[^>]+>", "1", str(route.pattern))
    source, suggestion = JobSource.objects.first(), Suggestion.objects.first()
    yield from (f"/sources/do/{name}/?source={source.pk}" for name in ACTIONS)
    yield from (f"/suggestions/{suggestion.pk}/{name}/" for name in ("accept", "dismiss"))
    yield "/sources/export.csv"


def everything_stored():
    models = [m for m in apps.get_models() if m._meta.app_label != "sessions"]
    return {model: list(model._default_manager.order_by("pk").values()) for model in models}


@pytest.mark.parametrize("who", ["stranger", "no staff", "no group", "token"])
def test_it_refuses_an_outsider_everywhere(crowd, who):
    client = Client()
    if who == "token":
        client = Client(headers={"Authorization": f"Bearer {ApiToken.objects.issue('t', [])[1]}"})
    elif who != "stranger":
        client.force_login(UserFactory(is_staff=who == "no group"))
    paths, before = [*routes(), *console_pages().values()], everything_stored()
    assert len(paths) > 70
    for path in set(paths) - {"/admin/"}:
        for response in (client.get(path), client.post(path, FORM)):
            if who == "no group":
                assert response.status_code == 403, path
            else:
                assert response["Location"].startswith("/admin/login/"), path
    assert everything_stored() == before


def test_it_sends_a_live_page_to_the_login_once_its_session_ends(client, store):
    response = client.get("/sources/", headers={"HX-Request": "true"})
    assert (response.status_code, response["HX-Refresh"]) == (401, "true")


def test_it_lets_a_viewer_look_and_change_nothing(crowd, viewer):
    before = everything_stored()
    for name, path in console_pages().items():
        is_closed = re.match(r"import|report|admin:(auth|config|django_q)_", name)
        assert viewer.get(path).status_code == (403 if is_closed else 200), name
    assert "hx-post" not in viewer.get("/sources/").text
    for path in routes():
        viewer.post(path, FORM)
    for model, model_admin in admin.site._registry.items():
        path = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        assert viewer.post(f"{path}add/", FORM).status_code == 403
        if not (row := model._default_manager.first()):
            continue
        for page in ("change", "delete"):
            assert viewer.post(f"{path}{row.pk}/{page}/", {"post": "yes"}).status_code == 403
        for action in ACTIONS if model is JobSource else model_admin.actions:
            chosen = {"action": action, "_selected_action": row.pk, "confirmed": "", "post": "yes"}
            viewer.post(path, FORM | chosen)
    assert everything_stored() == before


def test_it_changes_nothing_on_a_get_or_without_the_csrf_token(crowd, console):
    before = everything_stored()
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = console.cookies
    for path in routes():
        console.get(path)
        assert strict.post(path, FORM).status_code == 403, path
    assert everything_stored() == before


def test_it_keeps_history_from_a_superuser(crowd, operator, client):
    client.force_login(operator)
    for model in (Ad, Read, OperatorAction):
        path = f"/admin/{model._meta.app_label}/{model._meta.model_name}/{model.objects.first().pk}"
        assert client.post(f"{path}/change/").status_code == 403
        assert client.post(f"{path}/delete/", {"post": "yes"}).status_code == 403


def test_it_never_shows_an_employers_token(crowd, console):
    binding = Binding.objects.order_by("pk").first()
    path = f"/admin/sources/binding/{binding.pk}/change/"
    form = {"freshness": "6:00:00", "detail_freshness": "7 00:00:00", "risk": "low", "config": "{}"}
    assert console.post(path, form | {"new_token": "s3cr3t"}).status_code == 302
    assert "s3cr3t" not in console.post(path, {"new_token": "s3cr3t"}).text
    console.post(path, form | {"risk": "high"})
    assert Binding.objects.get(pk=binding.pk).token == "s3cr3t"
    edit = f"/sources/do/edit/?source={binding.pk}"
    for page in (*console_pages().values(), edit, "/sources/export.csv"):
        assert "s3cr3t" not in console.get(page).text, page
    console.post(path, form | {"remove_token": "on"})
    assert Binding.objects.get(pk=binding.pk).token == ""


def test_it_has_a_page_for_every_table_but_the_private_ones():
    ours = {model for model in apps.get_models() if model._meta.app_label in SHARED_APPS}
    private = {"Resume", "Import", "Contribution"}
    assert {model.__name__ for model in ours - set(admin.site._registry)} == private


def test_it_searches_every_table(crowd, operator, client):
    client.force_login(operator)
    for name, path in console_pages().items():
        if name.endswith(" list"):
            assert client.get(path, {"q": Ad.objects.first().url}).status_code == 200, name


def test_it_shows_a_new_api_token_once(console):
    response = console.post("/admin/config/apitoken/add/", {"name": "CV", "scopes": ["read"]})
    secret = re.search(r"jc_[\w-]{40,}", response.text)[0]
    token = ApiToken.objects.find(secret)
    assert secret not in console.get(f"/admin/config/apitoken/{token.pk}/change/").text
    console.post("/admin/config/apitoken/", {"action": "revoke", "_selected_action": token.pk})
    assert ApiToken.objects.find(secret) is None
    assert {a.action for a in OperatorAction.objects.all()} == {"issue token", "revoke token"}


def test_it_adds_a_user_who_can_log_in(viewer, operator, client):
    client.force_login(operator)
    form = {"username": "mia", "groups": Group.objects.get(name=VIEWERS).pk}
    client.post(
        "/admin/auth/user/add/", form | dict.fromkeys(["password1", "password2"], "k3-v9-x7-q")
    )
    assert OperatorAction.objects.values_list("action", "subject").get() == ("add user", "mia")
    assert client.login(username="mia", password="k3-v9-x7-q")
    assert client.get("/sources/").status_code == 200
    assert not User.objects.get(username="mia").is_superuser
