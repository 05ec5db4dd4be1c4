"""Whether the stored ads were read by this version's adapters and rules."""

from django.db.models import Exists, OuterRef, Q

from config.doctor.findings import Findings, ok, warning
from observations.models import Job, ObjectRef
from scraping import adapters
from scraping.execute.reader import parser_version


def check_rules() -> Findings:
    """An unchanged job is never parsed again by itself, so only a replay brings it a fix."""
    is_current = Q()
    for family, adapter in adapters.registry().items():
        is_current |= Q(family=family, parser__gte=parser_version(adapter))
    same_reader = Q(job=OuterRef("job"), family=OuterRef("family"), stage=OuterRef("stage"))
    outdated = ObjectRef.objects.exclude(is_current | Q(bundle="")).filter(
        ~Exists(ObjectRef.objects.filter(same_reader, is_current)),
        job__state=Job.State.OPEN,
        job__merged_into=None,
    )
    if jobs := outdated.values("job").distinct().count():
        yield warning(
            f"Open jobs that an older version has read: {jobs:,}.",
            "`jobcache replay` shows what today's rules change, and `--apply` makes the changes."
            " A job whose evidence is lost is read anew when it changes.",
        )
    else:
        yield ok("No open job waits for a replay.")
