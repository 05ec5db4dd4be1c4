"""The device's own loop, against a server that misbehaves."""

import time
from threading import Thread
from uuid import uuid4

import pytest

from scraping import adapters
from scraping.contract import devices as wire
from scraping.contract.messages import Kind, Message
from scraping.device import runner
from scraping.device.server import Server
from tests.support import careers
from tests.support.internet import Reply
from tests.support.product import wait_until
from tests.support.servers import handler_for, serving


class Broker:
    """Gives one lease. `answers` has what a route answers before it works, by its last word."""

    def __init__(self, message, **answers):
        self.answers, self.reports = answers, []
        self.waiting = [wire.Assignment(lease=uuid4(), message=message, wants_evidence=True)]

    def __call__(self, request):
        route = request.url.path.rpartition("/")[2]
        if route == "poll" and self.waiting:
            return Reply(wire.Orders(held=[], assignments=[self.waiting.pop()]).model_dump_json())
        if self.answers.get(route):
            return self.answers[route].pop()
        if route == "result":
            self.reports.append(wire.Report.model_validate_json(request.content))
        if route == "poll":
            held = wire.Poll.model_validate_json(request.content).running
            return Reply(wire.Orders(held=held, assignments=[]).model_dump_json())
        return Reply({"session": 1} if route == "sessions" else {})


@pytest.fixture
def run(internet, monkeypatch):
    monkeypatch.setattr(runner, "POLL_SECONDS", 0.05)
    internet.pages |= careers.ads()

    def until(broker, condition):
        with serving(handler_for(broker)) as url:
            device = runner.Runner(Server(url, "secret"), wire.Offer(), internet.providers())
            thread = Thread(target=device.run, daemon=True)
            thread.start()
            wait_until(condition)
            device.stop()
            thread.join(60)
            assert not thread.is_alive()

    return until


def reading(spacing=0):
    refs = [adapters.locate(url) for url in careers.JOB_URLS]
    return Message(kind=Kind.FETCH_DETAIL, spacing=spacing, seconds=600, jobs=refs)


def test_it_sends_a_result_again_and_without_evidence_that_failed(run):
    away = [Reply("Bad gateway", 502), Reply("A proxy's page", 404)]
    broker = Broker(reading(), result=away, upload=[Reply(status=500)])
    run(broker, lambda: broker.reports)
    [report] = broker.reports
    assert (len(report.result.readings), report.has_evidence) == (3, False)


def test_it_says_so_when_a_result_is_too_large(run):
    broker = Broker(reading(), result=[Reply({"code": "too_large", "detail": "Too large."}, 413)])
    run(broker, lambda: broker.reports)
    assert broker.reports[0].result.problem.category == "too_large"


def test_it_stops_fetching_before_a_lease_that_it_cannot_extend_runs_out(
    run, internet, monkeypatch
):
    monkeypatch.setattr(runner, "SAFE_SECONDS", 2)
    broker, started = Broker(reading(spacing=30), poll=[Reply(status=503)] * 1000), time.monotonic()
    run(broker, lambda: time.monotonic() - started > 2 and not broker.waiting)
    assert len(internet.requests) <= 1
    assert broker.reports == []
