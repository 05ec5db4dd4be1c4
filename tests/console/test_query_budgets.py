from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.crowd import add_crowd, console_pages

BUDGET = 20


def queries(client):
    counts = {}
    for name, path in console_pages().items():
        client.get(path)  # fills Django's own caches
        with CaptureQueriesContext(connection) as captured:
            assert client.get(path).status_code == 200, name
        counts[name] = len(captured)
    return counts


def test_it_asks_no_more_of_the_database_for_more_rows(operator, client):
    client.force_login(operator)
    add_crowd(sources=4, ads_each=10, reads_each=1)
    few = queries(client)
    add_crowd(sources=16, ads_each=10)
    assert queries(client) == few
    assert {name: count for name, count in few.items() if count > BUDGET} == {}
