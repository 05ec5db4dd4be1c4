from observations.models import Ad, BadResult
from observations.search.query import BadQuery, Query

MAX_NOTE = 2000


def report(query: Query, ad_id: str | None, reason: str, note: str, by: str) -> BadResult:
    """Put a result into the operators' queue. Saying the same again adds nothing."""
    if not ad_id and reason != BadResult.Reason.MISSING:
        raise BadQuery("ad_id: say which ad is meant, unless one is missing")
    if ad_id and not Ad.objects.filter(id=ad_id).exists():
        raise BadQuery("ad_id: no ad has this id")
    values = {
        "query": query.model_dump(exclude_defaults=True, exclude={"facets", "limit", "cursor"}),
        "ad_id": ad_id or None,
        "reason": reason,
        "note": note,
        "reported_by": by,
        "resolved_at": None,
    }
    return BadResult.objects.filter(**values).first() or BadResult.objects.create(**values)
