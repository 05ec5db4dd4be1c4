from html import escape

from tests.scraping.families.example import ENGLISH, GERMAN, Example

SITE = "https://alpina.example"
PAGE = 2


class Rss(Example):
    url = f"{SITE}/stellen/feed/"
    board_forms = ["www.alpina.example/stellen/feed?utm_source=x"]
    other_urls = [f"{SITE}/stellen"]
    job_forms = [f"{SITE}/stellen/11", f"{SITE}/stellen/11/?utm_medium=rss"]
    jobs = [(11, "Gärtner:in 80%", GERMAN * 9), (12, "Parks & Gardens Lead", ENGLISH * 9)]
    expected = [
        {
            "title": "Gärtner:in 80%",
            "language": "de",
            "description": GERMAN * 9,
            "company": "Stadt Alpina",
            "locations": [{"city": "Aarau"}],
            "employment_type": "temporary",
            "posted_at": "2026-12-01T08:00:00Z",
        },
        {"title": "Parks & Gardens Lead", "language": "en"},
    ]
    without_translations = "A feed has no way to tie two items together."
    malformed = (19, "", "")
    jobs_for_three_pages = 2 * PAGE + 1
    verdict = "partial"
    can_import = False

    def publish(self, internet, jobs):
        def feed(request):
            start = int(request.url.params.get("from", 0))
            later = f"{self.url}?from={start + PAGE}" if start + PAGE < len(jobs) else ""
            return self.written(jobs[start:][:PAGE], later)

        internet.pages = {self.url: feed}

    def written(self, jobs, later):
        items = "".join(
            f"<item><title>{title}</title><guid>{SITE}/stellen/{number}</guid>"
            f"<description>Mehr&nbsp;dazu</description><c:encoded><![CDATA[{text}]]></c:encoded>"
            "<j:company>Stadt Alpina</j:company><j:location>Aarau</j:location>"
            "<j:job_type>Befristet</j:job_type>"
            "<pubDate>Tue, 01 Dec 2026 08:00:00 GMT</pubDate></item>"
            for number, title, text in jobs
        )
        spaces = 'xmlns:c="urn:c" xmlns:j="urn:j" xmlns:a="http://www.w3.org/2005/Atom"'
        return f'<rss {spaces}><channel><a:link rel="next" href="{later}"/>{items}</channel></rss>'

    def remove(self, internet):
        internet.pages[self.url] = "<html><h1>Welcome</h1></html>"

    def numbered(self, number):
        return number, f"Gardener {number}", ENGLISH * 9

    def is_middle_page(self, request):
        return request.url.params.get("from") == str(PAGE)


class Atom(Rss):
    url = f"{SITE}/jobs.atom"
    board_forms = []
    expected = [
        {"title": "Gärtner:in 80%", "description": GERMAN * 9, "posted_at": None}
        | {"updated_at": "2026-12-01T08:00:00Z"},
        {"title": "Parks & Gardens Lead"},
    ]

    def written(self, jobs, later):
        entries = "".join(
            f'<entry xml:base="/stellen/"><id>urn:job:{number}</id><title>{escape(title)}</title>'
            f'<link rel="edit" href="/edit"/><link href="{number}"/>'
            '<updated>2026-12-01T08:00:00Z</updated><content type="xhtml">'
            f'<div xmlns="http://www.w3.org/1999/xhtml"><p>{text}</p></div></content></entry>'
            for number, title, text in jobs
        )
        link = f'<link rel="next" href="{later}"/>'
        return f'<feed xmlns="http://www.w3.org/2005/Atom">{link}{entries}</feed>'
