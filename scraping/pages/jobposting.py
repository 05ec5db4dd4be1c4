"""schema.org JobPosting: which node is the page's own, and what it says."""

import re
from datetime import datetime, timedelta
from operator import itemgetter
from typing import Any
from urllib.parse import urlsplit

from scraping.contract.vocabulary import Experience, Method
from scraping.normalize.posting import Pay, Place, Posting
from scraping.normalize.text import TAG, clean_line, html_to_text, text_to_html
from scraping.pages.document import Document, line_of
from scraping.pages.structured import Node, listed, postings
from scraping.pages.words import plain
from scraping.urls import plain_form

# Signed image links and the like change with every fetch, and say nothing of the job.
VOLATILE = frozenset("@context @id image logo mainEntityOfPage potentialAction url".split())
PLACEHOLDER = re.compile(
    r"unavailable|n/?a|null|none|undefined|-+|(\d+|multiple|mehrere) (locations|standorte)", re.I
)
MORE_TEXT = (
    "responsibilities",
    "qualifications",
    "educationRequirements",
    "experienceRequirements",
    "skills",
    "jobBenefits",
)
JUST_NOW = timedelta(minutes=2)


def find_posting(document: Document) -> Node | None:
    """The page's own posting, and not one of the "similar jobs" beside it."""
    if not (nodes := [node for node in document.view(postings) if title_of(node.data)]):
        return None
    here = {_comparable(document.url), _comparable(document.link("canonical"))} - {""}
    headings = [line_of(h) for h in document.body.iter("h1")][:5]
    names = [f" {plain(name)} " for name in (*headings, document.title)]
    ids = set(re.findall(r"[^\W_]+", document.url))

    def fit(node: Node) -> tuple[bool, bool, bool, bool, bool]:
        title = f" {plain(title_of(node.data))} "
        return (
            _comparable(url_of(node.data, document)) in here,
            _identifier(node.data) in ids,
            title in names,
            any(title in name for name in names),
            bool(node.data.get("description")),
        )

    signs, best = max(zip(map(fit, nodes), nodes, strict=True), key=itemgetter(0))
    if any(signs[:4]):
        return best
    is_alone = len({plain(title_of(node.data)) for node in nodes}) == 1
    # A lone posting's `url` is often the employer's home page, but never another job's.
    theirs, ours = urlsplit(url_of(best.data, document)), urlsplit(document.url)
    is_elsewhere = theirs.hostname == ours.hostname and bool(theirs.path.strip("/"))
    return best if is_alone and not (is_elsewhere and headings) else None


def title_of(data: dict[str, Any]) -> str:
    return _text(data.get("title")) or _text(data.get("name"))


def url_of(data: dict[str, Any], document: Document) -> str:
    return document.resolve(_text(data.get("url")))


def description_of(data: dict[str, Any]) -> str:
    """Some sites give only the opening as `description`, and the rest under other names."""
    text = html_to_text(_markup(data.get("description")))
    for more in (html_to_text(_markup(data[name])) for name in MORE_TEXT if name in data):
        if not PLACEHOLDER.fullmatch(more) and plain(more)[:80] not in plain(text):
            text = f"{text}\n{more}"
    return text.strip()


def lasting(data: dict[str, Any], fetched_at: datetime) -> dict[str, Any]:
    """The node without what changes from one fetch to the next."""
    kept: dict[str, Any] = _without_volatile(data)
    if "description" in kept:
        kept["description"] = text_to_html(html_to_text(_markup(kept["description"])))
    # Some sites date each ad at the moment of the request, and its deadline from there.
    if _is_just_now(posted := _text(kept.get("datePosted")), fetched_at):
        del kept["datePosted"]
        if _text(kept.get("validThrough"))[11:19] == posted[11:19]:
            del kept["validThrough"]
    return kept


