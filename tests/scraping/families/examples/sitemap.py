from tests.scraping.families.examples import page
from tests.support.internet import Reply
from tests.support.pages import SITE

NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


class Index(page.Pages):
    """The same jobs, two to a map, under an index."""

    url = f"{SITE}/sitemap.xml"
    board_forms = ["talwerk.example/sitemap.xml"]
    other_urls = [SITE, f"{SITE}/sitemap.html"]
    verdict = "partial"
    translated = page.Pages.translated

    def publish(self, internet, jobs):
        internet.pages |= {SITE + path: body for path, _, body in jobs}
        maps = ""
        for start in range(0, len(jobs), 2):
            paths = ["/produkte/saege", *(path for path, *_ in jobs[start : start + 2])]
            urls = "".join(f"<url><loc>{SITE}{path}</loc></url>" for path in paths)
            internet.pages[f"{SITE}/map-{start}.xml"] = (
                f'<urlset xmlns="{NAMESPACE}">{urls}</urlset>'
            )
            maps += f"<sitemap><loc>{SITE}/map-{start}.xml</loc></sitemap>"
        internet.pages[self.url] = Reply(f'<sitemapindex xmlns="{NAMESPACE}">{maps}</sitemapindex>')

    def is_middle_page(self, request):
        return request.url.path == "/map-2.xml"
