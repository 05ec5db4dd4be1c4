"""SAP SuccessFactors: career sites on the employer's domain, and the older portal on SAP's."""

from typing import Any
from urllib.parse import SplitResult

from scraping.adapters.base import Adapter, Entry, Page, Payload
from scraping.adapters.successfactors.career_site import CareerSite
from scraping.adapters.successfactors.portal import Portal, is_portal
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Posting

PORTAL, CAREER_SITE = Portal(), CareerSite()


class SuccessFactors(Adapter):
    family = "successfactors"
    label = "SuccessFactors"
    domains = Portal.domains + CareerSite.domains
    risk = "medium"
    issues_requisitions = True

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        return PORTAL.detect(url) or CAREER_SITE.detect(url)

    def detect_in_page(self, url: str, html: str) -> list[Board]:
        return CAREER_SITE.detect_in_page(url, html)

    def first_page(self, board: Board) -> Request:
        return _variant(board).first_page(board)

    def load(self, board: Board, request: Request, web: Web) -> Response:
        return _variant(board).load(board, request, web)

    def discover(self, board: Board, response: Response) -> Page:
        return _variant(board).discover(board, response)

    def entry(self, board: Board, item: Any) -> Entry | None:
        return _variant(board).entry(board, item)

    def fetch(self, job: JobRef, web: Web) -> Payload | JobRef:
        return _variant(job.board).fetch(job, web)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        return _variant(job.board).parse(job, raw)


def _variant(board: Board) -> Adapter:
    return PORTAL if is_portal(board) else CAREER_SITE


adapter = SuccessFactors()
