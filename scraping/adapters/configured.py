"""An HTML listing or a JSON API that a binding's config describes. See docs/sources.md."""

import re
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from scraping import adapters
from scraping.adapters.base import Authority, Entry, Page, Payload, job_ref
from scraping.adapters.payloads import dig, link_from
from scraping.adapters.recipes import Paging, Recipe, recipe_of, select, values
from scraping.contract.errors import Category, Problem, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.routes import fetch_page
from scraping.fetch.web import Web
from scraping.normalize.posting import Place, Posting
from scraping.pages.classify import classify
from scraping.pages.reader import JobPageAdapter
from scraping.urls import site, web_link

# These go by their names. The others are free text, which the rules read as in any ad.
PLAIN = "company department industry language apply_url posted_at updated_at valid_through".split()
LABELS = {
    "workload": "Workload",
    "employment_type": "Employment type",
    "work_mode": "Work mode",
    "seniority": "Seniority",
    "salary": "Salary",
}
NUMBER = re.compile(r"\d{1,3}(?:['’.,\s]\d{3}){1,2}(?!\d)|\d{1,9}")


class Configured(JobPageAdapter):
    family = "configured"
    label = "Configured source"
    authority = Authority.PAGE
    risk = "medium"
    max_pages = 200

    def check_config(self, config: dict[str, Any]) -> None:
        recipe_of(config)

    def rate_key(self, board: Board) -> str:
        api = web_link(dig(board.config, "request", "url"))
        return super().rate_key(board.model_copy(update={"url": api}) if api else board)

    def load(self, board: Board, request: Request, web: Web) -> Response:
        recipe = _recipe(board)
        if not request.state:  # `first_page` may not fail, and a wrong config has to
            first = Request(url=recipe.request.url or board.url, body=recipe.request.body)
            request = _turned(first, recipe.paging, None) if recipe.paging else first
        if recipe.format == "json" or request.body is not None:
            return web.send(request)
        return fetch_page(web, request, "listing")

    def discover(self, board: Board, response: Response) -> Page:
        recipe, is_first = _recipe(board), not response.request.state.get("seen")
        if response.status == 404:
            return Page([])
        if recipe.format == "json":
            root = response.json()
            found = select(root, recipe.items)
        else:
            if response.body.strip()[:1] in (b"{", b"["):
                raise _wrong('The answer is JSON. Set "format": "json".')
            classify(response, "listing").check()
            root = response.document.root
            found = select(root, recipe.items)
        if not isinstance(found, list):
            raise _wrong(f"`items` ({recipe.items}) does not give a list.")
        base = response.url if recipe.format == "html" else board.url
        items = [_item(each, recipe, response, base) for each in found]
        total = _total(values(root, recipe.total)) if recipe.total else None
        if items and not any(item["url"] for item in items):
            raise _wrong(f"None of the {len(items)} items has a link. Check `fields`.")
        is_unexplained = is_first and not items and recipe.format == "html" and total != 0
        if is_unexplained and not (recipe.empty and select(root, recipe.empty)):
            raise _wrong(f"`items` ({recipe.items}) matches nothing on the page.")
        page = Page(items, total, repeats_at_end=bool(recipe.paging and recipe.paging.parameter))
        if is_first and recipe.total and total is None and items:
            message = f"`total` ({recipe.total}) finds no number, so the list may be cut short."
            page.gap = Problem(category=Category.NEEDS_SETUP, message=message)
        if recipe.paging and items:
            page.next = _next(response, root, recipe.paging, len(items), total)
        return page

    def entry(self, board: Board, item: Any) -> Entry:
        if not item["url"]:
            raise ValueError("it has no link")
        job = adapters.locate(item["url"])
        if job.board.family != adapters.PAGE or site(job.url) != site(board.url):
            # Only its own site may speak for a job, so it is read there.
            return Entry(job, item, parse=False, needs_detail=True)
        needs_detail = bool(board.config.get("detail")) or not (
            item.get("description") and item.get("title")
        )
        own = job_ref(board, job.identity_url, "", job.url)
        return Entry(own, item, parse="title" in item, needs_detail=needs_detail)

    def fetch(self, job: JobRef, web: Web) -> Payload | JobRef:
        if not job.board.config.get("detail"):
            return super().fetch(job, web)
        response = fetch_page(web, Request(url=job.url), "job")
        classify(response, "job").check()
        picked = _picked(response.document.root, _recipe(job.board).detail, response.url)
        if "title" not in picked:
            raise _wrong("`detail.title` matches nothing on the job's page.")
        return Payload(picked | {"picked_from": "page"}, route=response.route)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        if "picked_from" not in raw:
            return super().parse(job, raw)
        return [
            Posting(
                title=raw["title"],
                description=raw.get("description"),
                method=raw["picked_from"],
                teaser="description" not in raw or raw.get("has_detail", False),
                places=[
                    Place(name, country=raw.get("country")) for name in raw.get("location", [None])
                ],
                labels=[(label, raw.get(name)) for name, label in LABELS.items()],
                source_job_id=raw.get("id"),
                **{name: raw.get(name) for name in PLAIN},
            )
        ]


