"""What the shape of a URL says about the page behind it."""

import re
from enum import IntEnum
from itertools import dropwhile
from urllib.parse import SplitResult, parse_qsl, urlsplit

from scraping.pages.words import ERRAND, SECTION, Words, is_about_jobs, title_strength, url_words
from scraping.urls import bare_host, segments

LANGUAGE = re.compile(r"[a-z]{2}([-_][a-z]{2})?", re.IGNORECASE)
LANGUAGES = ("de", "fr", "it", "en")
JOB_PARAMETER = re.compile(
    r"(?:gh|ashby)_jid|jid|(?:job|stellen?|position|posting|vacancy|offre|offer|req|requisition"
    r"|opportunity|inserat|annonce)[_-]?(?:id|nr|no|ref|code)?|.*\[(?:job|stelle|offer)\w*\]",
    re.IGNORECASE,
)
ID_PARAMETER = re.compile(r"u?id|p|ref|nr|key|detail|item|\w+_?id|.*\[\w*(?:id|news)\]", re.I)
PAGE_PARAMETER = re.compile(
    r"(?:.*[_\[-])?(?:p|pg|pr|page|paged|seite|pagina|start|startrow|from|skip|\w*offset|\w*page"
    r"|page_?(?:no|nr|num|number|index))\]?",
    re.IGNORECASE,
)
SEARCH_PARAMETER = re.compile(
    r"q|s|query|term|search|suche|keywords?|sort\w*|order|filter.*|categor.*|kategorie|department"
    r"|location|team|office",
    re.IGNORECASE,
)
PAGE_IN_PATH = re.compile(r"/(?:page|seite|pagina|p)[/-]?(\d{1,4})(?:\.html?)?/?$", re.IGNORECASE)
ID_IN_PATH = re.compile(r"\d{4}|^\d+(?:\W|$)|\W\d+(?:\.\w+)?$|[0-9a-f]{8}-[0-9a-f]{4}", re.I)
NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|svg|ico|css|js|json|xml|rss|zip|docx?|xlsx?|pptx?|mp[34]|ics|vcf)$",
    re.IGNORECASE,
)
FOLDERS = Words("job folder", "careers folder", "other folder")
GROUP = Words("job group")


class Hint(IntEnum):
    NEVER = -2  # a file, a pager or an errand
    AGAINST = -1  # news, a section or a filter
    NONE = 0
    CAREERS = 1  # beneath a careers page, or named by nothing but an id
    JOB = 2  # where jobs are kept
    JOB_ID = 3  # and with an id, which outranks any sign of navigation


def hint(address: str) -> Hint:
    url = urlsplit(address)
    parts = _without_languages(_route(url))
    query = parse_qsl(url.query) + parse_qsl(url.fragment.partition("?")[2] or url.fragment)
    words = [url_words(part) for part in parts]
    name = words[-1] if words else ""
    if NOT_A_PAGE.search(url.path) or PAGE_IN_PATH.search(url.path):
        return Hint.NEVER
    if any(ERRAND.exactly(word) for word in words) or (
        ERRAND.within(name) and not has_id(parts[-1]) and not title_strength(name)
    ):
        return Hint.NEVER
    if any(JOB_PARAMETER.fullmatch(key) for key, _ in query):
        return Hint.JOB_ID
    above = {kind for word in words[:-1] for kind in _folder(word)}
    if "other folder" in above and "job folder" not in above:
        return Hint.AGAINST
    if _folder(bare_host(url).partition(".")[0]) - {"other folder"}:
        above.add("careers folder")
    around = (above | _folder(name)) - {"other folder"}
    if any(ID_PARAMETER.fullmatch(key) and _is_id(key, value) for key, value in query):
        return Hint.JOB_ID if "job folder" in around else Hint.JOB if around else Hint.CAREERS
    within = dropwhile(lambda part: "job folder" not in _folder(url_words(part)), parts)
    if any(map(has_id, within)):
        return Hint.JOB_ID
    if any(SEARCH_PARAMETER.fullmatch(key) for key, _ in query) and not any(map(has_id, parts)):
        return Hint.CAREERS if "job folder" in above else Hint.AGAINST
    if not name or SECTION.exactly(name) or is_about_jobs(name) or any(map(GROUP.exactly, words)):
        return Hint.NONE if query or is_pdf_link(address) else Hint.AGAINST
    if "job folder" in above or (above and has_id(parts[-1])):
        return Hint.JOB
    return Hint.CAREERS if around else Hint.NONE


def has_id(part: str) -> bool:
    return bool(ID_IN_PATH.search(part)) and not re.fullmatch(r"(?:\D*\W)?20[123]\d", part)


def ids_in(address: str) -> set[str]:
    url = urlsplit(address)
    return set(re.findall(r"\d+", f"{url.path} {url.query} {url.fragment}"))


def is_home(address: str) -> bool:
    """A site's front page, in any language."""
    url = urlsplit(address)
    names = (url_words(part) for part in _route(url) if not LANGUAGE.fullmatch(url_words(part)))
    return all(name in ("index", "home", "default", "startseite", "start") for name in names)


def is_pdf_link(address: str) -> bool:
    return urlsplit(address).path.lower().endswith(".pdf")


def slug(address: str) -> str:
    """The words of the last part of the path that has any."""
    names = (url_words(part) for part in reversed(_route(urlsplit(address))))
    return next((name for name in names if re.search("[a-z]{4}", name)), "")


def _route(url: SplitResult) -> list[str]:
    is_routed = url.fragment.startswith(("/", "!"))
    return segments(url) + (segments(urlsplit(url.fragment.lstrip("!/"))) if is_routed else [])


def _without_languages(route: list[str]) -> list[str]:
    """At the end of a path, two letters may as well name a job: /jobs/qa."""
    parts = [part for part in route if not LANGUAGE.fullmatch(part)]
    is_a_name = parts and len(route[-1]) == 2 and route[-1].lower() not in (*LANGUAGES, parts[-1])
    return [*parts, route[-1]] if is_a_name else parts


def _folder(name: str) -> set[str]:
    # In a long name, such as an article's, a word is there by chance.
    return (
        FOLDERS.kinds(name)
        if name.count(" ") < 4 and (name == "o" or " o " not in f" {name} ")
        else set()
    )


def _is_id(key: str, value: str) -> bool:
    if re.search("categor|depart|location|lang|session|team|office|client|company", key, re.I):
        return False
    return key != "p" or len(value) > 2  # WordPress numbers its posts so, and others their pages
