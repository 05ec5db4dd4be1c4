"""What a result does to the store, by the kind of its task."""

from observations.ledger import Origin
from runs.annotating import keep_annotations
from runs.boards import after_scout
from runs.details import store_details
from runs.import_results import store_import
from runs.listings import advance_listing
from runs.models import Lease
from runs.previews import keep_preview
from runs.receipt import Receipt
from runs.replay import store_replay
from scraping.contract.messages import Kind, Result


def store(lease: Lease, result: Result, origin: Origin, receipt: Receipt, offline: bool) -> Result:
    """Returns as much of the result as the shared tables may learn."""
    task, device = lease.task, lease.session.device
    match task.kind:
        case Kind.DISCOVER:
            advance_listing(lease, result, origin, receipt, offline)
            return result
        case Kind.FETCH_DETAIL if "import" not in task.input:
            store_details(task, result, origin, receipt, offline)
            return result
        case Kind.FETCH_DETAIL:
            from runs import contributions

            import_id = task.input["import"]
            receipt.tally, result = store_import(task, result, origin)
            contributions.settle(import_id)
        case Kind.VERIFY:
            from runs.trust import verifying

            if device.is_server:
                receipt.tally += verifying.store_witnessed(result, origin)
            verifying.hear(lease, result, origin)
        case Kind.CONTRIBUTE:
            from runs import contributions

            contributions.park(lease, result)
        case Kind.PARSE:
            receipt.tally = store_replay(task, result, origin)
        case Kind.ANNOTATE:
            receipt.tally += keep_annotations(task, result, origin)
        case Kind.EMBED:
            from runs.embedding import keep_vectors

            keep_vectors(task, result, device)
        case Kind.PREVIEW:
            keep_preview(task, result)
            return result
        case Kind.SCOUT:
            after_scout(task, result)
            return result
    receipt.problem = result.problem
    return result
