"""The cells that a contribution may add: gaps, filled from words that the public ad has."""

from typing import Any, cast

from observations import cells
from observations.ledger import Kind, Ledger, Origin
from observations.models import Ad
from scraping.contract.messages import Excerpt
from scraping.contract.vocabulary import Fields


def fill_gaps(ad: Ad, said: Fields, origin: Origin) -> list[str]:
    """Returns the fields' names. None takes free text, so nothing private can pass."""
    from scraping.normalize.model_fields import FIELDS, accepted

    ledger = Ledger([ad.job_id], origin)
    [ad] = [locked for locked in ledger.ads[ad.job_id] if locked.id == ad.id]
    claims = {n: c for n, c in cast(dict[str, Any], said).items() if n in FIELDS}
    text = f"{ad.cell('title')}\n{ad.cell('description') or ''}"
    shown = Excerpt(text=text, fields=sorted(claims.keys() - ad.fields.keys()))
    borne_out = accepted({name: _as_answer(claim) for name, claim in claims.items()}, shown)
    voice = cells.Voice.of_gap_filler("contribution", ad.fields, origin.now)
    added = {
        name: voice.entry(name, {**claim, "method": "contributed"}, ad.version + 1)
        for name, claim in borne_out.items()
    }
    if added:
        ad.fields = ad.fields | added
        ledger.record(ad, Kind.CHANGED, {n: {"old": None, "new": e} for n, e in added.items()})
        ledger.save()
    return sorted(added)


def _as_answer(claim: dict[str, Any]) -> dict[str, Any]:
    """In the form of a model's answer, since the same proof is asked of both."""
    cell = claim["cell"] if isinstance(claim["cell"], dict) else {"value": claim["cell"]}
    return {key.removesuffix("_years"): v for key, v in cell.items()} | {
        "quote": claim.get("quote")
    }
