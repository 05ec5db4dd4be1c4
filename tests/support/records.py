"""Rows for the tables that a crowd's ads and reads leave empty."""

from datetime import timedelta
from uuid import uuid4

from django_q.models import Failure, OrmQ, Schedule
from django_q.signing import SignedPackage

from config.models import ApiToken
from observations.models import (
    AdAnnotation,
    AdVector,
    Annotation,
    Chunk,
    Feed,
    Reduction,
    RoleKey,
    SearchEntry,
    StaleBundle,
    Tombstone,
    Upkeep,
    VectorState,
)
from runs.models import Alert, Control, Device, Incident, Node, Outage, Verification
from scraping.models import ExecutorPause, PageCache, ScrapeRoute

SHIFT = "runs.shifts.shift"
VECTOR = bytes(16)


def add_derived(ads):
    state, _ = VectorState.objects.get_or_create(model="text-embedding-3-small", dimensions=4)
    answer = {"seniority": {"value": "senior", "quote": "mehrjährige Erfahrung"}}
    Annotation.objects.bulk_create(
        Annotation(input_hash=ad.job_id, model="gpt-4.1-mini", answer=answer, tokens=1480)
        for ad in ads
    )
    AdAnnotation.objects.bulk_create(
        AdAnnotation(ad=ad, version=1, annotation_id=ad.job_id) for ad in ads
    )
    RoleKey.objects.bulk_create(RoleKey(ad=ad, key=int(ad.job_id[:15], 16)) for ad in ads)
    Chunk.objects.bulk_create(Chunk(key=ad.job_id, vector=VECTOR) for ad in ads)
    AdVector.objects.bulk_create(
        AdVector(state=state, entry_id=pk, feed_seq=1, chunks=[ad_id[3:]], vector=VECTOR)
        for pk, ad_id in SearchEntry.objects.filter(ad__in=ads).values_list("pk", "ad")
    )


def add_troubles(sources, now):
    later = now + timedelta(days=1)
    Incident.objects.bulk_create(Incident(source=s, kind="failing") for s in sources)
    Alert.objects.bulk_create(
        Alert(source=s, text=f"{s} is failing: No answer.", tries=1, sent_at=now) for s in sources
    )
    PageCache.objects.bulk_create(
        PageCache(scope=f"source {s.pk}.1", key=s.url, entry={"etag": "a1"}, expires_at=later)
        for s in sources
    )
    ScrapeRoute.objects.bulk_create(
        ScrapeRoute(domain=f"firm{s.pk}.example", local_blocks=2, prefer_cloud_until=later)
        for s in sources
    )


def add_installation(now):
    """What does not grow with the sources."""
    if Outage.objects.exists():
        return
    Outage.objects.create(started_at=now - timedelta(hours=3), ended_at=now - timedelta(hours=1))
    Control.objects.create(scope="host", name="firm3.example", daily_requests=500)
    ApiToken.objects.issue("CareerVector", ["read", "import"])
    ExecutorPause.objects.create(
        route="jina", until=now, category="needs_setup", reason="Jina Reader has no credit left."
    )
    Node.objects.create(
        name="web-1", pid=7, role="web", port=8000, workers=0, heartbeat_at=now - timedelta(hours=1)
    )
    Tombstone.objects.create(id=uuid4().hex, is_job=True)
    StaleBundle.objects.create(name=f"2027/01/02/{uuid4().hex}.zst", failures=2)
    for model in (Feed, Reduction, Upkeep):
        model.objects.get_or_create(pk=1)
    Schedule.objects.create(name="crowd", func=SHIFT, schedule_type="I", minutes=1)
    task = {"id": uuid4().hex, "name": "shift", "func": SHIFT, "started": now}
    Failure.objects.create(**task, stopped=now, success=False, result="database is locked")
    OrmQ.objects.create(key="jobcache", payload=SignedPackage.dumps(task), lock=now)


def add_devices(sources, now):
    offer = {"browser": True, "tasks": 8, "daily_megabytes": 500}
    states = {"garage": ("trusted", 20), "attic": ("probation", 4), "cellar": ("suspended", -2)}
    for name, (state, trust) in states.items():
        known = {"state": state, "trust": trust, "cost": 1, "enrolled_at": now, "offered": offer}
        device, _ = Device.objects.get_or_create(kind="remote", name=name, defaults=known)
        verdict = "refuted" if trust < 0 else "confirmed"
        Verification.objects.bulk_create(
            Verification(
                device=device, source=s, reason="spot check", verdict=verdict, settled_at=now
            )
            for s in sources[::3]
        )
