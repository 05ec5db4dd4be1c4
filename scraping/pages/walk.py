"""Walk a careers site: from its front page to its list of jobs, and then page by page."""

from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from scraping.adapters.base import Page
from scraping.contract.errors import Category, Problem, ScrapeError
from scraping.contract.hashing import digest
from scraping.contract.messages import JobRef, Request
from scraping.fetch.response import Response
from scraping.pages import pager
from scraping.pages.boards import embedded_job, job_feeds
from scraping.pages.classify import Kind, classify, is_html
from scraping.pages.document import Document
from scraping.pages.leads import CAREERS_PAGE, DETOUR, FRAME, JOBS, THE_LIST
from scraping.pages.model_links import offer_to_model
from scraping.pages.sites import Employer
from scraping.pages.survey import Survey
from scraping.urls import bare_host, plain_form

NO_PAGE = 204  # the status of a stand-in for a board's own page, which need not be read
MAX_GUESSES = 30
MAX_HOPS = 8
SPARE_LEADS = 2
USUAL_PATHS = ("/jobs", "/karriere", "/careers", "/emplois")
NO_LINKS = (
    "No job links were found on {url}. If a script draws the list, turn on the source's"
    " `needs_rendering`; if it is elsewhere, add that page instead."
)


class Step(NamedTuple):
    """Where a walk stands. It travels in its request's `state`."""

    number: int = 1  # of the page in its list
    jobs_so_far: int = 0
    visited: tuple[str, ...] = ()  # on the way to the list
    spare: tuple[str, ...] = ()  # leads to try if this one ends nowhere
    is_a_guess: bool = False  # no link to a careers page led here, so there may be no such page

    @classmethod
    def of(cls, request: Request) -> "Step":
        return cls(**request.state.get("step", {}))

    def request(self, url: str, chain: str) -> Request:
        return Request(url=url, chain=chain, state={"step": self._asdict()})


def read_page(response: Response, employer: Employer, selector: str) -> Page:
    request, step = response.request, Step.of(response.request)
    if response.status != NO_PAGE:
        judgement = classify(response, "listing")
        if step.is_a_guess and judgement.kind == Kind.GONE:
            return _dead_end(step)
        judgement.check()
        if not is_html(response):
            message = f"{response.url} is not a web page. Add the page that links to the jobs."
            raise ScrapeError(Category.NEEDS_SETUP, message)
    survey = Survey(response.document, employer, response.fetched_at, selector)
    page = Page(_items(survey), boards=survey.boards)
    if not survey.has_jobs and len(page.items) > MAX_GUESSES:
        del page.items[MAX_GUESSES:]
        _stop_short(
            page, f"No link is plainly a job's, so {MAX_GUESSES} were tried. Set a selector."
        )
    if not (survey.has_jobs or survey.boards):  # a feed closes nothing, so it is the last resort
        page.boards = job_feeds(survey.document)[:1]
    if page.items:
        _turn_the_page(page, survey, step, request)
    if step.number == 1 and (onward := _onward(survey, step)):
        page.next.append(onward)
        is_dead_end = onward.url in step.spare and survey.is_careers_page and not survey.has_jobs
        page.is_partial |= is_dead_end and not survey.hides_nothing
    elif not survey.has_jobs:
        _end_without_jobs(page, survey, step)
    if foreign := survey.jobs.foreign:
        host = bare_host(urlsplit(foreign[0].url))
        _note(page, f"Jobs on {host} are left out. To read them, add it to `allowed_hosts`.")
    else:
        offer_to_model(page, survey)
    return page


def _items(survey: Survey) -> list[Any]:
    document = survey.document
    if survey.is_an_ad:
        return [{"url": document.url}]
    is_guessing = not (survey.has_jobs or survey.boards or survey.says_it_has_no_jobs)
    leads = {lead.url for lead in survey.leads if lead.promise >= CAREERS_PAGE}
    if not survey.is_careers_page or any(
        lead.promise >= THE_LIST for lead in survey.leads if not lead.in_menu
    ):
        is_guessing = False
    guesses = [link for link in survey.jobs.guesses if is_guessing and link.url not in leads]
    items: list[Any] = [
        {"url": link.url, "title": link.title, "job": _embedded(link.url, document)}
        for link in [*survey.jobs.sure, *guesses]
    ]
    address = document.url.partition("#")[0]
    items += [
        {"url": f"{address}#{fragment}", "digest": digest(repr(raw))}
        for fragment, raw in survey.inline_ads.items()
    ]
    return items


