"""The fields that an ad may have. Nothing outside this list enters the shared set."""

from typing import Annotated, Generic, Literal, NotRequired, TypeVar

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

MAX_DESCRIPTION = 200_000

Method = Literal["api", "json-ld", "microdata", "page", "rule", "model", "contributed"]
WorkMode = Literal["remote", "hybrid", "onsite"]
EmploymentType = Literal["permanent", "temporary", "contract", "internship", "apprenticeship"]
Seniority = Literal["intern", "junior", "mid", "senior", "lead", "executive"]
Period = Literal["hour", "day", "week", "month", "year"]

Line = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]
Prose = Annotated[str, Field(min_length=1, max_length=MAX_DESCRIPTION)]
Link = Annotated[str, Field(max_length=2000, pattern=r"^https?://[^\x00-\x1f]+$")]
Moment = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")]
# Bounds on a union as a whole would be checked in Python.
Amount = Annotated[int, Field(ge=0, lt=10**12)] | Annotated[float, Field(ge=0, lt=10**12)]
Percent = Annotated[int, Field(ge=0, le=100)]

closed = with_config(ConfigDict(extra="forbid", allow_inf_nan=False))


@closed
class Location(TypedDict, total=False):
    name: Line
    city: Line
    canton: Annotated[str, Field(pattern=r"^[A-Z]{2}$")]
    region: Line
    country: Annotated[str, Field(pattern=r"^[A-Z]{2}$")]
    lat: Annotated[float, Field(ge=-90, le=90)]
    lon: Annotated[float, Field(ge=-180, le=180)]


@closed
class Occupation(TypedDict):
    isco: Line
    label: Line


@closed
class Workload(TypedDict, total=False):
    min: Percent
    max: Percent


@closed
class Salary(TypedDict, total=False):
    min: Amount
    max: Amount
    currency: Annotated[str, Field(pattern=r"^[A-Z]{3}$")]
    period: Period


@closed
class Experience(TypedDict, total=False):
    min_years: Amount
    max_years: Amount


Cell = TypeVar("Cell")


@closed
class Claim(TypedDict, Generic[Cell]):
    """A value, how it was read and, if it came from prose, the words that say so."""

    cell: Cell
    method: Method
    quote: NotRequired[Line]


@closed
class Fields(TypedDict, total=False):
    title: Claim[Line]
    title_normalized: Claim[Line]
    company: Claim[Line]
    company_normalized: Claim[Line]
    description: Claim[Prose]
    locations: Claim[list[Location]]
    applicant_regions: Claim[list[Line]]
    occupation: Claim[Occupation]
    work_mode: Claim[WorkMode]
    employment_type: Claim[EmploymentType]
    seniority: Claim[Seniority]
    workload: Claim[Workload]
    salary: Claim[Salary]
    experience: Claim[Experience]
    skills: Claim[list[Line]]
    languages_required: Claim[list[Line]]
    industry: Claim[Line]
    department: Claim[Line]
    apply_url: Claim[Link]
    source_job_id: Claim[Line]
    posted_at: Claim[Moment]
    updated_at: Claim[Moment]
    valid_through: Claim[Moment]


FIELD_NAMES = tuple(Fields.__annotations__)
