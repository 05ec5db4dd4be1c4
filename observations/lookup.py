"""From any known URL or id to the ads that it stands for today."""

from django.db.models import QuerySet

from observations.models import Ad, Alias, Job
from scraping import adapters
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
    """A URL in a language that was never read still leads to its role."""
    job = find_job(url)
    return current_role(job.role_id if job else role_id_from_url(url))


def current_role(role_id: str) -> str | None:
    """An id that was given out resolves for ever, even if its job has since been merged."""
    successors = list(Job.objects.filter(role=role_id).values_list("merged_into__role", flat=True))
    if not successors:
        return None
    return role_id if None in successors else min(successors)


def ads_of_role(role_id: str) -> QuerySet[Ad]:
    jobs = list(Job.objects.filter(role=role_id).values_list("id", flat=True))
    # A merged job's ads stand in until its successor has been read.
    jobs += Job.objects.filter(merged_into__in=jobs).values_list("id", flat=True)
    return Ad.objects.filter(job__in=jobs, superseded_by=None).order_by("-status", "language", "id")
