"""Made-up careers pages and job pages."""

import json

import httpx

from scraping.contract.messages import Request
from scraping.fetch.response import Response
from tests.support.internet import Reply

SITE = "https://www.talwerk.example"
PAGE = f"{SITE}/stellen"
JOBS = {"/stellen/koch": "Koch", "/stellen/maler": "Maler"}
SCRIPT = '<script src="/assets/site.js"></script>'
AD = (
    "<p>Für unseren Betrieb am See suchen wir per sofort eine zuverlässige Person.</p>"
    "<h3>Ihre Aufgaben</h3><ul><li>Sie planen die Arbeit der Woche</li>"
    "<li>Sie betreuen unsere Kundschaft</li></ul>"
    "<h3>Ihr Profil</h3><ul><li>Freude an der Arbeit im Team</li></ul>"
)
ABOUT = (
    "<p>Seit drei Generationen bauen wir im Tal Maschinen, die in der ganzen Welt laufen. Unsere"
    " Kundschaft schätzt die kurzen Wege, die saubere Arbeit und den Dienst nach dem Kauf, und"
    " unsere Leute bleiben im Schnitt zwölf Jahre bei uns.</p>"
)


def html(main, title="Talwerk", head="", menu=""):
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body>"
        f'<header><nav><a href="/">Start</a><a href="/produkte">Produkte</a>{menu}</nav></header>'
        f"<main>{main}</main>"
        '<footer><a href="/impressum">Impressum</a> Talwerk AG, Seeweg 1</footer></body></html>'
    )


def link(url, label):
    return f'<a href="{url}">{label}</a>'


def frame(url):
    return f'<iframe src="{url}"></iframe>'


def greenhouse_widget(key):
    return f'<script src="https://boards.greenhouse.io/embed/job_board/js?for={key}"></script>'


def listing(jobs, after="", head=SCRIPT):
    """`jobs` maps each link's URL to its label."""
    rows = "".join(f"<li>{link(url, label)}</li>" for url, label in jobs.items())
    return html(f"<h1>Offene Stellen</h1><ul>{rows}</ul>{after}", "Offene Stellen | Talwerk", head)


def job_page(title, text=AD, head=""):
    return html(f"<h1>{title}</h1>{text}", f"{title} | Talwerk", head)


def posting(title, **more):
    return {"@type": "JobPosting", "title": title, "description": AD} | more


def json_ld(data):
    block = data if isinstance(data, str) else json.dumps(data)
    return f'<script type="application/ld+json">{block}</script>'


def urlset(*entries, namespace="http://www.sitemaps.org/schemas/sitemap/0.9"):
    urls = "".join(f"<url>{e if '<' in e else f'<loc>{e}</loc>'}</url>" for e in entries)
    return f'<urlset xmlns="{namespace}" xmlns:x="http://www.w3.org/1999/xhtml">{urls}</urlset>'


def redirect(url):
    return Reply(status=302, headers={"Location": url})


def response(body, url=f"{SITE}/stellen/koch", status=200, asked=None, charset="utf-8"):
    content_type = f"text/html; charset={charset}" if charset else "text/html"
    body = body.encode() if isinstance(body, str) else body
    headers = httpx.Headers({"Content-Type": content_type})
    return Response(Request(url=asked or url), url, status, body, headers)


def publish(internet, jobs, at=PAGE, after=""):
    """A listing, and a page for each of its jobs."""
    internet.pages[at] = listing(jobs, after)
    for path, title in jobs.items():
        internet.pages[str(httpx.URL(at).join(path))] = job_page(title)