def _embedded(url: str, document: Document) -> JobRef | None:
    job = embedded_job(url, document)
    return job and job.model_copy(update={"url": url})


def _turn_the_page(page: Page, survey: Survey, step: Step, request: Request) -> None:
    if survey.is_an_ad:
        return
    document, count = survey.document, step.jobs_so_far + len(page.items)
    url = pager.next_page(document, survey.other_links, step.number)
    if url and plain_form(urlsplit(url)) != survey.here:
        page.next.append(Step(step.number + 1, count).request(url, request.chain))
    elif pager.needs_a_click(document, step.number):
        _stop_short(page, "More jobs are loaded by a button, so only the first were read.")
    elif (total := pager.stated_total(document)) > count:
        _stop_short(page, f"The page speaks of {total} jobs, and links to {count}.")


def _onward(survey: Survey, step: Step) -> Request | None:
    visited = (*step.visited, survey.here)
    urls = [url for url in _ways(survey, step) if plain_form(urlsplit(url)) not in visited]
    if not urls or len(step.visited) >= MAX_HOPS:
        return None
    url, *spare = dict.fromkeys(urls)
    has_lead = any(lead.url == url and lead.promise > DETOUR for lead in survey.leads)
    is_a_guess = not has_lead and (step.is_a_guess or not step.visited)
    later = Step(visited=visited, spare=tuple(spare), is_a_guess=is_a_guess)
    return later.request(url, chain=url)


def _ways(survey: Survey, step: Step) -> list[str]:
    def promising(least: int) -> list[str]:
        return [lead.url for lead in survey.leads if lead.promise >= least][: 1 + SPARE_LEADS]

    if survey.is_front_page:
        if found := promising(CAREERS_PAGE):
            return [*found, *step.spare]
        if survey.boards or survey.has_jobs:
            return []
        usual = [urljoin(survey.document.url, path) for path in USUAL_PATHS]
        return [*step.spare] if step.visited else [*promising(DETOUR)[:2], *usual]
    is_filtered = not step.visited and urlsplit(survey.document.url).query
    if survey.is_an_ad or (survey.has_jobs and is_filtered):
        return []
    if survey.has_jobs or survey.boards or survey.says_it_has_no_jobs:
        # These may be a few of the jobs, beside a link to all of them.
        return [
            lead.url
            for lead in survey.leads
            if lead.promise >= THE_LIST
            and lead.is_named
            and (lead.promise < FRAME or not survey.has_jobs)
            and not (lead.in_menu or survey.here.startswith(plain_form(urlsplit(lead.url))))
        ][:1]
    return [*promising(JOBS if survey.is_careers_page else CAREERS_PAGE), *step.spare]


def _end_without_jobs(page: Page, survey: Survey, step: Step) -> None:
    """Zero jobs are believed only if the page says so, or cannot be hiding any."""
    if survey.boards:
        _stop_short(page, f"Its jobs are on {survey.boards[0].url}. Switch to that board.")
    elif survey.jobs.foreign:
        page.is_partial = True
    elif not survey.says_it_has_no_jobs:
        is_plain = survey.hides_nothing and survey.is_careers_page and step.number == 1
        page.is_partial |= not is_plain or survey.is_front_page or len(step.visited) >= MAX_HOPS
        if not page.items and step.number == 1:
            _note(page, NO_LINKS.format(url=survey.document.url))


def _dead_end(step: Step) -> Page:
    if step.spare:
        later = step._replace(spare=tuple(step.spare[1:]))
        return Page([], next=[later.request(step.spare[0], chain=step.spare[0])])
    page = Page([])
    _stop_short(page, f"No careers page was found on {step.visited[0]}. Add its URL instead.")
    return page


def _stop_short(page: Page, why: str) -> None:
    page.is_partial = True
    _note(page, why)


def _note(page: Page, message: str) -> None:
    page.note = Problem(category=Category.INCOMPLETE, message=message)
