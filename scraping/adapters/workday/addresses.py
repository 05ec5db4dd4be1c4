"""Where a Workday site and its jobs are. A board's key is `{tenant}.{data centre}/{site}`."""

import re
from urllib.parse import SplitResult, quote, urlsplit

from scraping.adapters.base import job_ref
from scraping.adapters.keys import is_key
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.urls import bare_host, origin, segments

FAMILY = "workday"
HOST = re.compile(r"(?:([\w-]+)\.)?(wd\d+)\.myworkday(?:jobs|site)\.com")
LOCALE = re.compile(r"[a-z]{2}-[a-z]{2}|de|en|es|fr|it|nl|pt", re.IGNORECASE)
APPLYING = re.compile(r"/apply(/.*)?$|/$")
JOB_FOLDER = re.compile(r"/(?:job|details)/")


def detect(url: SplitResult) -> Board | JobRef | None:
    if not (host := HOST.fullmatch(bare_host(url))):
        return None
    path = segments(url)
    match path[1:] if path and LOCALE.fullmatch(path[0]) else path:
        case ["wday", "cxs", tenant, site, *rest] | ["recruiting", tenant, site, *rest]:
            pass
        case [site, *rest] if host[1] and site != "wday":
            tenant = host[1]
        case _:
            return None
    if not (is_key(tenant) and is_key(site)) or "." in site:
        return None
    prefix = "" if host[1] else f"/recruiting/{tenant.lower()}"
    key = f"{host[1] or tenant.lower().replace('_', '-')}.{host[2]}/{site.lower()}"
    board = Board(family=FAMILY, key=key, url=f"https://{host[0]}{prefix}/{site.lower()}")
    found_at = origin(url.geturl()) + APPLYING.sub("", url.path)
    return job_at(board, rest, "" if "cxs" in path else found_at) or board


def job_at(board: Board, path: list[str], url: str = "") -> JobRef | None:
    """`job/{place}/{title}_{id}`: the place and the title may change, the id does not."""
    path = path[1:] if path[:1] == ["jobs"] else path  # opened beside the list
    if "apply" in path:
        path = path[: path.index("apply")]
    if len(path) < 2 or path[0] not in ("job", "details"):
        return None
    if not (job_id := path[-1].partition("_")[2] if "_" in path[-1] else path[-1]):
        return None
    identity = f"https://{board.key.replace('/', '.myworkdayjobs.com/')}/job/_"
    url = url or "/".join([board.url, "job", *(quote(part, safe="") for part in path[1:])])
    return job_ref(board, identity + quote(job_id, safe=""), job_id, url)


def api_of(board: Board) -> str:
    path = segments(urlsplit(board.url))
    tenant = path[1] if len(path) > 1 else board.key.partition(".")[0]
    return f"{origin(board.url)}/wday/cxs/{tenant}/{path[-1]}"


def record_of(job: JobRef) -> str:
    return f"{api_of(job.board)}/job/{JOB_FOLDER.split(job.url, maxsplit=1)[1]}"


def send(board: Board, request: Request, web: Web) -> Response:
    """A hyphen in the host may stand for an underscore in the tenant. The task learns which."""
    api = api_of(board)
    start, tenant, site = api.rsplit("/", 2)
    spellings = [api, f"{start}/{tenant.replace('-', '_')}/{site}"]
    for spelling in dict.fromkeys(web.listings.get(api, spellings)):
        url, allow = spelling + request.url.removeprefix(api), (*request.allow, 303, 422)
        response = web.send(request.model_copy(update={"url": url, "allow": allow}))
        if response.status == 303:  # it passes, and following it would turn a POST into a GET
            raise response.unexpected("a redirect")
        if response.status != 422:
            web.listings[api] = [spelling]
            return response
    raise ScrapeError(Category.GONE, "Workday knows no such tenant in this data centre.")
