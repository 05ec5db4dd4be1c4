"""A model's answers about ads: which ads are due, and the cells that the answers give."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, cast

from django.db.models import F, QuerySet

from observations import cells
from observations.ledger import Kind, Ledger, Origin
from observations.models import Ad, AdAnnotation, Annotation, Status
from scraping.contract.hashing import digest
from scraping.contract.messages import Excerpt, ModelAnswer

VERSION = 1  # raise it when the question changes
BATCH = 100


def due_ads() -> QuerySet[Ad]:
    """Open ads that have changed since they were last looked at, the newest first."""
    ads = Ad.objects.filter(status=Status.OPEN).exclude(annotated__version=F("version"))
    return ads.order_by("-changed_at", "id")


def open_questions(model: str) -> dict[str, Excerpt]:
    """The excerpts of due ads that the model has not answered yet, by input hash."""
    shown = filter(None, map(_excerpt, due_ads()[:BATCH]))
    questions = {_input_hash(excerpt, model): excerpt for excerpt in shown}
    answered = set(Annotation.objects.filter(pk__in=questions).values_list("pk", flat=True))
    return {key: excerpt for key, excerpt in questions.items() if key not in answered}


def store_annotations(
    answers: Mapping[str, ModelAnswer], model: str, origin: Origin
) -> Counter[str]:
    """Keep the answers, and settle each due ad that has one or needs none."""
    new = [Annotation(pk=key, model=model, **said.model_dump()) for key, said in answers.items()]
    Annotation.objects.bulk_create(new, ignore_conflicts=True)
    due = dict(due_ads().values_list("id", "job")[:BATCH])
    ledger = Ledger(due.values(), origin)
    ads = [ad for ads in ledger.ads.values() for ad in ads if ad.id in due]
    shown = {ad.id: excerpt for ad in ads if (excerpt := _excerpt(ad))}
    keys = {ad_id: _input_hash(excerpt, model) for ad_id, excerpt in shown.items()}
    known = Annotation.objects.in_bulk(keys.values())
    settled = []
    for ad in ads:
        annotation = known.get(keys.get(ad.id, ""))
        if annotation:
            _apply(ledger, ad, annotation, shown[ad.id])
        if annotation or ad.id not in shown:
            settled.append(AdAnnotation(ad=ad, version=ad.version, annotation=annotation))
    ledger.save()
    AdAnnotation.objects.bulk_create(
        settled,
        update_conflicts=True,
        unique_fields=["ad"],
        update_fields=["version", "annotation"],
    )
    return ledger.tally


def _excerpt(ad: Ad) -> Excerpt | None:
    from scraping.normalize.model_fields import FIELDS, excerpt

    known = {name for name, entry in ad.fields.items() if entry["reader"] != cells.MODEL}
    return excerpt(ad.cell("title") or "", ad.cell("description") or "", set(FIELDS) - known)


def _input_hash(excerpt: Excerpt, model: str) -> str:
    return digest(f"{VERSION} {model} {excerpt.model_dump_json()}")


def _apply(ledger: Ledger, ad: Ad, annotation: Annotation, shown: Excerpt) -> None:
    """The quotes are checked here, so nothing rests on an executor's word."""
    from scraping.normalize.model_fields import accepted

    voice = cells.Voice.of_gap_filler(cells.MODEL, ad.fields, ledger.origin.now, VERSION)
    claims = cast(Any, accepted(annotation.answer, shown))
    fields, changes = cells.merge(ad.fields, claims, voice, ad.version + 1)
    if fields != ad.fields:
        ad.fields = fields
        ledger.touch(ad)
    if changes:
        ledger.record(ad, Kind.CHANGED, changes)
        ledger.tally["changed"] += 1
