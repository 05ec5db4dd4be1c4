"""One ad: its fields, where each came from, and how it has changed."""

import json
import re
from typing import Any

from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from config.templatetags.cells import cell_text
from config.views.pages import Pager, needs, parent, render_page
from observations.evidence import read_payload
from observations.lookup import ads_of_role, current_role
from observations.models import Ad, CloseReason, Job, ObjectRef, Observation, Status
from observations.views.diffs import Piece, diff
from observations.views.erasing import erased_page
from scraping.contract.vocabulary import FIELD_NAMES

TIMELINE_ROWS = 20
SHOWN_ROLE_ADS = 20
MARKED_WORDS = 12
MAX_EVIDENCE = 500_000  # characters
METHODS = {
    "contributed": "A contribution",
    "api": "API field",
    "json-ld": "JSON-LD",
    "microdata": "microdata",
    "page": "page text",
    "rule": "rule",
    "model": "language model",
}
CLOSED_BECAUSE: dict[str, str] = {
    CloseReason.MISSING: "Every source that vouched for it missed it in complete reads.",
    CloseReason.GONE: "Its own page said that it is gone.",
    CloseReason.EXPIRED: "Its deadline passed while no board listed it.",
    CloseReason.WITHDRAWN: "The job is no longer published in this language.",
    CloseReason.SUPERSEDED: "It proved to be the same as another ad, or in another language.",
}


@needs("observations.view_ad")
def ad_page(request: HttpRequest, pk: str) -> HttpResponse:
    ad = get_object_or_404(Ad.objects.select_related("job"), pk=pk)
    if ad.status == Status.ERASED:
        return erased_page(request, ad)
    role_id = current_role(ad.job.role_id) or ad.job.role_id
    pager = Pager(request, ad.observations.order_by("-number"), TIMELINE_ROWS)
    context = {
        "parent": parent("Ads", "ads"),
        "ad": ad,
        "fields": [_field(name, ad.fields[name]) for name in FIELD_NAMES if name in ad.fields],
        "unknown": [name for name in FIELD_NAMES if name not in ad.fields],
        "closed_because": CLOSED_BECAUSE.get(ad.close_reason, ad.get_close_reason_display()),
        "role_id": role_id,
        "others": ads_of_role(role_id).exclude(pk=pk)[:SHOWN_ROLE_ADS],
        "presences": ad.job.presences.select_related("source").order_by("first_seen")[:20],
        "aliases": ad.job.aliases.order_by("url")[:20],
        "pager": pager,
        "timeline": [(row, _changes(row)) for row in pager.rows],
    }
    return render_page(request, "observations/ad.html", ad, context)


@needs("observations.view_objectref")
def evidence_page(request: HttpRequest, pk: str, digest: str) -> HttpResponse:
    ad = get_object_or_404(Ad, pk=pk)
    jobs = Job.objects.filter(Q(pk=ad.job_id) | Q(merged_into=ad.job_id))
    ref = ObjectRef.objects.filter(job__in=jobs, digest=digest).order_by("-fetched_at").first()
    name = request.GET.get("field", "")
    if name and name not in FIELD_NAMES:
        raise Http404
    field = _field(name, ad.fields[name]) if name in ad.fields else None
    payload = read_payload(ref) if ref else None
    text = "" if payload is None else json.dumps(payload, indent=2, ensure_ascii=False)
    context = {
        "parent": parent(ad, "ad", pk),
        "ref": ref,
        "field": field if field and field["object"] == digest else None,
        "parts": _around(text[:MAX_EVIDENCE], (field["quote"] or field["text"]) if field else ""),
        "is_lost": payload is None,
        "is_cut": len(text) > MAX_EVIDENCE,
    }
    return render_page(request, "observations/evidence.html", "Evidence", context)


def _field(name: str, entry: dict[str, Any]) -> dict[str, Any]:
    evidence = entry["evidence"][0]
    return {
        "name": name,
        "text": cell_text(entry["cell"], name),
        "observed_at": entry["observed_at"],
        "method": METHODS.get(evidence["method"], evidence["method"]),
        "quote": evidence.get("quote", ""),
        "object": evidence["object"],
    }


def _changes(row: Observation) -> list[tuple[str, list[Piece]]]:
    return [
        (
            name,
            diff(*(cell_text((change[side] or {}).get("cell"), name) for side in ("old", "new"))),
        )
        for name in FIELD_NAMES
        if (change := row.changes.get(name))
    ]


def _around(text: str, sought: str) -> tuple[str, str, str]:
    """The text before, of and after the words. Markup and entities may stand between them."""
    if words := re.findall(r"\w+", sought)[:MARKED_WORDS]:
        # Atomic groups, so that no text can make the search backtrack.
        rest = "".join(rf"(?>.{{1,40}}?{re.escape(word)})" for word in words[1:])
        if found := re.search(re.escape(words[0]) + rest, text, re.IGNORECASE):
            return text[: found.start()], found[0], text[found.end() :]
    return text, "", ""
