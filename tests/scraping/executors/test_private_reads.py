"""Résumés and imports that plain HTTP cannot read."""

from datetime import timedelta

import pytest
from django.utils import timezone

from runs.models import RateKey
from tests.support.internet import Reply
from tests.support.pdfs import text_pdf
from tests.support.private import DUTIES, Caller, job_page, places_that_hold

URL = "https://verborgen.example/jobs/4711"
SHELL = '<div id="app"></div><script src="app.js"></script>'
CV = f"<h1>Lebenslauf</h1><p>{DUTIES}</p><p>{DUTIES}</p>"


@pytest.fixture
def caller(jobcache, client):
    return Caller(client, "import", "resume")


def test_it_renders_a_resume_locally(internet, caller, mode, local, cloud):
    mode("hybrid")
    internet.pages[URL], local.pages[URL] = SHELL, CV
    assert DUTIES in caller.post("resumes", url=URL, cloud=True).json()["text"]
    assert cloud.scraped == []


def test_it_shows_the_cloud_a_resume_only_when_asked_to(internet, caller, mode, cloud):
    mode("cloud")
    internet.pages[URL] = Reply(status=403)
    cloud.pages[URL] = text_pdf("Lebenslauf\n" + "Leitung einer Werkstatt\n" * 9)
    refusal = caller.post("resumes", url=URL).json()
    assert (refusal["code"], cloud.scraped) == ("blocked", [])
    assert "HTTP 403" in refusal["detail"]
    assert caller.post("resumes", url=URL, cloud=True).json()["text"].startswith("Lebenslauf\n")


def test_it_counts_a_resume_against_the_clouds_budget_and_spacing(
    internet, caller, mode, cloud, settings, clock
):
    mode("cloud")
    settings.DAILY_CREDITS, settings.HOST_SPACING = 1, 0.001
    internet.pages[URL], cloud.pages[URL] = SHELL, CV
    assert caller.post("resumes", url=URL, cloud=True).status_code == 200
    assert RateKey.objects.get().free_at > timezone.now() + timedelta(seconds=3)
    clock.shift(timedelta(seconds=7))
    refusal = caller.post("resumes", url=f"{URL}?v=2", cloud=True).json()
    assert "FIRECRAWL_DAILY_CREDITS" in refusal["detail"]
    assert cloud.scraped == [URL]


@pytest.mark.parametrize(
    "link", ["https://www.dropbox.com/s/x/cv?dl=1", "https://files.example/cv.pdf?v=2"]
)
def test_it_never_renders_the_link_to_a_file(internet, caller, mode, cloud, link):
    mode("cloud")
    internet.pages[link] = Reply(status=403)
    assert caller.post("resumes", url=link, cloud=True).json()["code"] == "blocked"
    assert cloud.scraped == []


def test_it_hands_an_import_to_the_cloud_without_its_token(jobcache, internet, mode, cloud):
    mode("cloud")
    internet.pages[URL], cloud.pages[URL] = SHELL, job_page()
    assert jobcache("import", f"{URL}?token=abc").code == 0
    assert (jobcache.titles(), cloud.scraped) == (["Werkstattleiterin"], [URL])


def test_it_remembers_no_route_for_a_refused_import(
    jobcache, internet, mode, local, cloud, tmp_path
):
    mode("hybrid")
    internet.pages[URL] = Reply(status=403)
    local.pages[URL] = cloud.pages[URL] = Reply("<title>Access denied</title>", 403)
    assert "blocked" in jobcache("import", URL).err
    assert local.scraped
    assert places_that_hold("verborgen", tmp_path / "evidence") == {"runs.Import"}
