"""Read any job page. A family whose ads are web pages subclasses `JobPageAdapter`."""

from typing import Any
from urllib.parse import unquote, urlsplit

from scraping.adapters.base import Adapter, Payload
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import JobRef, Request
from scraping.fetch.pdf import is_pdf, pdf_text
from scraping.fetch.response import Response
from scraping.fetch.routes import fetch_page
from scraping.fetch.web import Web
from scraping.normalize.posting import Posting
from scraping.normalize.text import text_to_html
from scraping.pages.ad_signs import SHORTEST_AD, is_an_ad, parts_of_an_ad, shows_an_ad
from scraping.pages.classify import classify, is_html
from scraping.pages.content import content, facts, own_facts
from scraping.pages.document import Document, line_of
from scraping.pages.jobposting import description_of, find_posting, lasting, to_posting
from scraping.pages.paths import Hint, hint, slug
from scraping.pages.words import AD_PARTS, APPLY, ERRAND, Words, could_be_a_title, title_strength

TEASER = 600  # characters
PDF_TITLE_LINES = 40
DEPARTMENT = Words("department")


class JobPageAdapter(Adapter):
    """It takes a job's URL on trust: the page need not read like an ad."""

    def fetch(self, job: JobRef, web: Web) -> Payload | JobRef:
        response = fetch_page(web, Request(url=job.url), "job")
        return Payload(extract(response), route=response.route)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        return [read_posting(raw)]


def extract(response: Response, *, is_trusted: bool = True) -> dict[str, Any]:
    """What a replay needs of a job page, and none of its markup. Raises if it holds no ad."""
    if is_pdf(response.body):
        return _from_pdf(response, is_trusted)
    classify(response, "job").check()
    if not is_html(response):
        raise ScrapeError(Category.NOT_A_JOB, "This is neither a web page nor a PDF.")
    document = response.document
    raw: dict[str, Any] = {"facts": own_facts(document), "language": document.language}
    if node := document.view(find_posting):
        raw |= {"method": node.method, "posting": lasting(node.data, response.fetched_at)}
        if _is_teaser(description_of(raw["posting"]), document):
            raw["text"] = document.view(content).text
        return raw
    own = document.view(content)
    if (is_trusted and own.title and len(own.text) >= SHORTEST_AD) or document.view(shows_an_ad):
        return raw | {"title": own.title, "text": own.text}
    raise ScrapeError(Category.NOT_A_JOB, "The page does not read like a job ad.")


def read_posting(raw: dict[str, Any]) -> Posting:
    """Pure: the Posting of what `extract` has kept."""
    if "posting" in raw:
        posting = to_posting(raw["posting"], raw["method"])
    else:
        posting = Posting(title=raw["title"], method="page")
    if "text" in raw:
        posting.description, posting.description_method = text_to_html(raw["text"]), "page"
    for name, value in raw.get("facts", []):
        if DEPARTMENT.exactly(name):
            posting.department = posting.department or value
        else:
            posting.labels.append((name, value))
    posting.language = posting.language or raw.get("language")
    posting.translations = raw.get("alternates", [])
    posting.apply_url = raw.get("apply_url")
    return posting


def apply_links(document: Document) -> list[str]:
    """Where the page's buttons send an applicant for this job."""
    found = []
    for link in document.body.iter("a"):
        label = line_of(link, 80)
        if APPLY.within(label) and not ERRAND.within(label):
            found.append(document.resolve(link.get("href", "")))
    return list(dict.fromkeys(filter(None, found)))


def _is_teaser(stated: str, document: Document) -> bool:
    if len(stated) >= TEASER or len(shown := document.view(content).text) < 2 * len(stated):
        return False
    return not stated or bool(parts_of_an_ad(shown) - parts_of_an_ad(stated) - {"apply", "terms"})


def _from_pdf(response: Response, is_trusted: bool) -> dict[str, Any]:
    text = pdf_text(response.body)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    heads = [
        line
        for line in lines[:PDF_TITLE_LINES]
        if could_be_a_title(line) and not AD_PARTS.within(line) and line[-1] not in ".,:;"
    ]
    in_name = set(slug(unquote(urlsplit(response.url).path)).split())

    def merit(line: str) -> int:
        is_named = any(
            word in in_name for word in slug(line.replace("/", " ")).split() if len(word) > 4
        )
        return 2 * title_strength(line) + is_named - 3 * (len(line.split()) > 12)

    title = max(heads, key=merit, default="")
    if not is_an_ad(title, text, Hint.JOB_ID if is_trusted else max(hint(response.url), Hint.NONE)):
        raise ScrapeError(Category.NOT_A_JOB, "The PDF does not read like a job ad.")
    return {"title": title, "text": text, "facts": facts(lines)}
