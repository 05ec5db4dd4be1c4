import json
from datetime import timedelta

import httpx
import pytest
from django.core.files.storage import default_storage

from observations import evidence
from observations.models import Ad, ObjectRef
from runs import broker, planner
from runs.devices import enrolment, matching
from runs.imports import scrape_url
from runs.models import LEASE_TIME, Alert, Device, Lease, RateKey, ScrapeEvent, Task
from scraping.contract import devices as wire
from scraping.device.server import Away, Rejected, checked_url
from sources.models import Binding
from tests.support import careers
from tests.support.devices import Remote, drain, server_for
from tests.support.factories import BOARD, jobs
from tests.support.internet import Reply


def rejection(call, *arguments):
    with pytest.raises(Rejected) as caught:
        call(*arguments)
    return caught.value.code


def test_it_stores_a_trusted_devices_read_with_its_evidence(jobcache, internet, board):
    device = Remote(internet)
    drain(device)
    assert jobcache.titles() == sorted(job.title for job in board)
    assert jobcache.source()["last_read"] == "complete"
    titles = {evidence.read_payload(ref)["title"] for ref in ObjectRef.objects.all()}
    assert titles == {job.title for job in board}
    assert ScrapeEvent.objects.get().device == device.row


def test_it_takes_a_code_once_and_for_a_day(jobcache, clock):
    code = jobcache("devices", "invite", "garage").out.strip()
    assert code not in str(list(Device.objects.values()))
    assert (
        rejection(server_for(code).start, wire.Hello(pid=1, offer=wire.Offer())) == "unknown_device"
    )
    secret = server_for().enrol(code).secret
    assert secret not in str(list(Device.objects.values()))
    assert (
        rejection(server_for().enrol, code) == rejection(server_for().enrol, secret) == "bad_code"
    )
    assert rejection(server_for().enrol, "") == "bad_code"
    assert jobcache("devices", "invite", "garage").code == 2

    late = enrolment.invite("attic", by="tests")
    clock.shift(timedelta(days=1))
    assert rejection(server_for().enrol, late) == "bad_code"
    states = {row["name"]: row["state"] for row in json.loads(jobcache("devices", "--json").out)}
    assert states == {"garage": "probation", "attic": "expired"}


def test_it_refuses_another_version_and_keeps_the_code(store):
    code, server = enrolment.invite("garage", by="tests"), server_for()
    server.client.headers[wire.BUILD_HEADER] = "older"
    assert rejection(server.enrol, code) == "other_version"
    assert server_for().enrol(code).name == "garage"


def test_it_shuts_a_revoked_device_out_and_keeps_its_host_waiting(jobcache, internet, board, local):
    device = Remote(internet)
    [assignment] = device.ask()
    result = device.read(assignment)
    assert jobcache("devices", "revoke", "garage").code == 0
    assert rejection(device.submit, assignment, result) == rejection(device.ask) == "revoked"
    assert not Ad.objects.exists()
    assert not local.step()  # the device may still be at that host


def test_it_keeps_a_device_to_its_own_sessions_and_leases(internet, board):
    first, second = Remote(internet), Remote(internet, "attic")
    [assignment] = first.ask()
    result = first.read(assignment)
    assert rejection(second.server.upload, assignment.lease, result.bundle) == "refused"
    assert (
        rejection(second.server.report, assignment.lease, wire.Report(result=result)) == "refused"
    )
    assert rejection(second.server.end, first.session) == "session_ended"
    assert not Ad.objects.exists()


def test_it_changes_nothing_on_a_repeated_or_late_result(internet, board, clock, reread):
    device = Remote(internet)
    [assignment] = device.ask()
    report = wire.Report(result=device.read(assignment))
    for _ in range(2):
        device.server.report(assignment.lease, report)
    assert (Ad.objects.count(), ScrapeEvent.objects.count()) == (3, 1)

    board.extend(jobs(1))
    Binding.objects.update(next_read_at=Ad.objects.first().first_seen)
    [assignment] = device.ask()
    clock.shift(LEASE_TIME)
    late = wire.Report(result=device.read(assignment))
    assert rejection(device.server.report, assignment.lease, late) == "refused"
    assert Ad.objects.count() == 3


