from scraping.adapters.base import Adapter, Authority, Payload
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web


class CareersPage(Adapter):
    """Any URL that no other family knows."""

    family = "page"
    label = "Careers page"
    authority = Authority.PAGE
    risk = "medium"
    max_pages = 3

    def load(self, board: Board, request: Request, web: Web) -> Response:
        raise ScrapeError(Category.NEEDS_SETUP, "This is not a board of a supported family.")

    def fetch(self, job: JobRef, web: Web) -> Payload | JobRef:
        raise ScrapeError(Category.NOT_A_JOB, "This is not a job URL of a supported family.")


adapter = CareersPage()
