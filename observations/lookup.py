"""From any known URL or id to the ads that it stands for today. Many cost as few queries as one."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from observations.models import Ad, Alias, Job, Role
from scraping import adapters
from scraping.anonymous import anonymous_url
from scraping.identity import job_id_from_url, role_id_from_url
from scraping.urls import tidy_url
from sources.prepared import prepared


class Address(NamedTuple):
    url: str
    job_id: str

    @classmethod
    def of(cls, url: str) -> "Address":
        return cls(url, job_id_from_url(url))


def addresses_of(url: str) -> list[Address]:
    """As it was given, and then without anything personal. Raises BadURL."""
    tidy = tidy_url(url)
    return list(map(Address.of, dict.fromkeys((tidy, anonymous_url(tidy)))))


def find_job(url: str) -> Job | None:
    """Raises BadURL."""
    address = Address.of(tidy_url(url))
    return _jobs_at([address])[address]


def find_role(url: str) -> str | None:
    """Raises BadURL."""
    return find_roles({url: addresses_of(url)}).get(url)


def find_roles(asked: dict[str, list[Address]]) -> dict[str, str]:
    """By URL, for those that are known. One in a language that was never read leads there too."""
    jobs = _jobs_at({address for addresses in asked.values() for address in addresses})
    stated = {at: job.role_id if job else role_id_from_url(at.url) for at, job in jobs.items()}
    current = current_roles(set(stated.values()))
    return {
        url: current[stated[address]]
        for url, addresses in asked.items()
        for address in reversed(addresses)  # so that the first one stays
        if stated[address] in current
    }


def current_role(role_id: str) -> str | None:
    return current_roles([role_id]).get(role_id)


def current_roles(role_ids: Collection[str]) -> dict[str, str]:
    """An id that was given out resolves for ever, even if it has since been merged or linked."""
    successors = defaultdict(list)
    for role_id, successor in _successors(role_ids):
        successors[role_id].append(successor)
    heirs = {role: role if None in later else min(later) for role, later in successors.items()}
    linked = dict(_groups(set(heirs.values())))
    return {role_id: linked[heir] or heir for role_id, heir in heirs.items()}


def ads_of_role(role_id: str) -> QuerySet[Ad]:
    """The ads of a current role, and of the roles that are linked to it."""
    return _in_order(Ad.objects.filter(job__in=_jobs_of_roles([role_id])))


def ad_ids_of_roles(role_ids: Collection[str]) -> dict[str, list[str]]:
    """For each of them, the ids of `ads_of_role`."""
    jobs = _jobs_of_roles(role_ids)
    found: dict[str, list[str]] = {role_id: [] for role_id in role_ids}
    for ad_id, job_id in _ad_ids(jobs):
        for role_id in jobs[job_id] & found.keys():
            found[role_id].append(ad_id)
    return found


def _jobs_at(addresses: Collection[Address]) -> dict[Address, Job | None]:
    job_ids = {address.job_id for address in addresses}
    aliased = dict(aliases_among(job_ids))
    jobs = {job.id: job for job in jobs_by_id({aliased.get(one, one) for one in job_ids})}
    found = {at: jobs.get(aliased.get(at.job_id, at.job_id)) for at in addresses}
    unread = [
        at
        for at, job in found.items()
        if at.job_id not in aliased and (job is None or job.state == Job.State.WAITING)
    ]
    return found | _jobs_named_in(unread)


def _jobs_named_in(addresses: list[Address]) -> dict[Address, Job]:
    """An employer's own page may carry a vendor's id for the job. The first match stands."""
    named = [(at, pair) for at in addresses for pair in adapters.embedded_ids(at.url).items()]
    numbered = _jobs_by_vendors_id({external_id for _, (_, external_id) in named})
    jobs = {(job.family, job.external_id): job for job in reversed(numbered)}
    return {at: jobs[pair] for at, pair in reversed(named) if pair in jobs}


def _jobs_of_roles(role_ids: Collection[str]) -> dict[str, set[str]]:
    """By job id, the roles under which its ads are shown."""
    linked = dict(_groups(role_ids))
    jobs = {job_id: {role, linked[role] or role} for job_id, role in _jobs_by_role(linked)}
    # A merged job's ads stand in until its successor has been read.
    return jobs | {
        job_id: jobs[successor] | jobs.get(job_id, set())
        for job_id, successor in jobs_merged_into(jobs)
    }


def _in_order(ads: QuerySet[Ad]) -> QuerySet[Ad]:
    return ads.filter(superseded_by=None).order_by("-status", "language", "id")


@prepared
def _ad_ids(job_ids: Collection[str]) -> QuerySet[Ad, tuple[str, str]]:
    return _in_order(Ad.objects.filter(job__in=job_ids)).values_list("id", "job")


@prepared
def aliases_among(ids: Collection[str]) -> QuerySet[Alias, tuple[str, str]]:
    return Alias.objects.filter(id__in=ids).values_list("id", "job")


@prepared
def jobs_by_id(job_ids: Collection[str]) -> QuerySet[Job]:
    return Job.objects.filter(id__in=job_ids).order_by("id")


@prepared
def _jobs_by_vendors_id(external_ids: Collection[str]) -> QuerySet[Job]:
    return Job.objects.filter(external_id__in=external_ids, merged_into=None).order_by("id")


@prepared
def _jobs_by_role(role_ids: Collection[str]) -> QuerySet[Job, tuple[str, str]]:
    return Job.objects.filter(role__in=role_ids).values_list("id", "role")


@prepared
def jobs_merged_into(job_ids: Collection[str]) -> QuerySet[Job, Any]:
    return Job.objects.filter(merged_into__in=job_ids).values_list("id", "merged_into")


@prepared
def _successors(role_ids: Collection[str]) -> QuerySet[Job, Any]:
    return Job.objects.filter(role__in=role_ids).values_list("role", "merged_into__role")


@prepared
def _groups(role_ids: Collection[str]) -> QuerySet[Role, Any]:
    roles = Role.objects.filter(Q(id__in=role_ids) | Q(linked_to__in=role_ids))
    return roles.values_list("id", "linked_to")