def test_it_writes_a_leases_evidence_once(internet, board):
    device = Remote(internet)
    [assignment] = device.ask()
    result = device.read(assignment)
    device.server.upload(assignment.lease, result.bundle)
    assert rejection(device.server.upload, assignment.lease, b"other") == "refused"
    device.server.report(assignment.lease, wire.Report(result=result, has_evidence=True))
    assert rejection(device.server.upload, assignment.lease, b"other") == "refused"
    [name] = set(ObjectRef.objects.values_list("bundle", flat=True))
    assert default_storage.open(name).read() == result.bundle
    assert default_storage.listdir(name.rpartition("/")[0])[1] == [name.rpartition("/")[2]]


def test_it_uploads_straight_to_a_bucket_once(internet, board, bucket, settings, monkeypatch):
    bucket.use(settings, monkeypatch)
    device = Remote(internet)
    [assignment] = device.ask()
    result = device.read(assignment)
    asked = wire.UploadRequest(size=len(result.bundle)).model_dump()
    upload = device.server.client.post(f"leases/{assignment.lease}/upload", json=asked).json()
    signed = httpx.URL(upload["url"]).params["X-Amz-SignedHeaders"]
    assert signed == "content-length;host;if-none-match"

    device.submit(assignment, result)
    again = httpx.put(upload["url"], content=b"x" * asked["size"], headers=upload["headers"])
    assert again.status_code == 412
    assert list(bucket.objects().values()) == [result.bundle]
    assert evidence.read_payload(ObjectRef.objects.first())["title"]


def test_it_shows_no_payload_that_does_not_fit_its_hash(internet, board):
    def forge_evidence(result):
        from scraping.contract import bundles

        result.bundle = bundles.pack(dict.fromkeys(bundles.unpack(result.bundle), b'"forged"'))

    drain(Remote(internet, tamper=forge_evidence))
    assert [evidence.read_payload(ref) for ref in ObjectRef.objects.all()] == [None] * 3


def test_it_keeps_secrets_on_the_server(jobcache, internet, board, settings):
    Binding.objects.update(token="the employer's")
    scrape_url("https://intern.alpenhof.ch/jobs/7")
    settings.FETCH_OPTIONS = {"allow_hosts": ["intranet.acme.ch"]}
    jobcache("add", f"{careers.LISTING}?token=Zx81kQ0pLm42VbN7", "https://intranet.acme.ch/jobs")
    assert Remote(internet).ask() == []
    assert Task.objects.filter(state="queued").count() == 4
    [assignment] = Remote(internet, "office", private_hosts=["intranet.acme.ch"]).ask()
    assert assignment.message.board.url == "https://intranet.acme.ch/jobs"


def test_it_never_blames_a_source_for_a_devices_failure(jobcache, internet, board, local):
    api = "https://boards-api.greenhouse.io/v1/boards/acme/jobs"
    internet.pages[api] = httpx.ConnectError("its own network")
    drain(Remote(internet))
    assert (jobcache.source()["state"], Task.objects.get().needs) == ("new", "server")
    del internet.pages[api]
    drain(local)
    assert len(jobcache.ads()) == 3


def test_it_rests_the_host_for_all_after_a_429_to_a_device(internet, board, local):
    api = "https://boards-api.greenhouse.io/v1/boards/acme/jobs"
    internet.pages[api] = Reply(status=429, headers={"Retry-After": "600"})
    drain(Remote(internet), local)
    assert len(internet.requests) == 1


def test_it_rests_only_the_device_for_long_after_a_false_429(
    jobcache, internet, board, local, clock
):
    liar = Remote(internet, tamper=lambda result: setattr(result, "cool_down", 86_400))
    drain(liar, local)
    clock.shift(timedelta(minutes=5))
    drain(liar, local)
    assert len(jobcache.ads()) == 3
    assert "garage gets no work until" in Alert.objects.get().text

    clock.shift(timedelta(hours=23))
    assert liar.ask() == []
    clock.shift(timedelta(hours=1))
    assert liar.ask()


