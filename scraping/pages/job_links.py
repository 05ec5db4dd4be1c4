"""Which links of a page lead to jobs. Each job's own page has the last word."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum
from urllib.parse import urlsplit

from scraping import adapters
from scraping.contract.messages import JobRef
from scraping.pages.links import Link
from scraping.pages.pager import is_paging
from scraping.pages.paths import FOLDERS, Hint, ids_in, is_home, is_pdf_link, slug
from scraping.pages.sites import Employer, is_network
from scraping.pages.words import (
    APPLY,
    ERRAND,
    GENERIC,
    SECTION,
    SEEKING,
    is_about_jobs,
    plain,
    title_strength,
)

SHORTEST_LIST = 3
FOR_PRINT = re.compile(r"(?:^|&)(?:print|druck\w*)=|=(?:print|pdf)(?:&|$)", re.IGNORECASE)


class Odds(IntEnum):
    NO = 0
    UNKNOWN = 1  # only its neighbours can tell
    MAYBE = 2
    LIKELY = 3  # it names an occupation
    SURE = 4


@dataclass
class JobLinks:
    sure: list[Link] = field(default_factory=list)
    guesses: list[Link] = field(default_factory=list)  # only where nothing is sure
    foreign: list[Link] = field(default_factory=list)  # jobs on a site that is not the employer's


def job_links(links: list[Link], employer: Employer, *, is_front_page: bool = False) -> JobLinks:
    found = JobLinks()
    lists: dict[tuple[str, ...], list[tuple[Link, Odds]]] = defaultdict(list)
    for link in links:
        if known := adapters.detect(link.url):
            if isinstance(known, JobRef) and not adapters.get(known.board.family).needs_permission:
                found.sure.append(link)
        elif (chance := odds(link)) and employer.owns(link.url):
            lists[link.pattern].append((link, chance))
        elif chance == Odds.SURE and title_strength(link.title) and not is_network(link.url):
            found.foreign.append(link)
    likely: list[Link] = []
    for members in lists.values():
        sure = sum(chance == Odds.SURE for _, chance in members)
        named = sum(chance >= Odds.LIKELY for _, chance in members)
        is_job_list = 2 * named >= len(members) and (sure or (named > 1 and not is_front_page))
        for link, chance in members:
            if chance == Odds.SURE or (is_job_list and not link.in_menu):
                found.sure.append(link)
            elif chance == Odds.LIKELY:
                likely.append(link)
            elif chance == Odds.MAYBE or (link.title and (named or len(members) >= SHORTEST_LIST)):
                found.guesses.append(link)
    found.guesses = [] if is_front_page else [*likely, *found.guesses]
    if found.sure:
        folders = {_folder(link) for link in found.sure} - {""}
        beside = [g for g in found.guesses[len(likely) :] if _folder(g) in folders]
        found.sure = _without_twins([*found.sure, *found.guesses[: len(likely)], *beside])
        found.guesses = []
    return found


def odds(link: Link) -> Odds:
    strength, where = title_strength(link.title), link.hint
    is_errand = bool(link.labels) and all(map(ERRAND.within, link.labels))
    if where == Hint.NEVER or (is_errand and not strength) or is_paging(link):
        return Odds.NO
    if where == Hint.JOB_ID:
        return Odds.SURE
    if is_home(link.url) and not urlsplit(link.url).query:
        return Odds.NO
    name = slug(link.url)
    if max(strength, title_strength(name)) > 1:
        return Odds.SURE
    if is_pdf_link(link.url) and "job folder" in FOLDERS.kinds(f"{name} {link.title}"):
        return Odds.SURE
    is_section = not link.title and any(SECTION.exactly(t) or is_about_jobs(t) for t in link.labels)
    if where == Hint.AGAINST and link.title and not (link.in_menu or urlsplit(link.url).query):
        is_posted_as_news = SEEKING.within(name) or "job folder" in FOLDERS.kinds(name)
        return Odds.MAYBE if is_posted_as_news and not is_about_jobs(name) else Odds.NO
    if where == Hint.AGAINST or is_section:
        return Odds.NO
    strength = strength or (not link.title and title_strength(name))
    if link.in_menu:
        return Odds.SURE if strength and where == Hint.JOB else Odds.NO
    if where == Hint.JOB or (strength and where == Hint.CAREERS):
        return Odds.SURE
    if strength or (link.title and any(map(_says_apply, link.labels))):
        return Odds.LIKELY
    return Odds.MAYBE if where == Hint.CAREERS else Odds.UNKNOWN


def _says_apply(label: str) -> bool:
    return GENERIC.exactly(label) and APPLY.within(label)


def _folder(link: Link) -> str:
    return urlsplit(link.url).path.rstrip("/").rpartition("/")[0]


def is_attachment(link: Link) -> bool:
    """It may be all there is of a job. Beside the job's text, it is no second one."""
    return _is_form(link) or is_pdf_link(link.url)


def belongs_to(link: Link, titles: list[str]) -> bool:
    is_theirs = not title_strength(link.title) or plain(link.title) in map(plain, titles)
    return is_attachment(link) and is_theirs


def _is_form(link: Link) -> bool:
    name = slug(link.url)
    return APPLY.within(name) and not (title_strength(name) or adapters.detect(link.url))


def _without_twins(links: list[Link]) -> list[Link]:
    """A job's application form, print view or PDF copy is no second job."""
    extras = {x.key for x in links if is_attachment(x) or FOR_PRINT.search(urlsplit(x.url).query)}
    ads = [link for link in links if link.key not in extras] if extras else []
    ids, keys = {found for link in ads for found in ids_in(link.url)}, {link.key for link in ads}
    titles = {link.title for link in ads} - {""}

    def is_twin(link: Link) -> bool:
        if link.context in titles or link.key.partition("?")[0].removesuffix(".pdf") in keys:
            return True
        is_beneath = link.key.rpartition("/")[0] in keys
        return not is_pdf_link(link.url) and (is_beneath or not ids.isdisjoint(ids_in(link.url)))

    return [link for link in links if link.key not in extras or not is_twin(link)]
