import json
from datetime import timedelta

import httpx
import pytest

from observations.models import ObjectRef
from tests.support.careers import JOB_URLS, TITLES, WALL, ad
from tests.support.internet import Reply
from tests.support.services import configure

JOB, READER = JOB_URLS[0], "https://r.jina.ai/"


def read(**data):
    return {"code": 200, "data": {"url": JOB, "content": "…", "html": ad()} | data}


@pytest.fixture(autouse=True)
def site(internet, settings):
    configure(settings, JINA_READER=True, JINA_API_KEY="jina-secret")
    internet.pages |= {JOB: WALL, READER: read()}


def test_it_is_off_until_it_is_asked_for(jobcache, internet, settings):
    configure(settings, JINA_API_KEY="jina-secret")
    assert jobcache("import", JOB).code == 1
    assert READER not in internet.urls


def test_it_comes_last_and_asks_for_a_fresh_page(jobcache, internet, mode, cloud):
    mode("cloud", JINA_READER=True, JINA_API_KEY="jina-secret")
    cloud.pages[JOB] = WALL
    assert jobcache("import", JOB).code == 0
    assert (jobcache.titles(), cloud.scraped) == ([TITLES["101"]], [JOB])
    assert ObjectRef.objects.get().route == "jina"
    [asked] = [request for request in internet.requests if "Authorization" in request.headers]
    assert (str(asked.url), json.loads(asked.content)) == (READER, {"url": JOB})
    assert asked.headers["X-No-Cache"] == "true"


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        (read(warning="Target URL returned error 404: Not Found"), "gone"),
        (read(html=WALL.body.decode()), "Jina Reader was blocked"),
        (Reply(status=401), "JINA_API_KEY"),
        (Reply(status=422), "HTTP 422"),
        ({"data": None}, "could not be read"),
        (httpx.ReadTimeout("slow"), "too long"),
    ],
)
def test_it_names_what_went_wrong(jobcache, internet, answer, named):
    internet.pages[READER] = answer
    assert named in jobcache("import", JOB).err
    assert jobcache.ads("all") == []


def test_it_waits_out_a_429(jobcache, internet, clock):
    internet.pages[READER] = Reply(status=429, headers={"Retry-After": "30"})
    jobcache("import", JOB)
    assert internet.urls.count(READER) == 1
    internet.pages[READER] = read()
    clock.shift(timedelta(seconds=32))
    jobcache("run")
    assert len(jobcache.ads()) == 1
