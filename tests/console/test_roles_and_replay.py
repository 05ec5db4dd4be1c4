from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from observations.models import Ad, RoleLink
from observations.roles.reduction import reduce_roles
from scraping.identity import role_id_from_url
from sources.models import JobSource
from tests.console.test_query_budgets import BUDGET
from tests.support.roles import JOB, ON_BOARD, ON_SITE, Publisher

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def doubtful(jobcache, internet):
    publish = Publisher(jobcache, internet)
    publish.board(JOB)
    text = JOB.text.replace("Hauptsitz", "Flughafen &lt;img src=x onerror=alert(1)&gt;")
    publish.page(ON_SITE, replace(JOB, title="Sachbearbeiter Buchhaltung 60%", text=text))
    reduce_roles()
    return RoleLink.objects.get()


def test_it_links_and_undoes_a_pair_in_the_browser(doubtful, tab):
    tab.open("/review/")
    expect(tab.get_by_text("The workload differs")).to_be_visible()
    expect(tab.locator(".jc-changes")).to_contain_text("Flughafen")
    tab.get_by_role("button", name="One role").click()
    expect(tab.get_by_text("Nothing to review")).to_be_visible()

    tab.open(f"/roles/{role_id_from_url(ON_SITE)}/")
    assert tab.url.endswith(f"/roles/{role_id_from_url(ON_BOARD)}/")
    expect(tab.locator(".jc-note")).to_have_text("Its ads disagree on: workload.")
    tab.get_by_role("button", name="Undo the link").click()
    expect(tab.get_by_text("Its ads disagree")).to_have_count(0)
    assert RoleLink.objects.get().state == "rejected"


def test_it_lets_a_viewer_see_a_pair_as_text_and_decide_nothing(doubtful, viewer):
    for path in ("/review/", f"/roles/{doubtful.first_id}/", f"/roles/{doubtful.second_id}/"):
        page = viewer.get(path).text
        assert "The workload differs" in page
        assert "hx-post" not in page
        assert MARKUP not in page
    assert viewer.post(f"/review/{doubtful.pk}/link/").status_code == 403
    assert viewer.post("/replay/").status_code == 403
    assert viewer.get("/roles/role_0/").status_code == 404


def test_it_previews_a_replay_and_then_applies_it(jobcache, internet, console):
    Publisher(jobcache, internet).board(JOB)
    source = JobSource.objects.get()
    ad = Ad.objects.get()
    del ad.fields["workload"]  # as an older rule left it
    ad.save()

    preview = console.post(f"/replay/?source={source.pk}")["Location"]
    assert "under way" in console.get(preview).text
    jobcache("run")
    assert "<ins>80–100%</ins>" in console.get(preview).text
    assert Ad.objects.get().cell("workload") is None

    applied = console.post(preview)["Location"]
    jobcache("run")
    assert "applied" in console.get(applied).text
    assert Ad.objects.get().cell("workload") == {"min": 80, "max": 100}


def test_it_asks_no_more_of_the_database_for_more_links_and_changes(jobcache, internet, console):
    def queries(count):
        publish = Publisher(jobcache, internet)
        publish.board(*(replace(JOB, id=number) for number in range(1, count + 1)))
        reduce_roles()
        for ad in Ad.objects.all():
            ad.fields.pop("workload", None)  # as an older rule left it
            ad.save()
        preview = console.post("/replay/")["Location"]
        jobcache("run")
        counts = []
        for path in ("/review/", f"/roles/{role_id_from_url(ON_BOARD)}/", "/replay/", preview):
            console.get(path)  # fills Django's own caches
            with CaptureQueriesContext(connection) as captured:
                assert console.get(path).status_code == 200
            counts.append(len(captured))
        return counts

    few = queries(2)
    assert queries(5) == few
    assert RoleLink.objects.count() > 3
    assert max(few) <= BUDGET
