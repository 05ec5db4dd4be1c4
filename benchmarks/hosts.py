"""Many slow hosts at once: how near does one process come to the rate that spacing allows?"""

import json
import time
from dataclasses import replace

import httpx

from benchmarks.boards import jobs_of, proxied
from benchmarks.stores import Store
from benchmarks.usage import Usage
from tests.support.internet import Reply

HOSTS, JOBS_EACH = 200, 30
LATENCY, SPACING = 0.2, 1.5  # seconds. Spacing counts from the end of an answer.


def share_of_allowed_rate(empty: Store) -> tuple[float, Usage]:
    """From the first request of any host to the last, so that a slow start counts too."""
    arrivals: list[float] = []

    def reply(request: httpx.Request) -> Reply:
        arrivals.append(time.monotonic())
        time.sleep(LATENCY)
        return _page(request.url)

    jobs_of(0)  # now, and not in each of the server's threads
    with proxied(reply) as proxy:
        store = replace(empty, settings=proxy | {"JOBCACHE_HOST_SPACING": str(SPACING)})
        store.add([f"https://firm{number}.example/jobs" for number in range(HOSTS)])
        usage = store.jobcache("run", says=f"{HOSTS * JOBS_EACH} new")
    least = (len(arrivals) / HOSTS - 1) * (LATENCY + SPACING)
    return least / (max(arrivals) - min(arrivals)), usage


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
