"""Many slow hosts at once: how near does JobCache come to the rate that spacing allows?"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from subprocess import DEVNULL, Popen
from threading import Event

import httpx

from benchmarks.boards import jobs_of, proxied
from benchmarks.stores import Store
from benchmarks.usage import JOBCACHE, environment
from tests.support.internet import Reply
from tests.support.servers import free_port

HOSTS, JOBS_EACH = 200, 30
REQUESTS_EACH = JOBS_EACH + 2  # with robots.txt and the listing
LATENCY, SPACING = 0.2, 1.5  # seconds. Spacing counts from the end of an answer.
LONGEST = 300  # seconds


def share_of_allowed_rate(empty: Store, command: str) -> float:
    """From the first request of any host to the last, so that a slow start counts too."""
    arrivals: list[float] = []
    is_done = Event()

    def reply(request: httpx.Request) -> Reply:
        arrivals.append(time.monotonic())
        if len(arrivals) == HOSTS * REQUESTS_EACH:
            is_done.set()
        time.sleep(LATENCY)
        return _page(request.url)

    jobs_of(0)  # now, and not in each of the server's threads
    with proxied(reply) as proxy:
        store = replace(empty, settings=proxy | {"JOBCACHE_HOST_SPACING": str(SPACING)})
        store.add([f"https://firm{number}.example/jobs" for number in range(HOSTS)])
        if command == "up":
            with _up(store):
                is_done.wait(LONGEST)
                store.call("benchmarks.hosts.wait_for_the_last_ads")
        else:
            store.jobcache(command, says=f"{HOSTS * JOBS_EACH} new")
    assert len(arrivals) == HOSTS * REQUESTS_EACH, len(arrivals)
    return (REQUESTS_EACH - 1) * (LATENCY + SPACING) / (max(arrivals) - min(arrivals))


def wait_for_the_last_ads() -> None:
    from observations.models import Ad

    deadline = time.monotonic() + LONGEST
    while Ad.objects.count() < HOSTS * JOBS_EACH:
        assert time.monotonic() < deadline, "Not all ads were stored."
        time.sleep(0.5)


@contextmanager
def _up(store: Store) -> Iterator[None]:
    """With its default of two workers."""
    command, env = [JOBCACHE, "up", "--port", str(free_port())], environment(store.env)
    with Popen(command, env=env, cwd=store.home, stdout=DEVNULL, stderr=DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def _page(url: httpx.URL) -> Reply:
    """A careers page with links, and for each job a page with JSON-LD."""
    jobs = {f"/jobs/{job.id}": job for job in jobs_of(0)[:JOBS_EACH]}
    if url.path == "/jobs":
        links = "".join(f'<li><a href="{at}">{job.title} 80%</a></li>' for at, job in jobs.items())
        return Reply(f"<title>Offene Stellen</title><h1>Offene Stellen</h1><ul>{links}</ul>")
    if not (job := jobs.get(url.path)):
        return Reply(b"Not found", 404)
    posting = {
        "@type": "JobPosting",
        "title": job.title,
        "description": job.text,
        "hiringOrganization": {"name": url.host},
        "jobLocation": {"address": {"addressLocality": job.city, "addressCountry": "CH"}},
    }
    script = f'<script type="application/ld+json">{json.dumps(posting)}</script>'
    return Reply(f"<title>{job.title}</title>{script}<main><h1>{job.title}</h1>{job.text}</main>")
