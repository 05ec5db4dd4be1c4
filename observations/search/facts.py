"""What filters, facets and ranking know of an ad: one short row."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery

from observations.models import Ad, Job, Role
from observations.search.analyser import Field, marked
from observations.search.pay import annual_pay
from sources.prepared import prepared

SEPARATOR = "\t"  # between the values of one fact
STALE = timedelta(days=14)  # an ad that was posted this long before it was found is not news


class Facts(NamedTuple):
    """An unknown text is empty and an unknown number is None. Moments are in seconds."""

    role: str
    title: str
    company: str
    language: str
    canton: str
    country: str
    city: str
    spot: str
    occupation: str
    work_mode: str
    employment_type: str
    seniority: str
    skills: str
    industry: str
    source: str
    currency: str
    salary_min: float | None
    salary_max: float | None
    workload_min: float | None
    workload_max: float | None
    posted: float
    first_seen: float
    closed: float | None
    is_backlog: int
    is_superseded: int
    title_terms: str
    name_terms: str


TEXTS = tuple(name for name, kind in Facts.__annotations__.items() if kind is str)


class Standing(NamedTuple):
    """What an ad has from its job."""

    role: str  # of linked roles, the one that stands for all
    is_backlog: bool  # to the source that found it first
    sources: list[str]


def standings_of(job_ids: Collection[str]) -> dict[str, Standing]:
    standings: dict[str, Standing] = {}
    for job_id, role, linked_to, is_backlog, source in _listings_of(job_ids):
        standing = standings.setdefault(job_id, Standing(linked_to or role, bool(is_backlog), []))
        if source:
            standing.sources.append(str(source))
    return standings


@prepared
def _listings_of(job_ids: Collection[str]) -> QuerySet[Job, tuple[Any, ...]]:
    rows = Job.objects.filter(id__in=job_ids).order_by("presences__first_seen")
    # For a join, PostgreSQL would hash all roles until they are tens of thousands.
    linked_to = Subquery(Role.objects.filter(id=OuterRef("role")).values("linked_to"))
    return rows.values_list("id", "role", linked_to, "presences__is_backlog", "presences__source")


def facts_of(ad: Ad, standing: Standing, title_terms: str, name_terms: str) -> Facts:
    cells = {name: entry["cell"] for name, entry in ad.fields.items()}
    places = cells.get("locations", ())
    workload, pay = cells.get("workload"), annual_pay(ad.fields)
    posted = ad.first_seen
    if "posted_at" in cells:
        posted = min(posted, datetime.fromisoformat(cells["posted_at"]))
    return Facts(
        role=standing.role,
        title=cells.get("title_normalized") or cells.get("title", ""),
        company=cells.get("company_normalized") or cells.get("company", ""),
        language=ad.language,
        canton=_joined(place.get("canton") for place in places),
        country=_joined(place.get("country") for place in places),
        city=_joined(place.get("city") for place in places),
        spot=_joined(f"{p['lat']:.3f},{p['lon']:.3f}" for p in places if "lat" in p and "lon" in p),
        occupation=cells.get("occupation", {}).get("isco", ""),
        work_mode=cells.get("work_mode", ""),
        employment_type=cells.get("employment_type", ""),
        seniority=cells.get("seniority", ""),
        skills=_joined(cells.get("skills", ())),
        industry=cells.get("industry", ""),
        source=_joined(standing.sources),
        currency=pay["currency"] if pay else "",
        salary_min=pay and (pay["min"] or pay["max"]),
        salary_max=pay and (pay["max"] or pay["min"]),
        workload_min=workload.get("min", 0) if workload else None,
        workload_max=workload.get("max", 100) if workload else None,
        posted=posted.timestamp(),
        first_seen=ad.first_seen.timestamp(),
        closed=ad.closed_at.timestamp() if ad.closed_at else None,
        is_backlog=int(standing.is_backlog or ad.first_seen - posted > STALE),
        is_superseded=int(bool(ad.superseded_by_id)),
        title_terms=SEPARATOR.join(marked(title_terms, Field.TITLE)),
        name_terms=SEPARATOR.join(marked(name_terms, Field.NAMES)),
    )


def _joined(values: Iterable[str | None]) -> str:
    return SEPARATOR.join(sorted(set(filter(None, values))))
