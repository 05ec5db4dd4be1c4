"""From a Posting to an Observation: the same steps for every family."""

from collections.abc import Callable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import JobRef, Observation
from scraping.contract.vocabulary import MAX_DESCRIPTION, Claim
from scraping.normalize.ad import Ad
from scraping.normalize.dates import deadline, past_moment, read_deadline
from scraping.normalize.employment_type import read_employment_type
from scraping.normalize.experience import read_experience
from scraping.normalize.industry import read_industry
from scraping.normalize.language import detect_language
from scraping.normalize.languages_required import read_languages, stated_languages
from scraping.normalize.locations import place_claims
from scraping.normalize.names import normalize_company, normalize_title
from scraping.normalize.occupation import read_occupation
from scraping.normalize.posting import Posting
from scraping.normalize.salary.prose import read_salary
from scraping.normalize.salary.stated import stated_salary
from scraping.normalize.seniority import read_seniority
from scraping.normalize.skills import read_skills
from scraping.normalize.text import clean_line
from scraping.normalize.work_mode import read_work_mode
from scraping.normalize.workload import read_workload
from scraping.urls import web_link

MAX_TITLE = 1000
DEFAULT_TIME_ZONE = "Europe/Zurich"
# Each reads one field from the ad's words, where the vendor has not stated it.
RULES: dict[str, Callable[[Ad], Claim[Any] | None]] = {
    "title_normalized": normalize_title,
    "company_normalized": normalize_company,
    "occupation": read_occupation,
    "work_mode": read_work_mode,
    "employment_type": read_employment_type,
    "seniority": read_seniority,
    "workload": read_workload,
    "experience": read_experience,
    "skills": read_skills,
    "languages_required": read_languages,
    "industry": read_industry,
}


def observe(posting: Posting, job: JobRef, fetched_at: datetime) -> Observation:
    ad = Ad(posting, job.board.config.get("company"))
    title, text = ad.title.text, ad.body.text
    if not title:
        raise ScrapeError(Category.BAD_JOB, "It has no title.")
    if len(title) > MAX_TITLE:
        raise ScrapeError(Category.BAD_JOB, f"Its title is longer than {MAX_TITLE} characters.")
    zone = ZoneInfo(job.board.config.get("time_zone", DEFAULT_TIME_ZONE))
    stated: dict[str, Any] = {
        "title": title,
        "company": ad.company.text,
        "description": text[:MAX_DESCRIPTION],
        "work_mode": posting.work_mode,
        "employment_type": posting.employment_type,
        "seniority": posting.seniority,
        "workload": posting.workload,
        "salary": posting.pay and stated_salary(posting.pay),
        "experience": posting.experience,
        "skills": _lines(posting.skills),
        "languages_required": stated_languages(posting.languages_required),
        "industry": clean_line(posting.industry),
        "department": clean_line(posting.department),
        "apply_url": web_link(posting.apply_url),
        "source_job_id": clean_line(posting.source_job_id) or job.external_id,
        "posted_at": past_moment(posting.posted_at, zone, fetched_at),
        "updated_at": past_moment(posting.updated_at, zone, fetched_at),
        "valid_through": deadline(posting.valid_through, zone, fetched_at),
    }
    fields: Any = {
        name: {"cell": cell, "method": posting.method} for name, cell in stated.items() if cell
    }
    if posting.description_method and "description" in fields:
        fields["description"]["method"] = posting.description_method
    for name, rule in RULES.items():
        if name not in fields and (claim := rule(ad)):
            fields[name] = claim
    is_remote = "work_mode" in fields and fields["work_mode"]["cell"] == "remote"
    fields |= place_claims(posting, ad, is_remote)
    countries = {place.get("country") for place in fields.get("locations", {}).get("cell", ())}
    if "salary" not in fields and (pay := read_salary(ad, is_in_the_us=countries == {"US"})):
        fields["salary"] = pay
    if "valid_through" not in fields and (claim := read_deadline(ad, zone, fetched_at)):
        fields["valid_through"] = claim
    if "seniority" not in fields and fields.get("employment_type", {}).get("cell") == "internship":
        fields["seniority"] = fields["employment_type"] | {"cell": "intern"}
    return Observation(
        language=detect_language(ad.title, ad.body, clean_line(posting.language)),
        url=web_link(posting.url) or job.url,
        fields=fields,
    )


def _lines(values: list[Any]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(clean_line, values))))
