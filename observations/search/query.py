"""What can be asked. The console, the API, the commands and MCP all validate with these models."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
)

from scraping.contract.vocabulary import EmploymentType, Seniority, WorkMode

MAX_QUERY = 500
MAX_LIMIT = 100
NO_NUL = r"^[^\x00]*$"  # PostgreSQL can neither store nor compare one
CANTONS = "AG AI AR BE BL BS FR GE GL GR JU LU NE NW OW SG SH SO SZ TG TI UR VD VS ZG ZH".split()
WORKLOAD = re.compile(r"(\d{1,3})(?: ?[-–] ?(\d{1,3}))? ?%?", re.ASCII)
SALARY = re.compile(r"([A-Za-z]{3})[ :]?(\d{0,9})(?: ?[-–] ?(\d{1,9}))?", re.ASCII)

Facet = Literal[
    "canton",
    "country",
    "language",
    "occupation",
    "work_mode",
    "workload",
    "employment_type",
    "seniority",
    "salary",
    "skills",
    "industry",
    "company",
    "source",
    "age",
]
FACETS: tuple[Facet, ...] = get_args(Facet)


class BadQuery(ValueError):
    """Its message names what is wrong, for the person who asked."""


def workload_range(typed: str) -> tuple[int, int]:
    found = WORKLOAD.fullmatch(typed)
    if not found or not int(found[1]) <= int(found[2] or found[1]) <= 100:
        raise ValueError("give a percentage or a range, such as 80 or 60-80")
    return int(found[1]), int(found[2] or found[1])


def salary_range(typed: str) -> tuple[str, float, float]:
    found = SALARY.fullmatch(typed)
    if not found or float(found[2] or 0) > float(found[3] or "inf"):
        raise ValueError("give a currency and a yearly figure: CHF 100000, or EUR 60000-80000")
    return found[1].upper(), float(found[2] or 0), float(found[3] or "inf")


def _canton(code: str) -> str:
    if code not in CANTONS:
        raise ValueError(f"{code!r} is no canton's code")
    return code


def _many(values: Any) -> Any:
    return [values] if isinstance(values, str | int) else values


def _codes(values: Any) -> Any:
    """Codes hold no comma, so `ZH,BE` may stand for two."""
    if not isinstance(values := _many(values), list | tuple):
        return values
    return [code.strip() for value in values for code in str(value).split(",") if code.strip()]


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000, pattern=NO_NUL)
]
Upper = Annotated[str, StringConstraints(to_upper=True, pattern=r"^[A-Za-z]{2}$")]
Language = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z]{2,3}$")]
Isco = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,4}$")]
CODES, NAMES = BeforeValidator(_codes), BeforeValidator(_many)


def _list(description: str) -> Any:
    return Field(default=[], max_length=50, description=description)


class Filters(BaseModel):
    """Which ads. Several values of one filter mean any of them; of `skills`, all of them."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    q: str = Field(
        "", max_length=MAX_QUERY, description='Words, "a phrase", -excluded, prefix*, this OR that'
    )
    status: Literal["open", "closed", "all"] = Field("open", description="open, closed or all")
    canton: Annotated[list[Annotated[Upper, AfterValidator(_canton)]], CODES] = _list("Such as ZH")
    country: Annotated[list[Upper], CODES] = _list("An ISO code, such as CH")
    language: Annotated[list[Language], CODES] = _list("Of the ad's text, such as de")
    occupation: Annotated[list[Isco], CODES] = _list("An ISCO-08 group of one to four digits")
    work_mode: Annotated[list[WorkMode], CODES] = _list(", ".join(get_args(WorkMode)))
    employment_type: Annotated[list[EmploymentType], CODES] = _list(
        ", ".join(get_args(EmploymentType))
    )
    seniority: Annotated[list[Seniority], CODES] = _list(", ".join(get_args(Seniority)))
    skills: Annotated[list[Name], CODES] = _list("A skill that the ad names, such as Python")
    industry: Annotated[list[Name], NAMES] = _list("Such as Banking")
    company: Annotated[list[Name], NAMES] = _list("Its name, with or without the legal form")
    source: Annotated[list[Name], NAMES] = _list("A source's id or URL")
    workload: str | None = Field(None, description="Percent that the ad's range overlaps: 60-80")
    salary: str | None = Field(
        None, description="Yearly, for full time: CHF 100000 (or more), EUR 60000-80000"
    )
    age: int | None = Field(None, ge=1, le=36_500, description="Posted in the last so many days")
    near: Name | None = Field(None, description="A town, a Swiss postcode, or latitude,longitude")
    radius: float | None = Field(None, gt=0, le=2000, description="Kilometres from it; 25 if unset")

    @field_validator("q")
    @classmethod
    def _without_nul(cls, text: str) -> str:
        return text.replace("\x00", " ")

    @field_validator("workload", "salary")
    @classmethod
    def _is_a_range(cls, typed: str | None, info: Any) -> str | None:
        if typed is not None:
            (workload_range if info.field_name == "workload" else salary_range)(typed)
        return typed


class Query(Filters):
    """Which ads, and which page of them."""

    mode: Literal["text", "roles", "hybrid"] = Field(
        "text",
        description="text: ads with the words; roles: also their translations and linked copies;"
        " hybrid: also ads near in meaning, if an embedder is set up",
    )
    sort: Literal["relevance", "newest"] = Field("relevance", description="relevance or newest")
    facets: Annotated[list[Facet], CODES] = Field(
        list(FACETS), description="The facets to count; all if unset"
    )
    limit: int = Field(20, ge=0, le=MAX_LIMIT, description="Hits on a page")
    cursor: str | None = Field(
        None, pattern=r"^[0-9]{1,9}-[0-9]{1,17}$", description="The `next` of the page before"
    )


class SimilarQuery(Filters):
    """Among which ads to look for those like one ad."""

    limit: int = Field(10, ge=1, le=MAX_LIMIT, description="How many")


class TrendQuery(Filters):
    """Which roles, open or closed, and how far back."""

    status: Literal["all"] = Field("all", description="A trend is always of all ads")
    weeks: int = Field(26, ge=1, le=520, description="How many weeks, up to this one")


F = TypeVar("F", bound=Filters)


def read_query(model: type[F], given: Mapping[str, Sequence[Any]]) -> F:
    """From a URL's parameters or a command's options, each with its list of values."""
    values: dict[str, Any] = dict(given)
    for name, field in model.model_fields.items():
        if name in given and get_origin(field.annotation) is not list:
            if len(given[name]) != 1:
                raise BadQuery(f"{name}: it takes one value")
            values[name] = given[name][0]
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise BadQuery(reasons(error)) from None


def reasons(error: ValidationError) -> str:
    return "; ".join(
        f"{found['loc'][0] if found['loc'] else 'query'}: "
        + ("there is no such filter" if found["type"] == "extra_forbidden" else found["msg"])
        for found in error.errors()
    ).replace("Value error, ", "")
