from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
from django.db import connection
from django.utils import timezone

from observations import feed
from observations.changes import changes_after
from observations.ledger import Ledger, Origin
from observations.models import Feed, Job, Observation, RoleLink
from observations.roles import links
from observations.roles.reduction import reduce_roles
from sources.transactions import retried
from tests.support.factories import FRENCH
from tests.support.product import cell
from tests.support.roles import JOB, ON_SITE, Publisher


def follow(api, cursor="", limit=2):
    changes = []
    while True:
        page = api("changes", cursor=cursor, limit=limit).json()
        changes, cursor = changes + page["changes"], page["cursor"]
        if not page["has_more"]:
            return changes, cursor


def test_it_tells_the_whole_life_of_an_ad(api, publish):
    cook, other = publish("Koch", "Maler")
    cook.title = "Chefkoch"
    for listed in ([cook, other], [other], [other], [cook, other]):
        publish(*listed)
    cook.text = FRENCH * 3
    publish(cook, other)

    changes, cursor = follow(api)
    german = [c for c in changes if c["url"].endswith(str(cook.id)) and c["language"] == "de"]

    assert [c["kind"] for c in german] == ["opened", "changed", "closed", "reopened", "superseded"]
    titles = [c["changes"]["title"] for c in german[:2]]
    assert [(t["old"], t["new"]) for t in titles] == [(None, "Koch"), ("Koch", "Chefkoch")]
    assert german[-1]["reason"] == next(c["ad_id"] for c in changes if c["language"] == "fr")
    assert follow(api, cursor) == ([], cursor)
    assert follow(api, changes[2]["cursor"])[0] == changes[3:]


def test_it_keeps_a_copy_that_began_as_an_export(api, publish, jobcache, tmp_path):
    def copy_of(ads):
        return {a["ad_id"]: {n: cell(a, n) for n in a["fields"]} | {"": a["status"]} for a in ads}

    cook, _ = publish("Koch", "Maler")
    assert jobcache("export", "--cursor-to", tmp_path / "cursor").code == 0
    copy = copy_of(jobcache.ads("all"))
    cook.title = "Chefkoch 80%"
    listed = publish(cook, "Gärtnerin")
    publish(*listed)

    changes, _ = follow(api, (tmp_path / "cursor").read_text().strip())
    for change in changes:
        ad = copy.setdefault(change["ad_id"], {"": "open"})
        ad |= {name: values["new"] for name, values in change["changes"].items()}
        ad[""] = "closed" if change["kind"] == "closed" else ad[""]

    assert len(changes) == 3
    assert copy == copy_of(jobcache.ads("all"))
    assert api("changes", cursor="now").json()["cursor"] == changes[-1]["cursor"]
    assert jobcache("export", "--cursor-to", tmp_path / "no" / "cursor").code == 2


def test_it_tells_when_roles_are_linked_and_parted(api, jobcache, internet, clock):
    publisher = Publisher(jobcache, internet)
    publisher.board(JOB)
    publisher.page(ON_SITE, JOB)
    (first, copy), cursor = follow(api)
    for step in (reduce_roles, lambda: links.reject(RoleLink.objects.get().pk, by="test")):
        clock.shift(timedelta(days=1))
        step()

    changes = [c for c in follow(api, cursor)[0] if c["ad_id"] == copy["ad_id"]]
    roles = [api(f"ads/{copy['ad_id']}", as_of=f"2027-03-0{n}").json()["role_id"] for n in "123"]

    assert [(c["kind"], c["reason"]) for c in changes] == [
        ("linked", first["role_id"]),
        ("unlinked", copy["role_id"]),
    ]
    assert roles == [copy["role_id"], first["role_id"], copy["role_id"]]


def test_it_refuses_a_cursor_that_a_restored_store_never_gave(api, publish):
    [cook] = publish("Koch")
    cook.title = "Chefkoch"
    publish(cook)
    _, cursor = follow(api)
    with connection.cursor() as sql:
        sql.execute(f"DELETE FROM {Observation._meta.db_table} WHERE feed_seq = 2")
    Feed.objects.update(last_seq=1)

    assert api("changes", cursor=cursor).json()["code"] == "lost_cursor"
    publish(cook, "Maler")
    assert api("changes", cursor=cursor).status_code == 410


