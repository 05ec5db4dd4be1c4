"""The careers sites in sites.toml."""

import tomllib
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from scraping.fake.boards import Answer
from scraping.fake.payloads import FakeJob

HERE = Path(__file__).parent
_DEMO = tomllib.loads((HERE / "sites.toml").read_text("utf-8"))
SITES: list[dict[str, Any]] = _DEMO["sites"]
SEARCH: str = _DEMO["search"]
# Boards that are no source at first: a search finds their jobs, and a careers page suggests them.
EMBEDDED_BOARDS = {
    site["board"]: [FakeJob(company=site["name"], **job) for job in site["postings"]]
    for site in SITES
    if "board" in site
}


def answer(url: str, *, run_scripts: bool = False) -> Answer | None:
    for site in SITES:
        if url == site["url"]:
            return _page(site, site["heading"], _listing(site, run_scripts))
        for job in site.get("jobs", []):
            if url == urljoin(site["url"], job["path"]):
                if "file" in job:
                    return 200, "application/pdf", (HERE / job["file"]).read_bytes()
                return _page(site, job["title"], job["text"])
    return None


def _listing(site: dict[str, Any], run_scripts: bool) -> str:
    if site["kind"] == "embedded":
        key = site["board"].rpartition("/")[2]
        return f'<script src="https://boards.greenhouse.io/embed/job_board/js?for={key}"></script>'
    if site["kind"] == "drawn" and not run_scripts:
        return '<div id="app"></div><script src="/app.js"></script>'
    row = '<li><a href="{path}">{title}</a></li>'
    if site["kind"] == "untitled":
        row = '<li>{title} <a href="{path}"><img src="/arrow.svg"></a></li>'
    rows = (row.format(path=job["path"], title=escape(job["title"])) for job in site["jobs"])
    return f"<ul>{''.join(rows)}</ul>"


def _page(site: dict[str, Any], heading: str, content: str) -> Answer:
    head = f"<title>{escape(heading)} | {escape(site['name'])}</title>"
    head += f'<meta property="og:site_name" content="{escape(site["name"])}">'
    body = f"<main><h1>{escape(heading)}</h1>{content}</main>"
    markup = f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"
    return 200, "text/html; charset=utf-8", markup.encode()
