"""Which of two readings of a field stands. Pure functions over an ad's `fields`."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from scraping import adapters
from scraping.contract.messages import Reading

Entry = dict[str, Any]

METHOD_RANKS = {"rule": 0, "page": 2, "microdata": 4, "json-ld": 4, "api": 4}
MODEL = "model"  # the reader of the cells that annotations give
GAP_FILLERS = ("model", "contributed")  # any other reading outranks them
WHOLE_TEXT = 100  # outweighs authority: no teaser, however official, replaces a full ad


@dataclass(frozen=True)
class Voice:
    """Who says something of an ad, and when."""

    reader: str
    is_listing: bool
    authority: int
    teaser: bool
    observed_at: str
    parser: int
    payload: str

    @classmethod
    def of(cls, reading: Reading, source_id: int | None) -> "Voice":
        return cls(
            reader=reader_name(reading.family, reading.stage, source_id),
            is_listing=reading.stage == "listing",
            authority=adapters.get(reading.family).authority,
            teaser=reading.teaser,
            observed_at=timestamp(reading.fetched_at),
            parser=reading.parser,
            payload=reading.payload,
        )

    @classmethod
    def of_gap_filler(
        cls, reader: str, fields: dict[str, Entry], now: datetime, parser: int = 0
    ) -> "Voice":
        """Its evidence is the payload of the text that it quotes."""
        return cls(
            reader=reader,
            is_listing=False,
            authority=0,
            teaser=False,
            observed_at=timestamp(now),
            parser=parser,
            payload=(fields.get("description") or fields["title"])["evidence"][0]["object"],
        )

    @property
    def strength(self) -> int:
        return self.rank("description", "api")

    def rank(self, name: str, method: str) -> int:
        if method in GAP_FILLERS:
            return -1
        rank = self.authority * 10 + METHOD_RANKS[method] + (not self.teaser)
        from_cut_text = self.teaser and (name == "description" or method == "rule")
        return rank if from_cut_text else rank + WHOLE_TEXT

    def entry(self, name: str, claim: Entry, number: int) -> Entry:
        evidence = {"method": claim["method"], "object": self.payload}
        if "quote" in claim:
            evidence["quote"] = claim["quote"]
        return {
            "cell": claim["cell"],
            "observed_at": self.observed_at,
            "observation": number,
            "evidence": [evidence],
            "reader": self.reader,
            "rank": self.rank(name, claim["method"]),
            "parser": self.parser,
        }

    def is_before(self, entry: Entry) -> bool:
        return (self.observed_at, self.parser) < (entry["observed_at"], entry["parser"])


def reader_name(family: str, stage: str, source_id: int | None) -> str:
    """A job's own page is one reader, on whichever source's behalf it is fetched."""
    return f"{family}/{source_id if stage == 'listing' else 'detail'}"


def timestamp(moment: datetime) -> str:
    """Of one length, so that these compare as text."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def merge(
    current: dict[str, Entry], claims: dict[str, Entry], voice: Voice, number: int
) -> tuple[dict[str, Entry], dict[str, Entry]]:
    """The ad's fields after a reading, and the values that it changed."""
    own = {name for name, entry in current.items() if entry["reader"] == voice.reader}
    if any(voice.is_before(current[name]) for name in own):
        return current, {}
    fields = dict(current)
    changes: dict[str, Entry] = {}
    for name in own - claims.keys():
        changes[name] = {"old": fields.pop(name), "new": None}
    for name, claim in claims.items():
        old, new = current.get(name), voice.entry(name, claim, number)
        if old and name not in own and not _outranks(new, old, voice):
            continue
        if old is None or old["cell"] != new["cell"]:
            fields[name] = new
            changes[name] = {"old": old, "new": new}
        elif _has_better_evidence(new, old, voice):
            fields[name] = new | {"observation": old["observation"]}
    if "description" in changes or "title" in changes:
        for name in _unfounded(fields):
            changes[name] = {"old": fields.pop(name), "new": None}
    return fields, changes


def _unfounded(fields: dict[str, Entry]) -> list[str]:
    """Gap fillers whose words have left the ad. It may be long before they are read again."""
    texts = [fields[name]["cell"] for name in ("title", "description") if name in fields]
    return [
        name
        for name, entry in fields.items()
        if (evidence := entry["evidence"][0])["method"] in GAP_FILLERS
        and not any(evidence["quote"] in text for text in texts)
    ]


def _outranks(new: Entry, old: Entry, voice: Voice) -> bool:
    return new["rank"] > old["rank"] or (new["rank"] == old["rank"] and not voice.is_before(old))


def _has_better_evidence(new: Entry, old: Entry, voice: Voice) -> bool:
    if new["rank"] != old["rank"]:
        return True
    if new["reader"] != old["reader"]:
        # A listing is read again and again, so it should own the cell and be able to clear it.
        return voice.is_listing
    return bool(new["evidence"][0].get("quote") != old["evidence"][0].get("quote"))
