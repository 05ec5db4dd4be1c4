"""A board is read, stored with its evidence, and read again."""

from datetime import timedelta

import httpx
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from observations import evidence
from observations.models import Ad, Job, ObjectRef, Observation, Read
from runs.models import ScrapeEvent
from scraping.fake import payloads
from sources.models import Binding
from tests.support.factories import BOARD, FRENCH, jobs
from tests.support.internet import Reply
from tests.support.product import cell

LISTING = "https://boards-api.greenhouse.io/v1/boards/acme/jobs"
OTHER = "https://jobs.lever.co/other"
PAGED = "https://jobs.smartrecruiters.com/acme"
PAGED_API = "https://api.smartrecruiters.com/v1/companies/acme/postings"


def listing(some_jobs, total=None):
    items = [payloads.greenhouse("acme", job) for job in some_jobs]
    return {"jobs": items, "meta": {"total": total or len(items)}}


def test_it_traces_each_field_to_its_payload(jobcache, internet):
    internet.boards[BOARD] = jobs(2, title="Koch")

    assert jobcache.read(BOARD).out == "2 new, 0 changed, 0 unchanged, 0 closed, 0 failed\n"

    for ad in jobcache.ads():
        assert (ad["language"], ad["sources"]) == ("de", [BOARD])
        for field in ad["fields"].values():
            ref = ObjectRef.objects.get(digest=field["evidence"][0]["object"])
            assert evidence.read_payload(ref)["absolute_url"] == ad["url"]
    event = ScrapeEvent.objects.get()
    assert (event.route, event.requests, event.ads) == ("api", 1, 2)
    assert event.bytes > 500


@pytest.mark.parametrize("shortcut", ["304", "body hash", "fingerprint"])
def test_it_writes_no_ad_history_or_blob_for_unchanged_input(
    jobcache, internet, tmp_path, shortcut
):
    internet.boards[BOARD] = jobs(5)
    internet.sends_etags = shortcut == "304"
    jobcache.read(BOARD)
    blobs = list((tmp_path / "evidence").rglob("*"))
    if shortcut == "fingerprint":
        internet.boards[BOARD].reverse()

    with CaptureQueriesContext(connection) as queries:
        done = jobcache.read()

    assert done.out.startswith("0 new, 0 changed, 5 unchanged")
    assert internet.statuses[-1] == (304 if shortcut == "304" else 200)
    writes = [q["sql"] for q in queries if not q["sql"].startswith("SELECT")]
    assert [
        sql for sql in writes if "observations_" in sql and "observations_read" not in sql
    ] == []
    assert list((tmp_path / "evidence").rglob("*")) == blobs


def test_it_moves_last_seen_without_writing_the_ad(jobcache, internet, clock):
    internet.boards[BOARD] = jobs(1)
    jobcache.read(BOARD)
    clock.shift(timedelta(days=2))
    jobcache("run")

    [ad] = jobcache.ads()
    assert (ad["first_seen"][:10], ad["last_seen"][:10]) == ("2027-03-01", "2027-03-03")


def test_it_reads_a_source_again_only_when_it_is_due(jobcache, internet, clock):
    internet.boards[BOARD] = jobs(1)
    jobcache("add", BOARD)
    for hours, requests in [(0, 1), (5, 1), (1.1, 2)]:
        clock.shift(timedelta(hours=hours))
        jobcache("run")
        assert len(internet.requests) == requests


def test_it_keeps_the_history_of_an_edit(jobcache, internet, api):
    [job] = internet.boards[BOARD] = jobs(1, title="Stelle A")
    jobcache.read(BOARD)
    job.title = "Stelle B"
    assert "1 changed" in jobcache.read().out

    opened, changed = api(f"ads/{Ad.objects.get().id}/history").json()
    assert (opened["kind"], opened["changes"]["title"]["new"]) == ("opened", "Stelle A")
    assert "description" not in changed["changes"]
    assert changed["changes"]["title"] | {"evidence": 0} == {
        "old": "Stelle A",
        "new": "Stelle B",
        "evidence": 0,
    }
    assert list(Observation.objects.order_by("number").values_list("feed_seq", flat=True)) == [1, 2]