def _recipe(board: Board) -> Recipe:
    try:
        return recipe_of(board.config)
    except ValueError as error:
        raise _wrong(str(error)) from None


def _wrong(message: str) -> ScrapeError:
    return ScrapeError(Category.NEEDS_SETUP, message)


def _total(texts: list[str]) -> int | None:
    """The largest number, as in "1–20 of 95". One that is too small would cut the list short."""
    numbers = (number for text in texts for number in NUMBER.findall(text))
    return max((int(re.sub(r"\D", "", number)) for number in numbers), default=None)


def _item(found: Any, recipe: Recipe, response: Response, base: str) -> dict[str, Any]:
    item = _picked(found, recipe.fields, base)
    if recipe.url_template and "id" in item:
        item["url"] = link_from(
            base, recipe.url_template.replace("{id}", quote(item["id"], safe=""))
        )
    method = "api" if recipe.format == "json" else "page"
    language = response.document.language if recipe.format == "html" else ""
    return (
        {"url": "", "language": language}
        | item
        | {"picked_from": method, "has_detail": bool(recipe.detail)}
    )


def _picked(within: Any, fields: dict[Any, str], base: str) -> dict[str, Any]:
    picked: dict[str, Any] = {}
    for name, expression in fields.items():
        if not (texts := values(within, expression, as_markup=name == "description")):
            continue
        if name == "description":
            picked[name] = "\n".join(texts)
        elif name.endswith("url"):
            picked[name] = link_from(base, texts[0])
        elif name == "location":
            picked[name] = texts
        else:
            picked[name] = ", ".join(texts) if name in LABELS else texts[0]
    return picked


def _next(
    response: Response, root: Any, paging: Paging, size: int, total: int | None
) -> list[Request]:
    request = response.request
    state = {
        "seen": request.state.get("seen", 0) + size,
        "pages": request.state.get("pages", 0) + 1,
    }
    request = Request(url=request.url, body=request.body, state=state)
    if paging.next:
        links = [link_from(response.url, link) for link in values(root, paging.next)]
        return [request.model_copy(update={"url": url}) for url in links[:1] if url]
    if paging.cursor:
        return [_turned(request, paging, cursor) for cursor in values(root, paging.cursor)[:1]]
    if total is None:
        request.allow = (404,)  # it may be past the last page
    return [] if total is not None and state["seen"] >= total else [_turned(request, paging, None)]


def _turned(request: Request, paging: Paging, cursor: str | None) -> Request:
    """The request with its page's number or cursor: in the body if it has one, else in the URL."""
    if not paging.parameter or (paging.cursor and cursor is None):
        return request
    done = request.state.get("pages" if paging.counts == "pages" else "seen", 0)
    mark = {paging.parameter: cursor or paging.first + done}
    if request.body is not None:
        return request.model_copy(update={"body": request.body | mark})
    url = urlsplit(request.url)
    pairs = [p for p in parse_qsl(url.query, keep_blank_values=True) if p[0] != paging.parameter]
    return request.model_copy(
        update={"url": url._replace(query=urlencode([*pairs, *mark.items()])).geturl()}
    )


adapter = Configured()
