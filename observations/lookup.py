"""From any known URL or id to the ads that it stands for today."""

from django.db.models import Q, QuerySet

from observations.models import Ad, Alias, Job, Role
from scraping import adapters
from scraping.anonymous import anonymous_url
from scraping.identity import job_id_from_url, role_id_from_url
from scraping.urls import tidy_url


def find_job(url: str) -> Job | None:
    """Raises BadURL."""
    job_id = job_id_from_url(url)
    if alias := Alias.objects.select_related("job").filter(id=job_id).first():
        return alias.job
    job = Job.objects.filter(id=job_id).first()
    if job and job.state != Job.State.WAITING:
        return job
    for family, external_id in adapters.embedded_ids(tidy_url(url)).items():
        if found := Job.objects.filter(
            family=family, external_id=external_id, merged_into=None
        ).first():
            return found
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
    successors = list(Job.objects.filter(role=role_id).values_list("merged_into__role", flat=True))
    if not successors:
        return None
    role_id = role_id if None in successors else min(successors)
    return Role.objects.values_list("linked_to", flat=True).get(id=role_id) or role_id


def ads_of_role(role_id: str) -> QuerySet[Ad]:
    """Of a current role, and of those that are linked to it."""
    roles = Role.objects.filter(Q(id=role_id) | Q(linked_to=role_id))
    jobs = list(Job.objects.filter(role__in=roles).values_list("id", flat=True))
    # A merged job's ads stand in until its successor has been read.
    jobs += Job.objects.filter(merged_into__in=jobs).values_list("id", flat=True)
    return Ad.objects.filter(job__in=jobs, superseded_by=None).order_by("-status", "language", "id")
