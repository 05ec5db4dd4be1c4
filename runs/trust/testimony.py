"""What one read says of each job, as hashes, and where two reads differ."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from pydantic import Field

from observations.outcomes import VERDICTS
from scraping import adapters
from scraping.contract.hashing import digest
from scraping.contract.messages import Reading, Result, Sighting, Verdict
from scraping.contract.model import Model

# "Three days ago" depends on when it is read, and a job's URL on who has listed it.
DATES = ("posted_at", "updated_at", "valid_through")
NOT_FROM_THE_PAYLOAD = (*DATES, "apply_url")


class Statement(NamedTuple):
    payload: str  # its hash, or why there is none
    cells: str = ""  # that follow from the payload alone
    whole: str = ""  # empty if the job was only said to be as the store has it

    def agrees_with(self, other: "Statement") -> bool:
        """Payloads may differ in what no ad shows, such as a session id."""
        if self.whole and other.whole:
            return self.whole == other.whole
        return self.payload == other.payload

    def contradicts(self, other: "Statement") -> bool:
        """The same code has given other values for the same payload. No edit explains that."""
        is_alike = self.payload == other.payload and bool(self.cells and other.cells)
        return is_alike and self.cells != other.cells


ABSENT = Statement("absent")
UNREADABLE = Statement("unreadable")
UNKNOWN = Statement("unknown")


class Testimony(Model):
    statements: dict[str, Statement] = Field(default_factory=dict)  # by job id
    is_complete: bool = False  # a job that it leaves out is said to be absent
    corrected: set[str] = Field(default_factory=set)  # jobs whose cells the server's read changed

    def add(self, result: Result, known: Mapping[str, str]) -> None:
        """`known` has the fingerprints for which the reader was to stay silent."""
        said = self.statements
        for job_id in result.progress.listed - said.keys() if result.progress else ():
            said[job_id] = Statement(known[job_id]) if job_id in known else UNKNOWN
        for sighting in result.sightings:
            said[sighting.job.id] = _of_sighting(sighting)
        for outcome in result.outcomes:
            if outcome.reading:
                said[outcome.job_id] = _of_reading(outcome.reading, outcome.reading.payload)
            elif outcome.moved_to:
                said[outcome.job_id] = Statement(f"moved to {outcome.moved_to.id}")
            elif not outcome.problem:
                said[outcome.job_id] = Statement(known.get(outcome.job_id) or UNKNOWN.payload)
            elif outcome.problem.category in VERDICTS:
                said[outcome.job_id] = Statement(outcome.problem.category)
        self.is_complete = result.verdict == Verdict.COMPLETE

    def on(self, job_id: str) -> Statement | None:
        return self.statements.get(job_id, ABSENT if self.is_complete else None)

    @property
    def spelt_out(self) -> set[str]:
        return {job_id for job_id, statement in self.statements.items() if statement.whole}


class Comparison(NamedTuple):
    agreed: set[str]
    disputed: set[str]
    forged: set[str]  # of the disputed


def compare(first: Testimony, second: Testimony, also: set[str] | None = None) -> Comparison:
    """Sort the jobs that both reads speak of. `also` are jobs that both may have left out."""
    found = Comparison(set(), set(), set())
    for job_id in {*first.statements, *second.statements, *(also or ())}:
        one, other = first.on(job_id), second.on(job_id)
        if one and other:
            (found.agreed if one.agrees_with(other) else found.disputed).add(job_id)
            if one.contradicts(other):
                found.forged.add(job_id)
    return found


def _of_sighting(sighting: Sighting) -> Statement:
    job = sighting.job
    if not sighting.fingerprint:
        return UNREADABLE
    if sighting.reading:
        return _of_reading(sighting.reading, sighting.fingerprint, sighting.needs_detail)
    url = "" if job.board.family == adapters.PAGE else job.url  # a link may hold a session id
    said = [sighting.fingerprint, sighting.needs_detail, job.external_id, url]
    return Statement(sighting.fingerprint, whole=_hash(said))


def _of_reading(reading: Reading, fingerprint: str, needs_detail: bool = False) -> Statement:
    cells, rest = {}, {}
    for observation in reading.observations:
        fields = cast(dict[str, Any], observation.fields)
        cells[observation.language] = {
            name: claim for name, claim in fields.items() if name not in NOT_FROM_THE_PAYLOAD
        }
        days = {name: fields[name]["cell"][:10] for name in DATES if name in fields}
        rest[observation.language] = [observation.url, fields.get("apply_url"), days]
    about = reading.model_dump(
        mode="json", exclude={"observations", "payload", "fetched_at", "route", "credits"}
    )
    del about["job"]["board"]["config"]
    return Statement(fingerprint, _hash(cells), _hash([cells, rest, about, needs_detail]))


def _hash(value: Any) -> str:
    return digest(json.dumps(value, sort_keys=True))
