"""A store full of sources, ads and history, made with bulk inserts and no reading."""

from datetime import timedelta
from itertools import pairwise
from urllib.parse import quote_plus
from uuid import uuid4

from django.contrib import admin
from django.contrib.admin.utils import quote
from django.urls import reverse
from django.utils import timezone

from config.admin.base import OneRowAdmin
from config.admin.filters import Parts
from observations.batching import batches
from observations.models import (
    Ad,
    Alias,
    BadResult,
    Job,
    ObjectRef,
    Observation,
    Presence,
    Read,
    Role,
    RoleLink,
)
from observations.search.index import index_ads
from runs.models import Device, Lease, RateKey, Replay, Run, ScrapeEvent, Session, Task
from runs.statistics.rollup import roll_up
from scraping.contract.hashing import digest
from sources.admin.filters import OfSource
from sources.models import JobSource, Suggestion, Tag
from sources.services import board_of, draft_source, save_sources
from tests.support.records import add_derived, add_devices, add_installation, add_troubles

FORMS = ("jobs.lever.co/{}", "jobs.ashbyhq.com/{}", "{}.recruitee.com", "{}.example/jobs")
CELLS = {
    "title": "Polymechanikerin EFZ 80–100%",
    "company": "Gletscherwerk AG",
    "description": "Wir suchen eine zuverlässige Person für unsere Werkstatt.\n" * 40,
    "locations": [{"name": "Thun", "city": "Thun", "canton": "BE", "country": "CH"}],
    "workload": {"min": 80, "max": 100},
}


def add_crowd(sources, ads_each, reads_each=4):
    """One source in ten fails, one in ten has a suggestion, and one ad in ten is closed."""
    now, first = timezone.now(), JobSource.objects.count()
    numbers = range(first, first + sources)
    drafts = [draft_source(board_of(FORMS[n % 4].format(f"firm{n}"))) for n in numbers]
    for n, source in zip(numbers, drafts, strict=True):
        source.name, source.open_ads, source.last_read = f"Firm {n}", ads_each, "complete"
        source.last_read_at = source.last_listed_at = now
        if n % 10 == 0:
            source.failures, source.error_category, source.error = 2, "timeout", "No answer."
    tags = [Tag(source=source, name=f"tag {n % 20}") for n, source in enumerate(drafts)]
    save_sources(drafts, by="crowd", tags=tags)
    Suggestion.objects.bulk_create(
        Suggestion(source=s, family_id="lever", key="x", url=f"https://jobs.lever.co/x{s.pk}")
        for s in drafts[3::10]
    )
    for some in batches(drafts, 100):
        _add_ads(some, ads_each, now)
        _add_reads(some, reads_each, now)
    add_troubles(drafts, now)
    add_devices(drafts, now)
    add_installation(now)
    Replay.objects.bulk_create(Replay(source=s, is_dry=True, last=0) for s in drafts[::4])
    roll_up()


def _add_ads(sources, count, now):
    rows = {model: [] for model in (Role, Job, Alias, Ad, Observation, Presence, ObjectRef)}
    seq = Observation.objects.count()
    for source in sources:
        for n in range(count):
            url, seq = f"{source.url}/{n}", seq + 1
            key, at = digest(url), now - timedelta(hours=(source.pk + 17 * n) % 700)
            entry = {"observed_at": at.isoformat(), "evidence": [{"method": "api", "object": key}]}
            role = Role(id=f"role_{key}")
            job = Job(id=key, role=role, identity_url=url, url=url, state="open", source=source)
            job.needs_detail = n % 20 == 1
            ad = Ad(id=f"ad_{key}", job=job, language="de", url=url, first_seen=at, changed_at=at)
            ad.fields = {name: entry | {"cell": cell} for name, cell in CELLS.items()}
            if n % 10 == 9:
                ad.status, ad.closed_at, ad.close_reason = "closed", at, "missing"
            for row in (
                role,
                job,
                ad,
                Alias(id=digest(key), job=job, url=f"{url}/apply"),
                Observation(ad=ad, number=1, kind="opened", at=at, source=source, feed_seq=seq),
                Presence(source=source, listed_id=key, job=job, revision=1, first_seen=at),
                ObjectRef(job=job, digest=key, parser=1, fetched_at=at),
            ):
                rows[type(row)].append(row)
    for model, made in rows.items():
        model.objects.bulk_create(made, batch_size=500)
    index_ads(rows[Ad])
    add_derived(rows[Ad])
    _add_doubts(rows[Ad][::7])


