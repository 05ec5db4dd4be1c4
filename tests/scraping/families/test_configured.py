import json

import pytest

from sources.models import Binding
from sources.services import reconfigure
from tests.scraping.families.example import GERMAN
from tests.scraping.families.examples.configured import SITE, HtmlListing
from tests.scraping.families.examples.refline import ad_page
from tests.support.internet import Reply

URL = f"{SITE}/stellen"
HTML = {"items": "li", "fields": {"url": "a@href"}}
FIELDS = {"url": "link", "title": "name", "description": "text"}
JSON = {"format": "json", "items": "jobs", "fields": FIELDS}


@pytest.fixture
def add(jobcache, tmp_path):
    def add(config):
        (file := tmp_path / "config.json").write_text(json.dumps(config))
        return jobcache("add", URL, "--config", file)

    return add


def jobs(*numbers):
    return [{"link": f"/j/{n}", "name": f"Koch {n}", "text": GERMAN} for n in numbers]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"items": "li["}, "`items` is not a valid CSS selector: 'li['"),
        ({"format": "json", "items": "$.jobs"}, "`items` is not a valid JMESPath expression"),
        ({"fields": {"title": "a"}}, "`fields` needs `url`"),
        ({"fields": {"url": "a@href", "titel": "a"}}, "`fields.titel`: should be 'url', 'id'"),
        ({"url_template": "/j/1"}, "`url_template` needs {id}"),
        ({"pageing": {}}, "there is no setting `pageing`"),
        ({"paging": {"start": 1}}, "`paging`: give `next`, or `parameter`"),
        ({"request": {"url": "file:///jobs"}}, "`request.url` is not an http or https URL"),
        ({"detail": {"title": "h1 >"}}, "`detail.title` is not a valid CSS selector"),
    ],
)
def test_it_refuses_a_wrong_config_and_names_the_setting(jobcache, add, change, cause):
    done = add(HTML | change)

    assert (done.code, jobcache.sources()) == (1, [])
    assert cause in done.err


@pytest.mark.parametrize(
    ("config", "answer", "cause"),
    [
        (HTML, f"<p>{GERMAN * 4}</p>", "`items` (li) matches nothing"),
        (HTML, "<li>Koch</li>", "None of the 1 items has a link"),
        (HTML, {"jobs": []}, 'Set "format": "json"'),
        (JSON, {"error": "no"}, "`items` (jobs) does not give a list"),
        (JSON | {"items": "length(nothing)"}, {"jobs": []}, "unknown shape"),
        (JSON | {"total": "count"}, {"jobs": jobs(1)}, "`total` (count) finds no number"),
    ],
)
def test_it_says_where_a_config_does_not_fit(jobcache, internet, add, config, answer, cause):
    internet.pages[URL] = answer
    add(config)

    jobcache.read()
    assert jobcache.source()["last_read"] != "complete"
    assert cause in jobcache.source()["error"]


def test_it_makes_no_request_with_a_config_that_was_broken_later(jobcache, internet, add):
    add(HTML)
    Binding.objects.update(config={"items": "li"})

    jobcache.read()
    assert "`fields` is missing" in jobcache.source()["error"]
    assert internet.requests == []


@pytest.mark.parametrize(
    ("paging", "pages"),
    [
        ({"parameter": "p"}, {"?p=1": jobs(1, 2), "?p=2": jobs(3), "?p=3": []}),
        ({"parameter": "p", "start": 0}, {"?p=0": jobs(1, 2), "?p=1": jobs(3)}),
        ({"parameter": "p"}, {"?p=1": jobs(1, 2), "?p=2": jobs(3), "?p=3": jobs(3)}),
        ({"parameter": "o", "counts": "items"}, {"?o=0": jobs(1, 2), "?o=2": jobs(3), "?o=3": []}),
        ({"parameter": "c", "cursor": "after"}, {"": jobs(1, 2), "?c=%2Fj%2F2": jobs(3)}),
    ],
    ids=["empty page", "404", "repeat", "offset", "cursor"],
)
def test_it_pages_to_the_end(jobcache, internet, add, paging, pages):
    def answer(request):
        found = pages.get(str(request.url).removeprefix(URL))
        after = found[1]["link"] if found and len(found) == 2 else None
        return Reply(status=404) if found is None else {"jobs": found, "after": after}

    internet.pages[URL] = answer
    add(JSON | {"paging": paging})

    jobcache.read()
    assert jobcache.titles() == ["Koch 1", "Koch 2", "Koch 3"]
    assert jobcache.source()["last_read"] == "complete"


def test_it_reads_a_job_page_without_selectors_for_it(jobcache, internet, add):
    internet.pages = {URL: '<li><a href="/x/1">→</a></li>', f"{SITE}/x/1": ad_page("Koch", GERMAN)}
    add(HTML | {"countries": ["CH"]})

    jobcache.read()
    assert (jobcache.titles(), jobcache.source()["family"]) == (["Koch"], "configured")


def test_it_reads_again_with_a_changed_config(jobcache, internet):
    example = HtmlListing()
    example.publish(internet, example.jobs)
    source = example.add(jobcache)
    jobcache.read()

    fields = example.config["fields"] | {"department": ".place"}
    reconfigure(source, by="tests", config=example.config | {"fields": fields})
    jobcache.read()
    assert {ad["fields"]["department"]["cell"] for ad in jobcache.ads()} == {"Glarus"}


@pytest.mark.parametrize(
    ("label", "error"),
    [
        ("1–2 von 4 Stellen", None),
        ("Page 1 of 2, 4 jobs", None),
        (4.0, None),
        ("1 204 offres", "Read 4 of a stated 1204 jobs."),
        ("1'204", "Read 4 of a stated 1204 jobs."),
    ],
)
def test_it_finds_the_total_among_other_numbers(jobcache, internet, add, label, error):
    pages = {"1": jobs(1, 2), "2": jobs(3, 4), "3": []}
    internet.pages[URL] = lambda request: {"n": label, "jobs": pages[request.url.params["p"]]}
    add(JSON | {"total": "n", "paging": {"parameter": "p"}})

    jobcache.read()
    assert (len(jobcache.ads()), jobcache.source()["error"] or None) == (4, error)
