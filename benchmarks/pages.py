"""Is the time to read a page linear in its size? Run: python benchmarks/pages.py

Each page is read as a listing and as a job. Prints the CPU time per byte at 2 MB as a multiple
of that at 125 KB, for ordinary pages and for pages that are nothing but what some rule looks
for. Linear is 1; quadratic would be 16.
"""

import sys
import time
from contextlib import suppress

import httpx

from scraping.contract.errors import ScrapeError
from scraping.contract.messages import Request
from scraping.fetch.response import Response
from scraping.pages.reader import extract
from scraping.pages.sites import Employer
from scraping.pages.walk import read_page

URL = "https://www.talwerk.example/karriere"
SMALL, LARGE = 125_000, 2_000_000
MOST_GROWTH = 2.5
AD = (
    "<h3>Ihre Aufgaben</h3><p>Sie führen die Buchhaltung unserer Gruppe, erstellen die Abschlüsse"
    " und beraten die Leitung in allen Fragen der Finanzen.</p><p>Wir bieten ein gutes Team.</p>"
)
# About as much as stands between two links of a real page.
STYLING = f'<i class="{"icon-s text-grey " * 25}"></i>'
JSON_LD = '<script type="application/ld+json">'
# What the page begins with, and what it then repeats. NN is a running number.
PAGES = {
    "long ad": ("<h1>Buchhalter/in</h1>", AD),
    "job cards": (
        "",
        '<article class="card"><h3><a href="/stellen/NN">Koch NN, 80%</a></h3><p>Eine Stelle in'
        ' unserer Küche am See, per sofort.</p><a href="/stellen/NN/apply">Bewerben</a></article>',
    ),
    "inline ads": ("", f"<h2>Koch NN (m/w/d)</h2>{AD}"),
    "other links": ("", '<div><p>Etwas über Produkt NN</p><a href="/p/NN">Mehr</a></div>'),
    "one link": ("", '<a href="/karriere/a">Wort NN</a>'),
    "page links": ('<a href="/jobs/1">Koch</a>', '<a href="?page=NN">NN</a>'),
    "wrapped jobs": ("", '<a href="?gh_jid=NN">Koch</a> https://boards.greenhouse.io/a/jobs/NN '),
    "postings": ("", JSON_LD + '{"@type":"JobPosting","title":"Koch","description":"NN"}</script>'),
    "broken JSON-LD": (JSON_LD + '{"@type":"JobPosting",', '"a, /* \\ '),
    "microdata": ('<div itemtype="JobPosting">', '<p itemprop="description">Satz NN</p>'),
    "deep markup": ("", "<div>" * 500 + "Text NN" + "</div>" * 500),
    "notices": ("", "<p>Die Stelle, die Stelle, die Stelle ist nicht mehr klein.</p>"),
    "one word": ("", "stelle"),
    "script data": ("<script>", '{"url":"//cdn.example/NN.png","text":"lorem ipsum dolor"},'),
}


def page(start: str, unit: str, size: int) -> bytes:
    unit += STYLING * ("href" in unit)
    units = (unit.replace("NN", str(1000 + n)) for n in range(size // len(unit)))
    return f"<html><title>Karriere</title><body>{start}{''.join(units)}".encode()


def seconds_per_byte(body: bytes) -> float:
    response = Response(Request(url=URL), URL, 200, body, httpx.Headers())
    began = time.process_time()
    with suppress(ScrapeError):
        read_page(response, Employer([URL]), "")
    with suppress(ScrapeError):
        extract(response)
    return (time.process_time() - began) / len(body)


def main(names: list[str]) -> int:
    worst = 0.0
    for name in names or PAGES:
        seconds_per_byte(page(*PAGES[name], 10_000))  # loads the word lists
        small, large = (seconds_per_byte(page(*PAGES[name], size)) for size in (SMALL, LARGE))
        worst = max(worst, large / small)
        print(f"{name:16} {large / small:5.2f}x  {large * 1e6:6.2f} CPU-s per MB", flush=True)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