def test_it_supersedes_an_ad_whose_language_is_corrected(jobcache, internet, api):
    [job] = internet.boards[BOARD] = jobs(1)
    jobcache.read(BOARD)
    [german] = jobcache.ads()
    text, job.text = job.text, FRENCH
    jobcache.read()

    [french] = jobcache.ads()
    assert (french["language"], french["role_id"]) == ("fr", german["role_id"])
    assert api(f"ads/{german['ad_id']}").json()["superseded_by"] == french["ad_id"]

    job.text = text
    jobcache.read()
    assert [(ad["ad_id"], ad["superseded_by"]) for ad in jobcache.ads()] == [
        (german["ad_id"], None)
    ]


@pytest.mark.parametrize(
    ("answer", "verdict", "words"),
    [
        (Reply({"message": "hello"}), "failed", "without the job list"),
        (Reply("<html>Wartung</html>"), "failed", "invalid JSON"),
        (Reply(b'{"jobs": [{"id": 1'), "failed", "cut"),
        (Reply(b""), "failed", "empty body"),
        (Reply(status=404), "failed", "not found"),
        (Reply(status=429), "failed", "429"),
        (Reply(status=503), "failed", "503"),
        (httpx.ReadTimeout("slow"), "failed", "too long"),
        (Reply(listing(jobs(10, id=1) + jobs(9), total=100)), "partial", "10 of a stated 100"),
    ],
)
def test_it_closes_nothing_after_a_bad_answer(jobcache, internet, answer, verdict, words):
    internet.boards = {BOARD: jobs(3), OTHER: jobs(1)}
    jobcache.read(BOARD, OTHER)
    before = set(jobcache.titles())
    internet.pages[LISTING] = answer
    internet.boards[OTHER] += jobs(1)

    for _ in range(3):
        done = jobcache.read()
        assert done.code == 1
        assert words in done.err

    broken, other = jobcache.sources()
    assert (broken["last_read"], other["last_read"], other["open_ads"]) == (verdict, "complete", 2)
    assert words in broken["error"]
    assert before <= set(jobcache.titles())
    assert jobcache.ads("closed") == []

    del internet.pages[LISTING]
    jobcache.read()
    assert jobcache.sources()[0]["last_read"] == "complete"


@pytest.mark.parametrize("damage", [{"title": None}, {"title": ["x"]}, {"title": "x" * 5000}])
def test_it_loses_only_the_malformed_job(jobcache, internet, damage):
    internet.boards[BOARD] = three = jobs(3)
    jobcache.read(BOARD)
    internet.pages[LISTING] = broken = listing(three + jobs(1))
    broken["jobs"][0] |= damage

    assert jobcache.read().code == 1
    jobcache.read()

    source = jobcache.source()
    assert (source["last_read"], source["open_ads"]) == ("complete", 4)
    assert f"Job {three[0].id} could not be read" in source["error"]


@pytest.mark.parametrize("item", [None, "job", {"title": "No id"}, {"id": "../x"}])
def test_it_presumes_no_job_gone_beside_one_without_an_id(jobcache, internet, item):
    internet.boards[BOARD] = three = jobs(3)
    jobcache.read(BOARD)
    internet.pages[LISTING] = broken = listing(three + jobs(1))
    broken["jobs"][0] = item
    jobcache.read()
    jobcache.read()

    assert jobcache.source()["open_ads"] == 4
    assert "Job 1 of a page" in jobcache.source()["error"]


def test_it_stores_text_that_a_database_would_refuse(jobcache, internet):
    internet.boards[BOARD] = jobs(
        1, title="Ko\x00ch \ud83d", text="<p>Gu\x00ten \udc00Tag\u2028heute</p>"
    )

    assert jobcache.read(BOARD).code == 0

    [ad] = jobcache.ads()
    assert (cell(ad, "title"), cell(ad, "description")) == ("Koch", "Guten Tag heute")


def test_it_does_not_trust_the_etag_of_a_partial_read(jobcache, internet):
    three = jobs(3)
    answers = [listing(three[:1], total=3), listing(three)]
    internet.pages[LISTING] = lambda request: (
        Reply(status=304)
        if "If-None-Match" in request.headers
        else Reply(answers.pop(0), headers={"ETag": "same"})
    )
    jobcache.read(BOARD)
    jobcache.read()

    assert jobcache.source()["open_ads"] == 3


