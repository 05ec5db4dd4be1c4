import json

import pytest
from django.contrib.auth.models import Group
from django.test import Client

from config.groups import OPERATORS, VIEWERS, install_groups
from tests.support.factories import UserFactory


def member_of(group):
    install_groups()
    user = UserFactory(is_staff=True)
    user.groups.add(Group.objects.get(name=group))
    client = Client()
    client.force_login(user)
    client.user = user
    return client


@pytest.fixture
def console(store):
    """A client that is logged in as a plain member of the operators' group."""
    return member_of(OPERATORS)


@pytest.fixture
def viewer(store):
    return member_of(VIEWERS)


@pytest.fixture
def act(console):
    """Post an action, and return its notice, or the form that came back instead."""

    def post(name, *sources, query="", **data):
        chosen = "&".join([query, *(f"source={source.pk}" for source in sources)])
        response = console.post(f"/sources/do/{name}/?{chosen}", data)
        if response.status_code == 200:
            return response.text
        return json.loads(response["HX-Trigger"])["done"]["message"]

    return post


@pytest.fixture
def tab(live_server, console, page, settings):
    """An operator's browser tab. `tab.open(path)` goes to a page of the console."""
    session = console.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies(
        [{"name": session.key, "value": session.value, "url": live_server.url}]
    )
    page.open = lambda path: page.goto(live_server.url + path)
    yield page
    page.goto("about:blank")  # or it would poll a store that is being emptied