def test_it_keeps_a_long_rest_that_the_server_is_asked_for_too(internet, board, local, clock):
    api = "https://boards-api.greenhouse.io/v1/boards/acme/jobs"
    internet.pages[api] = Reply(status=429, headers={"Retry-After": "7200"})
    device = Remote(internet)
    for _ in range(3):
        drain(device, local)
        clock.shift(timedelta(minutes=50))
    assert len(internet.requests) == 2


def test_it_takes_back_a_lease_that_is_held_too_long(internet, board, clock, local):
    device = Remote(internet)
    [assignment] = device.ask()
    for _ in range(12):
        clock.shift(timedelta(seconds=30))
        assert device.ask([assignment.lease]) == []
    assert Lease.objects.get().ended_at
    drain(local)
    assert Ad.objects.count() == 3


def test_it_keeps_to_a_devices_resource_policy(jobcache, internet, clock):
    jobcache("add", *(f"https://firm{n}.example.ch/jobs" for n in range(5)))
    assert len(Remote(internet, tasks=2).ask()) == 2
    frugal = Remote(internet, "phone", tasks=1, daily_megabytes=1)
    [assignment] = frugal.ask()
    result = frugal.read(assignment)
    result.cost.bytes = 10**6
    frugal.submit(assignment, result)
    assert frugal.ask() == []
    clock.shift(timedelta(days=1))
    assert len(frugal.ask()) == 1


def test_it_gives_the_cheapest_device_a_head_start(internet, board, clock, local):
    cheap, dear = Remote(internet), Remote(internet, "cloud")
    Device.objects.filter(name="cloud").update(cost=5)
    planner.plan()

    def servers_lease():
        return broker.grant(local.session, matching.not_left_to_others(local.session.device))

    assert (dear.ask(), servers_lease()) == ([], None)
    assert cheap.step()

    Binding.objects.update(next_read_at=Ad.objects.first().first_seen)
    planner.plan()
    clock.shift(matching.HEAD_START)
    assert servers_lease()


def test_it_leaves_a_long_listing_with_the_device_that_began_it(jobcache, internet, clock, local):
    url = "https://jobs.smartrecruiters.com/acme"
    internet.boards[url] = jobs(150)
    jobcache("add", url)
    first, second = Remote(internet), Remote(internet, "attic")
    [assignment] = first.ask()
    assignment.message.seconds = 0
    result = first.read(assignment)
    result.progress.pending[0].url = "https://elsewhere.example/planted"
    first.submit(assignment, result)
    Task.objects.filter(kind="fetch_detail").delete()
    assert all(a.message.kind != "discover" for a in second.ask())

    clock.shift(timedelta(minutes=3))
    broker.expire_leases()
    RateKey.objects.update(free_at=Task.objects.first().created_at)
    while jobcache.source()["last_read"] is None:
        assert local.step()
    assert jobcache.source()["last_read"] == "complete"
    assert not any("planted" in asked for asked in internet.urls)


@pytest.mark.parametrize(
    "url", ["http://jobs.example.ch", "jobs.example.ch", "https://a:b@x.ch", "https://x.ch/api"]
)
def test_it_refuses_a_server_url_that_is_unsafe_or_no_origin(url):
    with pytest.raises(ValueError, match="https://"):
        checked_url(url)


def test_it_gives_no_device_another_readers_cache(internet, board, local, reread):
    internet.sends_etags, device = True, Remote(internet)
    for reader in (device, device, local, local, device):
        reread(reader)
    assert internet.statuses == [200, 304, 200, 304, 200]
    assert BOARD in str(Ad.objects.first().url)


def test_it_says_that_it_cannot_store_evidence(internet, board, bucket, settings, monkeypatch):
    bucket.use(settings, monkeypatch)
    bucket.delete()
    settings.PRIVATE_BUCKET, device = True, Remote(internet)
    [assignment] = device.ask()
    with pytest.raises(Away, match="503"):
        device.server.upload(assignment.lease, b"evidence")
