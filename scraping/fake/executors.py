"""Firecrawl and the model, answering for the invented sites."""

import json
import re
from urllib.parse import urljoin

import httpx

from scraping.contract.messages import Request
from scraping.fake import sites
from scraping.fetch.response import Response
from scraping.fetch.services.firecrawl import PAGE_PRICE, Firecrawl
from scraping.fetch.services.model import LanguageModel, Question
from scraping.urls import origin

HYBRID = re.compile(r"Ob Büro oder Küchentisch[^.]*")


class FakeFirecrawl(Firecrawl):
    def scrape(self, request: Request, proxy: str | None = None) -> tuple[Response, int]:
        status, content_type, body = sites.answer(request.url, run_scripts=True) or (404, "", b"")
        headers = httpx.Headers({"Content-Type": content_type})
        return Response(request, request.url, status, body, headers), PAGE_PRICE

    def map(self, url: str) -> list[str]:
        same = [site for site in sites.SITES if origin(site["url"]) == origin(url)]
        return [urljoin(url, job["path"]) for site in same for job in site.get("jobs", [])]

    def search(self, query: str, domains: list[str]) -> list[str]:
        return [
            f"{board}/jobs/{job.id}"
            for board, jobs in sites.EMBEDDED_BOARDS.items()
            for job in jobs
            if any(word in f"{job.title} {job.city}".lower() for word in query.split())
        ]

    def balance(self) -> int:
        return 1000

    def check_health(self) -> None:
        pass


class FakeModel(LanguageModel):
    def ask(self, question: Question) -> tuple[str, int]:
        titles = [job["title"] for site in sites.SITES for job in site.get("jobs", [])]
        answer: dict[str, object] = {}
        if question.name == "job_links":
            answer["jobs"] = [
                {"url": link["url"], "title": title}
                for link in json.loads(question.material)
                for title in titles
                if title in link["text"]
            ]
        elif words := HYBRID.search(question.material):
            answer["work_mode"] = {"value": "hybrid", "quote": words[0]}
        return json.dumps(answer), len(question.instructions + question.material) // 4
