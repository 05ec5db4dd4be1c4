"""After a task for single jobs: store them, and show on their source what came of it."""

from django.db.models import F

from observations.ledger import Origin
from observations.models import Job, Read
from observations.outcomes import VERDICTS, store_outcomes
from observations.takeover import take_over_page_ads
from runs.models import Task
from runs.reads import job_problem
from runs.receipt import Receipt
from scraping.contract.messages import Outcome, Result
from sources.prepared import Update, prepared_update


def store_details(
    task: Task, result: Result, origin: Origin, receipt: Receipt, offline: bool
) -> None:
    job_ids = [job_id for job_id in task.input["jobs"] if job_id not in result.routing.handovers]
    outcomes = result.outcomes
    if result.problem and not outcomes:  # the executor crashed, on any one of them
        outcomes = [Outcome(job_id=job_id, problem=result.problem) for job_id in job_ids]
    tally = store_outcomes(job_ids, outcomes, origin, host_is_down=bool(result.problem))
    receipt.tally += tally
    failed = next((o for o in outcomes if o.problem and o.problem.category not in VERDICTS), None)
    if failed and failed.problem:
        receipt.problem = job_problem(Job.objects.get(id=failed.job_id).url, failed.problem)
    if not (source := origin.source):
        return
    if tally["new"]:
        take_over_page_ads(source, origin)
    if receipt.problem and not source.error and not offline:
        source.error_category, source.error = receipt.problem.category, receipt.problem.message
        source.save(update_fields=["error_category", "error"])
    if any(counts := (tally["new"], tally["changed"], tally["closed"])):
        _credit_newest_read(source.pk, *counts)


@prepared_update
def _credit_newest_read(source_id: int, new: int, changed: int, closed: int) -> Update:
    """The read that found these jobs gets the credit for them."""
    newest = Read.objects.filter(source=source_id).order_by("-started_at").values("pk")[:1]
    counts = {"new": new, "changed": changed, "closed": closed}
    return Read.objects.filter(pk=newest), {name: F(name) + n for name, n in counts.items()}
