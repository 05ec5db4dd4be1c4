"""Devices and workers that a test moves one step at a time, over the real routes."""

import httpx
from django.test import Client

from observations import evidence
from runs import broker, planner
from runs.devices import enrolment
from runs.messages import message_for
from runs.models import Device
from runs.sessions import start_session
from runs.submit import submit_observation
from runs.trust import undoing
from scraping.contract import devices as wire
from scraping.device.server import Server
from scraping.execute import execute


def honestly(result):
    pass


def _through_django(request):
    headers = {name: v for name, v in request.headers.items() if not name.startswith("content-")}
    answer = Client().generic(request.method, request.url.path, request.content, headers=headers)
    return httpx.Response(answer.status_code, content=answer.content)


def server_for(secret=""):
    server = Server("http://127.0.0.1", secret)
    server.client = httpx.Client(
        base_url=server.client.base_url,
        headers=server.client.headers,
        transport=httpx.MockTransport(_through_django),
    )
    return server


class Remote:
    """`tamper` may change each result before it is sent."""

    def __init__(self, internet, name="garage", trusted=True, tamper=honestly, **offer):
        self.providers, self.name, self.tamper = internet.providers(), name, tamper
        code = enrolment.invite(name, is_trusted=trusted, by="tests")
        self.server = server_for(server_for().enrol(code).secret)
        self.session = self.server.start(wire.Hello(pid=1, offer=wire.Offer(**offer))).session

    @property
    def row(self):
        return Device.objects.get(name=self.name)

    def ask(self, running=()):
        poll = wire.Poll(running=list(running), wants_more=True)
        return self.server.poll(self.session, poll).assignments

    def read(self, assignment):
        result = execute(assignment.message, self.providers)
        self.tamper(result)
        return result

    def submit(self, assignment, result):
        has_evidence = bool(result.bundle and assignment.wants_evidence)
        if has_evidence:
            self.server.upload(assignment.lease, result.bundle)
        report = wire.Report(result=result, has_evidence=has_evidence)
        self.server.report(assignment.lease, report)

    def step(self):
        """Returns how many tasks it did."""
        assignments = self.ask() if self.row.may_work else []
        for assignment in assignments:
            self.submit(assignment, self.read(assignment))
        return len(assignments)


class Local:
    """One of the server's workers, which leaves nothing to cheaper devices."""

    def __init__(self, internet):
        self.providers, self.session = internet.providers(), start_session()

    def step(self):
        planner.plan()
        if not (lease := broker.grant(self.session)):
            return undoing.carry_on()
        result = execute(message_for(lease), self.providers)
        bundle = evidence.store_bundle(lease.id, result.bundle)
        submit_observation(lease.id, self.session, result, bundle)
        return 1


def drain(*readers):
    """Until nobody has work. An earlier reader gets whatever it may take."""
    for _ in range(300):
        if not any(reader.step() for reader in readers):
            return
    raise AssertionError("The work never ends.")
