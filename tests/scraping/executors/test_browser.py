"""Real Chromium, on a loopback site behind the real guard."""

import pytest

from observations.models import ObjectRef
from runs.models import ScrapeEvent
from tests.support.careers import SHELL, TITLES, ad
from tests.support.internet import Internet, Reply
from tests.support.servers import handler_for, serving
from tests.support.services import configure

COOK = TITLES["101"]
DRAW = """
const asked = fetch("/api/jobs", {method: "POST", body: "q=all"});
asked.then(answer => answer.json()).then(jobs => setTimeout(() => {
    document.querySelector("#app").innerHTML = "<h1>Offene Stellen</h1>" +
        jobs.map(job => `<p><a href="/jobs/${job.id}">${job.title}</a></p>`).join("");
}, 200)).catch(() => { document.body.innerHTML = "<h1>Jobs</h1>Zurzeit keine offenen Stellen."; });
"""


def script(text):
    return Reply(text, headers={"Content-Type": "text/javascript"})


@pytest.fixture
def site(jobcache, internet, settings, chromium_path):
    configure(settings, JOBCACHE_BROWSER=chromium_path, JOBCACHE_BROWSER_SANDBOX=False)
    settings.PROVIDERS = "scraping.fetch.providers.real"
    settings.FETCH_OPTIONS = {"allow_hosts": ["127.0.0.1"]}
    with serving(handler_for(internet.reply)) as origin:
        internet.pages |= {
            f"{origin}/jobs": SHELL,
            f"{origin}/app.js": script(DRAW),
            f"{origin}/api/jobs": [{"id": 101, "title": COOK}],
            f"{origin}/jobs/101": ad(),
        }
        yield origin


def test_it_reads_a_listing_and_an_ad_that_scripts_draw(jobcache, internet, site):
    internet.pages[f"{site}/jobs/101"] = SHELL.replace("app.js", "ad.js")
    internet.pages[f"{site}/ad.js"] = script(f"document.body.innerHTML = `{ad()}`")
    assert jobcache.read(f"{site}/jobs").code == 0
    assert (jobcache.titles(), jobcache.source()["last_read"]) == ([COOK], "complete")
    assert set(ScrapeEvent.objects.values_list("route", flat=True)) == {"browser"}
    assert ObjectRef.objects.get().route == "browser"
    assert [r.content for r in internet.requests if r.method == "POST"] == [b"q=all"]
    assert all("JobCache" in request.headers["User-Agent"] for request in internet.requests)


def test_it_lets_no_script_reach_an_address_that_the_guard_refuses(jobcache, internet, site):
    inside = Internet()
    with serving(handler_for(inside.reply)) as origin:
        named = origin.replace("127.0.0.1", "localhost")  # only the number is allowed
        internet.pages[f"{site}/moved"] = Reply(status=302, headers={"Location": named})
        internet.pages[f"{site}/app.js"] = script(
            f"""{DRAW}
            fetch("{named}/a"); fetch("/moved"); navigator.sendBeacon("{named}/b");
            new Image().src = "{named}/c"; new EventSource("{named}/d");
            document.body.appendChild(document.createElement("iframe")).src = "{named}/e";
            new Worker(URL.createObjectURL(new Blob([`fetch("{named}/f")`])));
            new WebSocket("{named.replace("http", "ws")}");
            new WebSocket("{origin.replace("http", "ws")}");"""
        )
        jobcache.read(f"{site}/jobs")
    assert jobcache.titles() == [COOK]
    assert f"{site}/moved" in internet.urls
    assert inside.requests == []


@pytest.mark.parametrize(
    ("path", "reply", "named"),
    [
        ("/robots.txt", "User-agent: *\nDisallow: /api", "robots.txt"),
        ("/api/jobs", Reply(status=503), "HTTP 503"),
        ("/api/jobs", Reply(status=403), "HTTP 403"),
    ],
)
def test_it_does_not_take_a_list_that_failed_for_an_empty_one(
    jobcache, internet, site, monkeypatch, path, reply, named
):
    monkeypatch.setattr("scraping.fetch.web.TRIES", 1)
    internet.pages[site + path] = reply
    assert named in jobcache.read(f"{site}/jobs").err
    assert jobcache.source()["last_read"] == "failed"
    assert (f"{site}/api/jobs" in internet.urls) == (path != "/robots.txt")


def test_it_gives_up_on_a_script_that_never_ends(jobcache, internet, site, monkeypatch):
    monkeypatch.setattr("scraping.fetch.services.browser.RENDER_SECONDS", 3)
    internet.pages[f"{site}/app.js"] = script("setTimeout(() => { for (;;); }, 300)")
    assert "The browser failed: it took too long" in jobcache.read(f"{site}/jobs").err
