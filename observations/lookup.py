"""From any known URL or id to the ads that it stands for today."""

from typing import Any

from django.db.models import Q, QuerySet

from observations.models import Ad, Job, Role
from scraping import adapters
from scraping.anonymous import anonymous_url
from scraping.identity import job_id_from_url, role_id_from_url
from scraping.urls import tidy_url
from sources.prepared import prepared


def find_job(url: str) -> Job | None:
    """Raises BadURL."""
    job_id = job_id_from_url(url)
    if aliased := _jobs_by_alias(job_id):
        return aliased[0]
    job = next(iter(_jobs_by_id(job_id)), None)
    if job and job.state != Job.State.WAITING:
        return job
    for family, external_id in adapters.embedded_ids(tidy_url(url)).items():
        if found := _jobs_by_vendors_id(family, external_id):
            return found[0]
    return job


def find_role(url: str) -> str | None:
    """A URL in a language that was never read still leads to its role. So does a personal one."""
    for form in dict.fromkeys((tidy_url(url), anonymous_url(tidy_url(url)))):
        job = find_job(form)
        if role_id := current_role(job.role_id if job else role_id_from_url(form)):
            return role_id
    return None


def current_role(role_id: str) -> str | None:
    """An id that was given out resolves for ever, even if it has since been merged or linked."""
    if not (successors := _successors(role_id)):
        return None
    role_id = role_id if None in successors else min(successors)
    return _linked_to(role_id)[0] or role_id


def ads_of_role(role_id: str) -> QuerySet[Ad]:
    """The ads of a current role, and of the roles that are linked to it."""
    roles = Role.objects.filter(Q(id=role_id) | Q(linked_to=role_id))
    jobs = Job.objects.filter(role__in=roles).values("id")
    # A merged job's ads stand in until its successor has been read.
    merged = Job.objects.filter(merged_into__in=jobs).values("id")
    ads = Ad.objects.filter(job__in=jobs.union(merged), superseded_by=None)
    return ads.order_by("-status", "language", "id")


@prepared
def ad_ids_of_role(role_id: str) -> QuerySet[Ad, str]:
    return ads_of_role(role_id).values_list("id", flat=True)


@prepared
def _jobs_by_id(job_id: str) -> QuerySet[Job]:
    return Job.objects.filter(id=job_id)


@prepared
def _jobs_by_alias(alias_id: str) -> QuerySet[Job]:
    return Job.objects.filter(aliases__id=alias_id)


@prepared
def _jobs_by_vendors_id(family: str, external_id: str) -> QuerySet[Job]:
    jobs = Job.objects.filter(family=family, external_id=external_id, merged_into=None)
    return jobs.order_by("id")[:1]


@prepared
def _successors(role_id: str) -> QuerySet[Job, Any]:
    return Job.objects.filter(role=role_id).values_list("merged_into__role", flat=True)


@prepared
def _linked_to(role_id: str) -> QuerySet[Role, Any]:
    return Role.objects.filter(id=role_id).values_list("linked_to", flat=True)