def to_posting(data: dict[str, Any], method: Method = "json-ld") -> Posting:
    """Pure."""
    is_remote = "TELECOMMUTE" in _texts(data.get("jobLocationType")).upper()
    return Posting(
        title=title_of(data),
        description=text_to_html(description_of(data)),
        method=method,
        language=_text(data.get("inLanguage")),
        company=_text(data.get("hiringOrganization")),
        places=[place for stated in listed(data.get("jobLocation")) for place in _places(stated)],
        applicant_regions=[_text(r) for r in listed(data.get("applicantLocationRequirements"))],
        work_mode="remote" if is_remote else None,
        pay=_pay(data),
        experience=_experience(data.get("experienceRequirements")),
        labels=[
            ("Employment type", _texts(data.get("employmentType")).replace("_", " ")),
            ("Workload", _texts(data.get("workHours"))),
        ],
        industry=_text(data.get("industry")),
        department=_text(data.get("employmentUnit")),
        source_job_id=_identifier(data)[:200],
        posted_at=_text(data.get("datePosted")),
        updated_at=_text(data.get("dateModified")),
        valid_through=_text(data.get("validThrough")),
    )


def _first(value: Any) -> Any:
    return next(iter(listed(value)), None)


def _object(value: Any) -> dict[str, Any]:
    return found if isinstance(found := _first(value), dict) else {}


def _text(value: Any) -> str:
    """A thing may be given as its name, or as an object that has one."""
    if value is None:
        return ""
    if stated := _object(value):
        value = stated.get("name") or stated.get("@value") or stated.get("legalName")
    text = clean_line(_first(value))
    text = html_to_text(text).replace("\n", " ") if "</" in text else text
    return "" if PLACEHOLDER.fullmatch(text) else text


def _texts(value: Any) -> str:
    return ", ".join(filter(None, map(_text, listed(value))))


def _markup(value: Any) -> str:
    parts = [part.get("@value") if isinstance(part, dict) else part for part in listed(value)]
    texts = [part for part in parts if isinstance(part, str)]
    if len(texts) == 1:
        return texts[0]
    return "".join(
        f"<div>{text if TAG.search(text) else text_to_html(text)}</div>" for text in texts
    )


def _identifier(data: dict[str, Any]) -> str:
    stated = _object(data.get("identifier"))
    return _text(stated.get("value") if stated else data.get("identifier"))


def _places(stated: Any) -> list[Place]:
    if not isinstance(stated, dict):
        return [Place(name)] if (name := _text(stated)) else []
    places, geo = [], _object(stated.get("geo"))
    for address in listed(stated.get("address")) or [stated]:
        if not isinstance(address, dict):
            address = {"streetAddress": address}
        place = Place(
            city=_text(address.get("addressLocality")),
            region=_text(address.get("addressRegion")),
            country=_text(address.get("addressCountry")),
            postcode=_text(address.get("postalCode")),
            lat=geo.get("latitude"),
            lon=geo.get("longitude"),
        )
        if not (place.city or place.region or place.country):
            place.name = _text(address.get("streetAddress")) or _text(stated.get("name"))
        if place.name or place.city or place.region or place.country:
            places.append(place)
    return places


def _pay(data: dict[str, Any]) -> Pay:
    """The amount, its currency and its period may each stand at any of three levels."""
    outer = _object(data.get("baseSalary")) or {"value": data.get("baseSalary")}
    inner = _object(outer.get("value"))
    stated = {name: value for level in (outer, inner) for name, value in level.items() if value}
    exact = _first((inner or outer).get("value"))
    low, high = stated.get("minValue"), stated.get("maxValue")
    if not (low or high):
        ends = re.split(r"(?<=\d) ?[-–] ?(?=\d)", exact) if isinstance(exact, str) else [exact]
        low, high = ends[0], ends[-1]
    currency = _text(stated.get("currency")) or _text(data.get("salaryCurrency"))
    return Pay(low, high, currency, _text(stated.get("unitText")))


def _experience(stated: Any) -> Experience | None:
    months = _text(_object(stated).get("monthsOfExperience"))
    if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]+)?", months):
        return None
    years = round(float(months) / 12, 2)
    return {"min_years": int(years) if years.is_integer() else years}


def _without_volatile(value: Any, depth: int = 6) -> Any:
    if not isinstance(value, dict | list):
        return value
    if not depth:
        return None
    if isinstance(value, list):
        return [_without_volatile(part, depth - 1) for part in value]
    return {k: _without_volatile(v, depth - 1) for k, v in value.items() if k not in VOLATILE}


def _is_just_now(stated: str, fetched_at: datetime) -> bool:
    try:
        moment = datetime.fromisoformat(stated)
    except ValueError:
        return False
    return moment.tzinfo is not None and abs(moment - fetched_at) < JUST_NOW


def _comparable(url: str) -> str:
    return plain_form(urlsplit(url)) if url else ""