def test_it_serves_the_rows_of_an_ad_that_has_lost_its_fields(api, publish):
    publish("Koch")
    Job.objects.get().ads.update(fields={})
    assert [(c["kind"], c["changes"]) for c in follow(api)[0]] == [("opened", {})]


def in_thread(pool, function, *arguments):
    def run():
        try:
            return function(*arguments)
        finally:
            connection.close()

    return pool.submit(run)


@retried
def flip(job_id):
    ledger = Ledger([job_id], Origin())
    job = ledger.jobs[job_id]
    ledger.close(job, "missing") if job.state == "open" else ledger.reopen(job)
    ledger.save()


@pytest.mark.django_db(transaction=True)
@pytest.mark.concurrency
def test_it_skips_nothing_while_writers_and_sequencers_race(publish):
    publish("Koch", "Maler", "Gärtner", "Bäcker")

    def write(job_id):
        for _ in range(15):
            flip(job_id)
            feed.sequence()

    seen, cursor, has_more = [], "", True
    with ThreadPoolExecutor(4) as pool:
        writers = [in_thread(pool, write, job.id) for job in Job.objects.all()]
        while (is_written := all(writer.done() for writer in writers)) is False or has_more:
            page = changes_after(cursor, 7)
            seen += [(change["ad_id"], change["number"]) for change in page["changes"]]
            cursor, has_more = page["cursor"], page["has_more"] or not is_written
    for writer in writers:
        writer.result()
    seen += [(c["ad_id"], c["number"]) for c in changes_after(cursor, 100)["changes"]]

    assert len(seen) == 4 * 16
    for ad_id, _ in seen:
        assert [number for ad, number in seen if ad == ad_id] == list(range(1, 17))


@pytest.mark.django_db(transaction=True)
@pytest.mark.concurrency
def test_it_delivers_a_change_that_commits_after_a_later_one(publish):
    if connection.vendor == "sqlite":
        pytest.skip("SQLite has one writer at a time")
    publish("Koch", "Maler")
    slow, quick = Job.objects.all()
    has_written, may_commit = Event(), Event()

    @retried
    def write_slowly():
        Observation.objects.create(ad=slow.ads.get(), number=2, kind="closed", cause="read")
        has_written.set()
        may_commit.wait(30)

    with ThreadPoolExecutor() as pool:
        writer = in_thread(pool, write_slowly)
        has_written.wait(30)
        flip(quick.id)
        first = changes_after("", 100)
        may_commit.set()
        writer.result()

    assert first["changes"][-1]["ad_id"] == quick.ads.get().id
    [late] = changes_after(first["cursor"], 100)["changes"]
    assert late["ad_id"] == slow.ads.get().id


def test_it_gives_an_ad_as_it_was(api, publish, jobcache, clock):
    cook, other = publish("Koch", "Maler")
    ad_id = next(ad["ad_id"] for ad in jobcache.ads() if cell(ad, "title") == "Koch")
    cook.title = "Koch 80%"
    for listed in ([cook, other], [other], [other], [cook, other]):
        clock.shift(timedelta(days=1))
        publish(*listed)

    def as_of(moment):
        ad = api(f"ads/{ad_id}", as_of=moment).json()
        assert ad["last_seen"][:10] <= moment
        return cell(ad, "title"), cell(ad, "workload"), ad["status"], (ad["closed_at"] or "")[:10]

    part_time = {"min": 80, "max": 80}
    assert as_of("2027-03-01") == as_of("2027-03-02T09:30+01:00") == ("Koch", None, "open", "")
    assert as_of("2027-03-04") == ("Koch 80%", part_time, "closed", "2027-03-04")
    assert as_of(api(f"ads/{ad_id}/history").json()[1]["at"]) == ("Koch 80%", part_time, "open", "")
    assert (
        api(f"ads/{ad_id}", as_of=timezone.now().isoformat()).json() == api(f"ads/{ad_id}").json()
    )
    assert api(f"ads/{ad_id}", as_of="2027-02-28").status_code == 404
    for unclear in ("2027", "2027-03-02T09:00", "yesterday"):
        assert api(f"ads/{ad_id}", as_of=unclear).status_code == 422
