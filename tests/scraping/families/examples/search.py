from scraping.adapters import search
from tests.scraping.families.example import Example
from tests.scraping.families.examples import greenhouse
from tests.support.services import CLOUD_KEY, FirecrawlServer, configure, firecrawl_error

BOARD = greenhouse.Board()


class Query(Example):
    url = "search:data engineer OR analyst"
    board_forms = ["Search:  Data Engineer OR Analyst"]
    other_urls = ["search:data engineer or analyst"]
    job_forms, jobs, malformed = BOARD.job_forms, BOARD.jobs, BOARD.malformed
    without_translations = "Each hit is read by its own family."
    expected = BOARD.expected
    jobs_for_three_pages = None
    verdict = "partial"

    def set_up(self, fixture, stack):
        self.firecrawl = stack.enter_context(FirecrawlServer(CLOUD_KEY).running())
        variables = {"FIRECRAWL_API_KEY": CLOUD_KEY, "FIRECRAWL_API_URL": self.firecrawl.url}
        configure(fixture("settings"), FIRECRAWL_MODE="cloud", **variables)
        fixture("monkeypatch").setattr(search, "ANSWER_SECONDS", 0)

    def publish(self, internet, jobs):
        BOARD.publish(internet, jobs)
        self.firecrawl.hits = [BOARD.url, *(f"{BOARD.url}/jobs/{job['id']}" for job in jobs)]

    def remove(self, internet):
        self.firecrawl.failure = firecrawl_error(400)
