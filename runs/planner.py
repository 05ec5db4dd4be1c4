"""Turn what is due into tasks. Nothing else makes tasks."""

from collections import defaultdict
from collections.abc import Sequence

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from observations.batching import batches
from observations.models import Job
from observations.outcomes import VERDICTS
from observations.schedule import FIRST_BACK_OFF
from runs import annotating, controls
from runs.boards import due_scouts, scout_tasks
from runs.models import Import, Priority, RateKey, Replay, Task
from scraping import adapters
from scraping.contract.hashing import digest
from scraping.contract.messages import Board, Kind
from scraping.contract.routing import Route
from sources.models import Binding
from sources.transactions import retried

TASK_SECONDS = 10
MAX_JOBS_PER_TASK = 50
BATCH = 1000


def plan() -> int:
    """Returns how many sources and jobs were due."""
    planned = 0
    while due_bindings().exists() and (count := _plan_listings()):
        planned += count
    while due_jobs().exists() and (count := _plan_details()):
        planned += count
    if task := annotating.due_task():
        queue([task])
        planned += 1
    if Route.EMBEDDER in settings.EXECUTORS:
        from runs import embedding

        if task := embedding.due_task():
            queue([task])
            planned += 1
    while due_scouts().exists() and (count := _plan_scouts()):
        planned += count
    return planned


def due_bindings() -> QuerySet[Binding]:
    return Binding.objects.filter(next_read_at__lte=timezone.now(), source__paused=False)


def due_jobs() -> QuerySet[Job]:
    return Job.objects.filter(check_at__lte=timezone.now())


@retried
def lift_back_offs(of_sources: Q) -> None:
    """Whoever asks for a read now wants its failed details too. A host's rest still holds."""
    now = timezone.now()
    has_failed = Q(failures__gt=0) & ~Q(error_category__in=VERDICTS)
    was_put_off = Q(failures=0, check_at__lte=now + FIRST_BACK_OFF)  # as its host was down
    jobs = Job.objects.filter(of_sources, has_failed | was_put_off, check_at__gt=now)
    if jobs.exists():
        jobs.update(check_at=now)
    Task.objects.filter(of_sources, state=Task.State.QUEUED, not_before__gt=now).update(
        not_before=now
    )


@retried
def _plan_listings() -> int:
    listings = Task.objects.filter(kind=Kind.DISCOVER)
    # A read that is asked for while one runs follows it: that one may be as good as over.
    running = listings.filter(state=Task.State.LEASED).values("source")
    due = due_bindings().exclude(urgent=True, source__in=running)
    locked = due.select_for_update(skip_locked=True, of=["self"])
    bindings = list(locked.select_related("source").order_by("next_read_at")[:BATCH])
    if asked_for := [binding.pk for binding in bindings if binding.urgent]:
        lift_back_offs(Q(source__in=asked_for))
        # What was queued before a switch would wait for the old host, and ignore the new one.
        queued = listings.filter(source__in=asked_for, state=Task.State.QUEUED)
        queued.exclude(family=F("source__family")).update(state=Task.State.DONE)
    queue(
        [
            Task(
                kind=Kind.DISCOVER,
                input_key=f"{Kind.DISCOVER}:{binding.source_id}",
                source=binding.source,
                family=binding.source.family_id,
                rate_key_id=adapters.rate_key(binding.source.board),
                priority=Priority.WAITED_FOR if binding.urgent else Priority.LISTING,
            )
            for binding in bindings
        ]
    )
    # The read sets the true time when it ends. This one only keeps the source from being due.
    Binding.objects.filter(pk__in=[binding.pk for binding in bindings]).update(
        next_read_at=F("freshness") + timezone.now(), urgent=False
    )
    return len(bindings)


