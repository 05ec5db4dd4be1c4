"""What an adapter reads from a payload, before any cleaning."""

from dataclasses import dataclass, field
from typing import Any

from scraping.contract.vocabulary import (
    EmploymentType,
    Experience,
    Method,
    Seniority,
    Workload,
    WorkMode,
)


@dataclass(slots=True)
class Place:
    """Parts in the vendor's own words. `country` may be a name or a code."""

    name: Any = None
    city: Any = None
    region: Any = None
    country: Any = None
    postcode: Any = None
    lat: Any = None
    lon: Any = None


@dataclass(slots=True)
class Pay:
    """Amounts may be strings, and `period` any wording of one: `per-year-salary`, `HOUR`."""

    min: Any = None
    max: Any = None
    currency: Any = None
    period: Any = None


@dataclass(slots=True)
class Posting:
    """A job in one language. Values typed `Any` are passed on as the vendor sent them."""

    title: Any
    description: Any = None  # HTML, escaped HTML or plain text
    method: Method = "api"
    description_method: Method | None = None  # where it was read otherwise than the rest
    teaser: bool = False  # the description is only the start of the ad
    lacks_translations: bool = False  # the job may have languages that this payload cannot show
    url: Any = None  # where it differs from the job's
    aliases: list[Any] = field(default_factory=list)
    translations: list[Any] = field(default_factory=list)  # URLs of pages that are not read now
    requisition: Any = None  # what it shares with its translations, where each is a job of its own
    language: Any = None  # as declared: used only where the text is too short to tell
    company: Any = None
    places: list[Place] = field(default_factory=list)
    applicant_regions: list[Any] = field(default_factory=list)
    work_mode: WorkMode | None = None
    employment_type: EmploymentType | None = None
    seniority: Seniority | None = None
    workload: Workload | None = None
    pay: Pay | None = None
    experience: Experience | None = None
    skills: list[Any] = field(default_factory=list)
    languages_required: list[Any] = field(default_factory=list)
    # Free text that the vendor files under a name: ("Pensum", "80-100%"), ("Remote", "No").
    labels: list[tuple[Any, Any]] = field(default_factory=list)
    industry: Any = None
    department: Any = None
    apply_url: Any = None
    source_job_id: Any = None
    posted_at: Any = None
    updated_at: Any = None
    valid_through: Any = None
