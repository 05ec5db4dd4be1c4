"""What one page of a careers site offers: jobs, boards, a next page, or a way onward."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from scraping import adapters
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board
from scraping.pages import boards as embedded
from scraping.pages.ad_signs import CORE, parts_of_an_ad, shows_an_ad
from scraping.pages.document import Document, line_of
from scraping.pages.inline import inline_ads
from scraping.pages.job_links import JobLinks, belongs_to, is_attachment, job_links
from scraping.pages.jobposting import find_posting, title_of, url_of
from scraping.pages.leads import CAREERS_PAGE, Lead, leads, promise_of_label
from scraping.pages.links import Link, links
from scraping.pages.pager import is_paging
from scraping.pages.paths import Hint, hint, is_home, slug
from scraping.pages.sites import Employer
from scraping.pages.structured import postings
from scraping.pages.words import CAREERS, Words, is_about_jobs, plain, title_strength, url_words
from scraping.urls import bare_host, plain_form

NO_JOBS = Words("no jobs")
WAITING = Words("needs script", "loading")


@dataclass
class Survey:
    document: Document
    employer: Employer
    fetched_at: datetime
    selector: str = ""
    here: str = field(init=False)

    def __post_init__(self) -> None:
        self.here = plain_form(urlsplit(self.document.url))

    @cached_property
    def is_front_page(self) -> bool:
        """Of the employer's site. That of a job portal is a careers page."""
        url = urlsplit(self.document.url)
        is_portal = CAREERS.within(url_words(bare_host(url))) or is_about_jobs(self.document.title)
        return is_home(self.document.url) and not (url.query or is_portal or self.selector)

    @cached_property
    def is_careers_page(self) -> bool:
        names = [self.document.title, slug(self.document.url), url_words(self.here)]
        return any(map(CAREERS.within, [*names, *map(line_of, self.document.body.iter("h1"))]))

    @cached_property
    def links(self) -> list[Link]:
        return [link for link in self.document.view(links) if link.key != self.here]

    @cached_property
    def jobs(self) -> JobLinks:
        """Without the forms and PDF copies of the ads that stand on the page itself."""
        found = self._linked
        if titles := [raw["title"] for raw in self.inline_ads.values() if "title" in raw]:
            return replace(found, sure=[x for x in found.sure if not belongs_to(x, titles)])
        return found

    @cached_property
    def _linked(self) -> JobLinks:
        if self.selector:
            return self._selected()
        found = job_links(self.links, self.employer, is_front_page=self.is_front_page)
        keys = {self.here, *(link.key for link in found.sure)}
        for _, data in self.document.view(postings):
            link = Link(url_of(data, self.document), [title_of(data)])
            is_ours = link.url and (adapters.detect(link.url) or self.employer.owns(link.url))
            if is_ours and link.key not in keys and not is_home(link.url):
                found.sure.append(link)
                keys.add(link.key)
        return found

    @cached_property
    def other_links(self) -> list[Link]:
        keys = {link.key for link in self.jobs.sure}
        return [link for link in self.links if link.key not in keys]

    @cached_property
    def is_an_ad(self) -> bool:
        """One job's own page can be a source too."""
        where, document = hint(self.document.url), self.document
        if where >= Hint.CAREERS and len(document.view(postings)) == 1:
            return document.view(find_posting) is not None
        return where >= Hint.JOB and len(self._linked.sure) < 2 and document.view(shows_an_ad)

    @cached_property
    def inline_ads(self) -> dict[str, dict[str, Any]]:
        """Beside links to jobs, only whole ads that plainly are none of those."""
        linked = self._linked.sure
        if self.is_an_ad or self.selector:
            return {}
        if not linked:
            return inline_ads(self.document, self.fetched_at)
        pages = [link.title for link in linked if not is_attachment(link)]
        if not (all(map(title_strength, pages)) and parts_of_an_ad(self.document.text) >= CORE):
            return {}
        names = f" {' '.join(map(plain, pages))} "
        return {
            fragment: raw
            for fragment, raw in inline_ads(self.document, self.fetched_at).items()
            if "title" in raw
            and parts_of_an_ad(raw["text"]) >= CORE
            and f" {max(plain(raw['title']).split(), key=len, default='')} " not in names
        }

    @property
    def has_jobs(self) -> bool:
        return bool(self.jobs.sure or self.is_an_ad or self.inline_ads)

    @cached_property
    def leads(self) -> list[Lead]:
        found = [] if self.selector else leads(self.document, self.other_links, self.employer)
        path = self.here.partition("?")[0]
        return [
            lead
            for lead in found
            if (key := plain_form(urlsplit(lead.url))) != self.here
            and (lead.is_named or not key.startswith(f"{path}?"))
        ]

    @cached_property
    def boards(self) -> list[Board]:
        """A front page may link to anyone's board. There, only its way to the careers counts."""
        if not (self.is_front_page and any(lead.promise >= CAREERS_PAGE for lead in self.leads)):
            return self.document.view(embedded.boards)
        named = (link.url for link in self.links if promise_of_label(link) >= CAREERS_PAGE)
        return embedded.distinct_boards(filter(None, map(adapters.detect, named)))

    @cached_property
    def says_it_has_no_jobs(self) -> bool:
        lines = [line for line in self.document.text.splitlines() if len(line) < 400]
        sentences = (part for line in lines for part in line.replace("?", "?\n").splitlines())
        is_said = any(NO_JOBS.within(part) and not part.endswith("?") for part in sentences)
        return is_said and not any(len(line) < 60 and WAITING.within(line) for line in lines)

    @property
    def hides_nothing(self) -> bool:
        """With no script or frame, what the page lists is all that it has."""
        return not (self.document.runs_scripts or embedded.frames(self.document))

    def _selected(self) -> JobLinks:
        """Within the operator's selector, every link that could be a job's is taken for one."""
        from bs4 import BeautifulSoup

        parts = BeautifulSoup(self.document.html, "lxml").select(self.selector)
        if not parts and not self.says_it_has_no_jobs:
            message = f"The selector {self.selector!r} matches nothing on {self.document.url}."
            raise ScrapeError(Category.NEEDS_SETUP, message)
        anchors = (a for part in parts for a in (part, *part.select("[href], [data-href]")))
        urls = (
            self.document.resolve(str(a.get("href") or a.get("data-href") or "")) for a in anchors
        )
        keys = {plain_form(urlsplit(url)) for url in urls if url}
        inside = [link for link in self.links if link.key in keys]
        found = job_links(inside, self.employer)
        known = {link.key for link in found.sure}
        found.sure += [
            link
            for link in inside
            if link.key not in known
            and link.title
            and link.hint != Hint.NEVER
            and not is_paging(link)
            and self.employer.owns(link.url)
        ]
        found.guesses = []
        return found