@retried
def _plan_details() -> int:
    locked = due_jobs().select_for_update(skip_locked=True).order_by("check_at", "id")
    columns = ("id", "urgent", "source", "family", "board_key", "board_url")
    jobs = list(locked.values_list(*columns)[:BATCH])
    groups: dict[tuple[bool, int | None, str, str], list[str]] = defaultdict(list)
    for job_id, urgent, source_id, family, key, url in jobs:
        rate_key = adapters.rate_key(Board(family=family, key=key, url=url))
        groups[urgent, source_id, family, rate_key].append(job_id)
    queue(
        [
            Task(
                kind=Kind.FETCH_DETAIL,
                input_key=f"{Kind.FETCH_DETAIL}:{source_id}:{digest(' '.join(sorted(batch)))}",
                source_id=source_id,
                family=family,
                rate_key_id=rate_key,
                priority=Priority.WAITED_FOR if urgent else Priority.DETAIL,
                input={"jobs": batch},
            )
            for (urgent, source_id, family, rate_key), job_ids in groups.items()
            for batch in batches(job_ids, _jobs_per_task())
        ]
    )
    Job.objects.filter(id__in=[job[0] for job in jobs]).update(check_at=None)
    return len(jobs)


@retried
def _plan_scouts() -> int:
    locked = due_scouts().select_for_update(skip_locked=True, of=["self"])
    bindings = list(locked.select_related("source").order_by("scout_at")[:BATCH])
    queue(scout_tasks(bindings))
    return len(bindings)


def queue_import(request: Import, source_id: int | None, rate_key: str = "") -> None:
    ref = request.refs[-1]
    task = Task(
        kind=Kind.FETCH_DETAIL,
        input_key=f"import:{request.pk}:{len(request.trail)}",
        source_id=source_id,
        family=ref.board.family,
        rate_key_id=rate_key or discreet_key(ref.board),
        priority=Priority.WAITED_FOR,
        input={"import": str(request.pk), "jobs": [ref.id]},
    )
    queue([task])


def discreet_key(board: Board) -> str:
    """Even a host's name may be private, so one that nothing else reads gets a stand-in."""
    key = adapters.rate_key(board)
    is_known = key in adapters.get(board.family).domains or RateKey.objects.filter(key=key).exists()
    if is_known or controls.covers_host(key):  # a kill switch must find it by its name
        return key
    return _stand_in(key)


def _stand_in(key: str) -> str:
    return "import-" + salted_hmac("rate key", key).hexdigest()[:16]


def _succeed_stand_ins(keys: list[str]) -> None:
    """A host that gets a key in its own name keeps the clock, lease and tasks of its imports."""
    names = {_stand_in(key): key for key in keys}
    for old in RateKey.objects.filter(key__in=names, free_at__gt=timezone.now()):
        RateKey.objects.filter(key=names[old.key], holder=None, free_at__lt=old.free_at).update(
            free_at=old.free_at, cooling_until=old.cooling_until, holder=old.holder
        )
    waiting = Task.objects.filter(rate_key__in=names, state=Task.State.QUEUED)
    for stand_in in set(waiting.values_list("rate_key", flat=True)):
        waiting.filter(rate_key=stand_in).update(rate_key=names[stand_in])


def queue_replay(replay: Replay, job_ids: list[str], until: int) -> None:
    task = Task(
        kind=Kind.PARSE,
        input_key=f"{Kind.PARSE}:{replay.pk}:{until}",
        rate_key_id="replay-preview" if replay.is_dry else "replay",
        priority=Priority.WAITED_FOR if replay.is_dry else Priority.BACKGROUND,
        input={"replay": replay.pk, "jobs": job_ids, "until": until},
    )
    queue([task])


def queue(tasks: Sequence[Task]) -> None:
    """A task that is queued already is not queued again, but moves up if a person now waits."""
    keys = sorted({task.rate_key_id for task in tasks})
    known = set(RateKey.objects.filter(key__in=keys).values_list("key", flat=True))
    if new := [key for key in keys if key not in known]:
        RateKey.objects.bulk_create([RateKey(key=key) for key in new], ignore_conflicts=True)
        _succeed_stand_ins(new)
    Task.objects.bulk_create(tasks, ignore_conflicts=True)
    if urgent := [task.input_key for task in tasks if task.priority == Priority.WAITED_FOR]:
        Task.objects.filter(input_key__in=urgent).exclude(state=Task.State.DONE).update(
            priority=Priority.WAITED_FOR, not_before=timezone.now()
        )


def _jobs_per_task() -> int:
    spacing = max(settings.HOST_SPACING, TASK_SECONDS / MAX_JOBS_PER_TASK)
    return max(int(TASK_SECONDS / spacing), 1)
