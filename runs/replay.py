"""Parse stored evidence again with today's rules. Nothing is fetched, and no host is held."""

import json
from collections import Counter
from itertools import groupby
from typing import cast

from django.db.models import Max, Q
from django.utils import timezone

from observations import evidence
from observations.ledger import Ledger, Origin
from observations.models import Cause, Job, ObjectRef
from observations.replay import apply_again, newest_payloads, next_jobs
from runs import planner
from runs.models import Replay, Task
from scraping.contract.messages import Kind, Result, Stage, StoredPayload
from sources.audit import Actor, record
from sources.models import JobSource
from sources.transactions import retried

ONLY_REPLAYS = Q(kind=Kind.PARSE)
EXAMPLES_PER_FIELD = 10


@retried
def start_replay(source: JobSource | None, *, is_dry: bool, by: Actor) -> Replay:
    """Replay one source's jobs, or all. If the same replay is under way, that one is returned."""
    if same := Replay.objects.filter(source=source, is_dry=is_dry, finished_at=None).first():
        return same
    if not is_dry:
        record(by, "replay", source or "all sources")
    return replay_afresh(source, is_dry=is_dry)


def replay_afresh(source: JobSource | None, *, is_dry: bool) -> Replay:
    last = ObjectRef.objects.aggregate(id=Max("id"))["id"] or 0
    replay = Replay.objects.create(source=source, is_dry=is_dry, last=last)
    _go_on(replay)
    return replay


def _go_on(replay: Replay) -> None:
    if refs := next_jobs(replay.source_id, replay.cursor, replay.last):
        planner.queue_replay(replay, [ref.job_id for ref in refs], until=refs[-1].pk)
    else:
        replay.finished_at = timezone.now()
    replay.save()


def stored_payloads(task: Task) -> list[StoredPayload]:
    """The newest payloads of the task's jobs, without those whose bundle is lost."""
    refs = sorted(newest_payloads(task.input["jobs"]), key=lambda ref: ref.bundle)
    jobs = Job.objects.in_bulk(task.input["jobs"])
    sources = JobSource.objects.select_related("binding").in_bulk({r.source_id for r in refs})
    payloads = []
    for name, inside in groupby(refs, key=lambda ref: ref.bundle):
        bundle = evidence.read_bundle(name)
        payloads += [
            StoredPayload(
                job=jobs[ref.job_id].ref_for(sources.get(ref.source_id)),
                family=ref.family,
                stage=cast(Stage, ref.stage),
                source_id=ref.source_id,
                fetched_at=ref.fetched_at,
                digest=ref.digest,
                raw=json.loads(bundle[ref.digest]),
            )
            for ref in inside
            if ref.digest in bundle
        ]
    return payloads


def store_replay(task: Task, result: Result, origin: Origin) -> Counter[str]:
    replay = Replay.objects.select_for_update().filter(pk=task.input["replay"]).first()
    if replay is None:  # its source was deleted
        return Counter()
    origin.cause = Cause.REPLAY
    ledger = Ledger(task.input["jobs"], origin)
    refs = newest_payloads(ledger.jobs)
    parsers = apply_again(ledger, refs, result.readings)
    failed = len(refs) if result.problem else sum(bool(o.problem) for o in result.outcomes)
    counts = Counter(
        jobs=len({ref.job_id for ref in refs}),
        changed=len({row.ad_id for row in ledger.history}),
        failed=failed,
        lost=0 if result.problem else max(len(refs) - len(result.outcomes), 0),
    )
    replay.tally = dict(Counter(replay.tally) + counts)
    _note_changes(replay, ledger)
    replay.cursor, task.input = task.input["until"], {}
    _go_on(replay)
    if replay.is_dry:
        return Counter()
    ledger.save()
    for version in set(parsers.values()):
        ids = [ref_id for ref_id, parser in parsers.items() if parser == version]
        ObjectRef.objects.filter(id__in=ids).exclude(parser=version).update(parser=version)
    return ledger.tally


def _note_changes(replay: Replay, ledger: Ledger) -> None:
    """Net changes: a cell that one reader clears and another fills counts once, or not at all."""
    ads = {ad.id: ad for ads in ledger.ads.values() for ad in ads}
    before: dict[tuple[str, str], object] = {}
    for row in ledger.history:
        for name, change in row.changes.items():
            before.setdefault((row.ad_id, name), change["old"] and change["old"]["cell"])
    changes = [
        (ads[ad_id], name, old, ads[ad_id].cell(name)) for (ad_id, name), old in before.items()
    ]
    for row in ledger.history:
        ad = ads[row.ad_id]
        if row.kind == row.Kind.SUPERSEDED:
            changes.append((ad, "language", ad.language, ads[row.reason].language))
    for ad, name, old, new in changes:
        if old == new:
            continue
        replay.fields[name] = replay.fields.get(name, 0) + 1
        if replay.fields[name] <= EXAMPLES_PER_FIELD:
            quote = ad.fields[name]["evidence"][0].get("quote") if name in ad.fields else None
            example = {"ad_id": ad.id, "title": str(ad), "field": name, "quote": quote}
            replay.examples.append(example | {"old": old, "new": new})