def _add_doubts(ads):
    """Reports of bad results, and pairs of roles that wait for a person."""
    BadResult.objects.bulk_create(
        BadResult(ad=ad, query={"q": "werkstatt"}, reason="irrelevant") for ad in ads
    )
    RoleLink.objects.bulk_create(
        RoleLink(first=a.job.role, second=b.job.role, first_ad=a, second_ad=b, state="suggested")
        for a, b in pairwise(ads)
    )


def _add_reads(sources, count, now):
    device, _ = Device.objects.get_or_create(name="crowd")
    rows = {model: [] for model in (RateKey, Session, Run, Read, Task, Lease, ScrapeEvent)}
    for source in sources:
        key = RateKey(key=f"firm{source.pk}.example")
        session = Session(device=device, pid=1, ended_at=now)
        made = [key, session, Run(session=session, trigger="shift")]
        for n in range(count):
            at = now - timedelta(hours=6 * n)
            task = Task(kind="discover", input_key=f"discover:{source.pk}", source=source)
            task.rate_key, task.priority, task.state = key, 1, "done" if n else "queued"
            event = ScrapeEvent(at=at, lease_id=uuid4(), kind="discover", source=source, ads=2)
            event.rate_key, event.route, event.requests, event.latency_ms = key.pk, "api", 1, 200
            event.error_category = source.error_category
            made += [
                task,
                event,
                Read(source=source, started_at=at, verdict="complete", new=n),
                Lease(task=task, session=session, granted_at=at, expires_at=at, ended_at=at),
            ]
        for row in made:
            rows[type(row)].append(row)
    for model, made in rows.items():
        model.objects.bulk_create(made, batch_size=500)


def console_pages():
    """The path of every page and list, by name, for the store as it is."""
    source = JobSource.objects.order_by("pk").first()
    ad = Ad.objects.filter(job__source=source).order_by("pk").first()
    pages = {
        "overview": "/overview/",
        "sources": "/sources/",
        "sources, searched": "/sources/?q=firm",
        "sources, by open ads": "/sources/?order=ads",
        "source": f"/sources/{source.pk}/",
        "import": "/sources/import/",
        "ads": "/ads/",
        "closed ads": "/ads/?status=closed",
        "ads of a source": f"/ads/?source={source.pk}",
        "ad by address": f"/ads/?find={ad.url}",
        "ad": f"/ads/{ad.pk}/",
        "evidence": f"/ads/{ad.pk}/evidence/{ad.job_id}/?field=title",
        "role": f"/roles/{ad.job.role_id}/",
        "role links": "/review/",
        "replays": "/replay/",
        "devices": "/devices/",
        "search": "/search/",
        "search for a word": "/search/?q=werkstatt",
        "report": f"/search/report/{ad.pk}/?q=werkstatt",
        "bad results": "/bad-results/",
        "admin": reverse("admin:index"),
    }
    if replay := Replay.objects.order_by("pk").first():
        pages["replay"] = f"/replay/{replay.pk}/"
    for model, model_admin in admin.site._registry.items():
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        row = model._default_manager.order_by("pk").first()
        if not (row and isinstance(model_admin, OneRowAdmin)):
            pages[f"{name} list"] = reverse(f"{name}_changelist")
        if row:
            pages[f"{name} row"] = reverse(f"{name}_change", args=[quote(row.pk)])
    for name in ("observations_ad", "observations_observation", "observations_role"):
        pages[f"admin:{name} search"] = f"{pages[f'admin:{name} list']}?q={ad.url}"
    pages["admin:observations_ad words"] = f"{pages['admin:observations_ad list']}?q=werkstatt"
    for name in ("observations_read", "runs_scrapeevent", "sources_operatoraction"):
        pages[f"admin:{name} of a source"] = f"{pages[f'admin:{name} list']}?source={source.pk}"
    return pages


def narrowed_lists(client):
    """Every admin list with a search and with the last choice of each filter. Few rows match."""
    source, paths = JobSource.objects.order_by("pk").first(), {}
    for name, path in console_pages().items():
        if not name.endswith(" list"):
            continue
        table = client.get(path).context_data["cl"]
        paths[f"{name}, q=xylophon"] = f"{path}?q=xylophon"
        for spec in table.filter_specs:
            if isinstance(spec, OfSource):
                queries = [f"?source={quote_plus(source.url)}"]
            else:
                choices = [choice["query_string"] for choice in spec.choices(table)]
                queries = (
                    choices[1:] if isinstance(spec, Parts) and len(choices) < 6 else choices[-1:]
                )
            for n, query in enumerate(queries):
                paths[f"{name}, {spec.title} {n + 1}"] = path + query
    return paths
