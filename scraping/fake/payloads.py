"""One invented job, as each vendor's API would send it."""

import html
import uuid
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass
class FakeJob:
    id: int
    title: str
    text: str  # HTML
    city: str = "Zürich"
    company: str = "Gletscherwerk AG"
    posted: str = "2026-09-14T08:00:00Z"
    hybrid: bool = False
    translations: dict[str, Json] = field(default_factory=dict)

    @property
    def uuid(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, str(self.id)))


def greenhouse(key: str, job: FakeJob) -> Json:
    return {
        "id": job.id,
        "title": job.title,
        "company_name": job.company,
        "absolute_url": f"https://job-boards.greenhouse.io/{key}/jobs/{job.id}",
        "location": {"name": job.city},
        "first_published": job.posted,
        "content": html.escape(job.text),
    }


def lever(key: str, job: FakeJob) -> Json:
    return {
        "id": job.uuid,
        "text": job.title,
        "hostedUrl": f"https://jobs.lever.co/{key}/{job.uuid}",
        "applyUrl": f"https://jobs.lever.co/{key}/{job.uuid}/apply",
        "categories": {"location": job.city},
        "country": "CH",
        "workplaceType": "hybrid" if job.hybrid else "unspecified",
        "description": job.text,
    }


def ashby(key: str, job: FakeJob) -> Json:
    return {
        "id": job.uuid,
        "title": job.title,
        "jobUrl": f"https://jobs.ashbyhq.com/{key}/{job.uuid}",
        "location": job.city,
        "address": {
            "postalAddress": {"addressLocality": job.city, "addressCountry": "Switzerland"}
        },
        "isListed": True,
        "workplaceType": "Hybrid" if job.hybrid else None,
        "publishedAt": job.posted,
        "descriptionHtml": job.text,
    }


def smartrecruiters_row(key: str, job: FakeJob) -> Json:
    return {
        "id": str(job.id),
        "name": job.title,
        "company": {"identifier": key, "name": job.company},
        "location": {"city": job.city, "country": "ch", "remote": False, "hybrid": job.hybrid},
        "releasedDate": job.posted,
    }


def smartrecruiters(key: str, job: FakeJob) -> Json:
    sections = {"jobDescription": {"title": "", "text": job.text}}
    return smartrecruiters_row(key, job) | {"active": True, "jobAd": {"sections": sections}}


def recruitee(key: str, job: FakeJob) -> Json:
    return {
        "id": job.id,
        "slug": f"job-{job.id}",
        "title": job.title,
        "company_name": job.company,
        "careers_url": f"https://{key}.recruitee.com/o/job-{job.id}",
        "location": job.city,
        "city": job.city,
        "country_code": "CH",
        "hybrid": job.hybrid,
        "published_at": job.posted.replace("T", " ").replace("Z", " UTC"),
        "description": job.text,
        "translations": job.translations,
    }
