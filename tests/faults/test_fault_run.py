"""The fault run. TEST_FAULTS=short or full starts it; see docs/contributing.md."""

import os
from collections import Counter, defaultdict
from itertools import pairwise

import pytest

from tests.faults.run import FORMS, SPACING, fault_run, version_of
from tests.faults.sites import TROUBLES

pytestmark = pytest.mark.skipif(not os.environ.get("TEST_FAULTS"), reason="TEST_FAULTS is not set")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    form, seed = FORMS[os.environ["TEST_FAULTS"]], int(os.environ.get("TEST_SEED", 1))
    folder = tmp_path_factory.mktemp("faults")
    print(f"\nSeed {seed}, {form}. Each machine's log is in its folder under {folder}")
    record = fault_run(form, seed, folder)
    log = record.sites.log
    figures = {
        "seconds": {phase: round(seconds) for phase, seconds in record.seconds.items()},
        "faults": record.script.done,
        "changes to boards": record.sites.changes,
        "requests": Counter(visit.who for visit in log),
        "bad answers": Counter(visit.trouble for visit in log if visit.trouble),
        "ads": Counter(ad["status"] for ad in record.ads),
        "closings": Counter(reason for _, reason, *_ in record.closings),
        "verdicts on devices": record.verdicts,
    }
    for name, figure in figures.items():
        print(f"{name}: {dict(figure) if isinstance(figure, dict) else figure}")
    return record


def facts(ads):
    """Without times and payloads: a cell that an edit leaves alone keeps its older ones."""
    found = {}
    for ad in ads:
        for name in ("role_id", "url", "language", "status", "superseded_by", "sources"):
            found[ad["ad_id"], name] = ad[name]
        for name, field in ad["fields"].items():
            found[ad["ad_id"], name] = field["cell"], [e["method"] for e in field["evidence"]]
    return found


def assert_none(found):
    if found:
        pytest.fail("\n".join([f"{len(found)} in all:", *map(str, found[:10])]), pytrace=False)


def by_limit(visits):
    """Hosts, with the tenants of one vendor taken together."""
    found = defaultdict(list)
    for visit in sorted(visits, key=lambda visit: visit.at):
        found[visit.board.limit].append(visit)
    return found.values()


def test_it_has_met_every_trouble(run):
    assert {visit.trouble for visit in run.sites.log} >= TROUBLES.keys()
    assert all(run.script.done.values())
    assert {ad["status"] for ad in run.ads} == {"open", "closed"}


def test_it_ends_with_the_ads_of_a_clean_run(run):
    ours, clean = facts(run.ads), facts(run.clean_ads)
    pairs = ((key, ours.get(key), clean.get(key)) for key in ours | clean)
    assert_none([(key, one, other) for key, one, other in pairs if one != other])


def test_it_ends_with_just_the_listed_jobs_open_each_as_last_edited(run):
    found = [ad["fields"]["title"]["cell"] for ad in run.ads if ad["status"] == "open"]
    boards = run.sites.boards.values()
    listed = [job.title for board in boards for job in board.jobs]
    assert_none(sorted({*found} ^ {*listed}))
    assert len(found) == len(listed)


def test_it_never_closes_a_live_ad(run):
    boards = {number: board for board in run.sites.boards.values() for number in board.revisions}
    wrong = []
    for title, reason, at, read_since in run.closings:
        number, _ = version_of(title)
        if not boards[number].was_absent(number, read_since, at):
            wrong.append((boards[number].url, title, reason))
    assert run.closings
    assert_none(wrong)


def test_it_keeps_each_hosts_spacing(run):
    pairs = (pair for visits in by_limit(run.sites.log) for pair in pairwise(visits))
    assert_none([(one, other) for one, other in pairs if other.at - one.at < SPACING])


def test_it_keeps_each_crawl_delay(run):
    pages = (visit for visit in run.sites.log if visit.path != "/robots.txt")
    pairs = (pair for visits in by_limit(pages) for pair in pairwise(visits))
    assert_none([(a, b) for a, b in pairs if b.at - a.at < a.board.crawl_delay])


def test_it_waits_as_long_as_a_429_asks(run):
    """Unless the only process that knew of it was killed."""
    early = []
    for visits in by_limit(run.sites.log):
        for told, following in pairwise(visits):
            kills = run.fleet.readers[told.who].killed_at
            is_lost = any(told.at - 1 < at < following.at + 1 for at in kills)
            if told.rest and following.at < told.answered_at + told.rest and not is_lost:
                early.append((told, following))
    assert_none(early)


def test_it_recovers_with_nobody_stepping_in(run):
    assert_none(run.unfinished)
    assert_none([source for source in run.sources if source["state"] != "ok"])
    assert run.is_served


def test_it_brings_every_machine_back_to_work(run):
    assert_none(run.script.not_back_at_work())


def test_it_exits_only_when_killed_or_when_it_cannot_start(run):
    for machine in run.fleet.machines:
        for started, ended in machine.gave_up_at:
            met_an_outage = any(
                since - 60 < started < until and since - 5 < ended
                for since, until in run.script.outages
            )
            assert met_an_outage, machine.log.read_text()[-3000:]
    assert run.orphans == {}


def test_it_ends_with_both_honest_devices_trusted(run):
    assert run.devices == {"trusted-device": "trusted", "new-device": "trusted"}
    assert "refuted" not in run.verdicts