def test_it_retries_a_passing_fault_but_asks_a_missing_board_once(jobcache, internet):
    answers = [Reply(status=502), listing(jobs(1))]
    internet.pages[LISTING] = lambda request: answers.pop(0)

    jobcache.read(BOARD, OTHER)

    assert [source["open_ads"] for source in jobcache.sources()] == [1, 0]
    assert sum("lever" in url for url in internet.urls) == 1


def test_it_backs_off_and_never_gives_up(jobcache, internet, clock):
    internet.pages[LISTING] = Reply(status=500)
    jobcache("add", BOARD)
    waits = []
    for _ in range(8):
        jobcache("run")
        read = Read.objects.latest("started_at")
        waits.append(Binding.objects.get().next_read_at - read.finished_at)
        clock.shift(waits[-1])

    assert Read.objects.count() == 8
    assert waits[0] <= timedelta(minutes=5) < waits[1] < waits[2] < waits[3]
    assert timedelta(hours=5) < waits[-1] <= timedelta(hours=6)


def test_it_rests_a_host_for_as_long_as_it_asks(jobcache, internet, clock):
    internet.pages[LISTING] = Reply(status=429, headers={"Retry-After": "7200"})
    jobcache.read(BOARD)
    del internet.pages[LISTING]
    internet.boards[BOARD] = jobs(1)

    clock.shift(timedelta(minutes=119))
    done = jobcache.read()
    assert (done.code, len(internet.requests)) == (1, 1)
    assert "asked for a rest" in done.err

    clock.shift(timedelta(minutes=2))
    jobcache("run")
    assert jobcache.source()["open_ads"] == 1


def test_it_spreads_one_read_over_many_tasks(jobcache, internet, monkeypatch):
    monkeypatch.setattr("runs.messages.TASK_SECONDS", 0)
    internet.boards[PAGED] = jobs(245)
    jobcache("add", PAGED)
    monkeypatch.setattr("runs.planner._plan_details", lambda: 0)
    jobcache("run")

    read = Read.objects.get()
    assert (read.verdict, read.listed, ScrapeEvent.objects.count()) == ("complete", 245, 3)
    assert Job.objects.filter(state="waiting").count() == 245


def test_it_fetches_details_for_new_and_changed_jobs_and_by_age(jobcache, internet, clock):
    def details():
        found = [url for url in internet.urls if url.startswith(f"{PAGED_API}/")]
        internet.requests.clear()
        return len(found)

    internet.boards[PAGED] = jobs(3)
    jobcache.read(PAGED)
    assert (details(), Read.objects.get().new) == (3, 3)

    internet.boards[PAGED][0].title = "Neu"
    jobcache.read()
    assert details() == 1
    assert "Neu" in jobcache.titles()

    clock.shift(timedelta(days=7, minutes=1))
    jobcache("run")
    assert details() == 3


def test_it_stores_ads_when_their_evidence_cannot_be_stored(jobcache, internet, tmp_path):
    (tmp_path / "evidence").write_text("not a folder")
    internet.boards[BOARD] = jobs(2)

    assert jobcache.read(BOARD).code == 0

    assert len(jobcache.ads()) == 2
    assert evidence.read_payload(ObjectRef.objects.first()) is None


def test_it_blames_no_source_while_the_machine_is_offline(jobcache, internet, clock, monkeypatch):
    urls = [BOARD, OTHER, PAGED, "https://jobs.ashbyhq.com/acme"]
    internet.boards = {url: jobs(1) for url in urls}
    jobcache.read(*urls)
    clock.shift(timedelta(minutes=1))

    def offline(request):
        raise httpx.ConnectError("network is unreachable")

    with monkeypatch.context() as patch:
        patch.setattr(internet, "reply", offline)
        assert jobcache.read().code == 1
    assert {(source["state"], source["error"]) for source in jobcache.sources()} == {("ok", None)}

    for board in internet.boards.values():
        board += jobs(1)
    jobcache("run", "--force", BOARD)
    jobcache("run")
    assert len(jobcache.ads()) == 8
