"""What every family has to do, shown on its example and through the whole pipeline."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from observations.models import Job
from runs.devices.matching import _families
from runs.models import Verification
from scraping import adapters
from scraping.identity import canonical_url
from sources.services import find_source
from tests.scraping.families.example import examples_of
from tests.support.devices import Local, Remote, drain
from tests.support.internet import Reply
from tests.support.product import cell

EXAMPLES = [(family, found) for family in adapters.registry() for found in examples_of(family)]


def for_each(condition=lambda example: True):
    chosen = [(family, example) for family, example in EXAMPLES if condition(example)]
    ids = [f"{family}-{type(example).__name__}" for family, example in chosen]
    return pytest.mark.parametrize(
        "example", [found for _, found in chosen], ids=ids, indirect=True
    )


@pytest.fixture
def example(request):
    with ExitStack() as stack:
        request.param.set_up(request.getfixturevalue, stack)
        yield request.param


def read(jobcache, internet, example, jobs):
    example.publish(internet, jobs)
    example.add(jobcache)
    return jobcache.read()


def titles(example):
    return sorted(ad["title"] for ad in example.expected)


def like(found, expected):
    """`found`, without the keys that `expected` does not speak of."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {name: like(found.get(name), value) for name, value in expected.items()}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(like, found, expected))
    return found


def flat(ad):
    cells = {name: cell(ad, name) for name in ad["fields"]}
    return cells | {"url": ad["url"], "language": ad["language"]}


@pytest.mark.parametrize("family", sorted(adapters.registry()))
def test_it_has_an_example(family):
    examples = examples_of(family)
    assert examples, f"Write tests/scraping/families/examples/{family}.py"
    assert all(example.expected and example.job_forms for example in examples)


@pytest.mark.parametrize("family", sorted(adapters.registry()))
def test_it_shows_a_translation_or_says_why_there_are_none(family):
    examples = examples_of(family)
    shows = any(example.translated for example in examples)
    assert shows != any(example.without_translations for example in examples)


@for_each(lambda example: vars(type(example)).get("translated"))
def test_it_puts_translations_and_no_other_job_under_one_role(jobcache, internet, example):
    example.publish_translated(internet)
    example.add(jobcache)
    assert jobcache.read().code == jobcache("roles").code == 0

    ads = jobcache.ads()
    [role] = {ad["role_id"] for ad in ads if cell(ad, "title") == example.translated[0]}
    together = [ad for ad in ads if ad["role_id"] == role]
    assert sorted(cell(ad, "title") for ad in together) == sorted(example.translated)
    assert 1 < len({ad["language"] for ad in together}) == len(together) < len(ads)

    jobcache.read()
    assert [ad["fields"] for ad in jobcache.ads()] == [ad["fields"] for ad in ads]


@for_each()
def test_it_knows_the_board_by_any_of_its_urls(jobcache, example):
    source = example.add(jobcache)
    for url in example.board_forms:
        assert find_source(url) == source, url
    for url in example.other_urls:
        assert find_source(url) is None, url
    for boards in example.marked_boards():
        assert [(board.family, board.url) for board in boards] == [(source.family_id, source.url)]


@for_each()
def test_it_reads_the_expected_ads(jobcache, internet, example):
    done = read(jobcache, internet, example, example.jobs)

    source = jobcache.source()
    assert (done.code, source["last_read"]) == (0, example.verdict), source["error"]
    assert (source["family"], example) in EXAMPLES
    assert jobcache.titles() == titles(example)
    ads = [flat(ad) for ad in jobcache.ads()]
    for expected in example.expected:
        namesakes = [like(ad, expected) for ad in ads if ad["title"] == expected["title"]]
        assert (expected if expected in namesakes else namesakes[0]) == expected


@for_each()
def test_it_gives_a_job_one_identity_by_any_of_its_urls(jobcache, internet, api, example):
    read(jobcache, internet, example, example.jobs)

    identities = list(Job.objects.filter(ads__isnull=False).values_list("identity_url", flat=True))
    assert [canonical_url(url) for url in identities] == identities
    [identity] = {canonical_url(url) for url in example.job_forms}
    assert identity in identities
    for url in [*example.job_forms, *example.job_aliases]:
        found = api("lookup", url=url)
        assert found.status_code == 200, url
        assert example.expected[0]["title"] in [cell(ad, "title") for ad in found.json()["ads"]]
    for ad in jobcache.ads():
        assert api("lookup", url=ad["url"]).json()["role_id"] == ad["role_id"]


@for_each()
def test_it_changes_nothing_when_it_reads_again(jobcache, internet, example):
    read(jobcache, internet, example, example.jobs)
    before = {ad["ad_id"]: ad["fields"] for ad in jobcache.ads()}

    assert jobcache.read().code == 0
    assert {ad["ad_id"]: ad["fields"] for ad in jobcache.ads()} == before
    assert jobcache.source()["last_read"] == example.verdict


@for_each(lambda example: example.can_import)
def test_it_imports_one_job_as_the_ad_that_its_board_gives(jobcache, internet, example):
    example.publish(internet, example.jobs)

    done = jobcache("import", example.job_forms[0])
    assert done.code == 0, done.err
    assert example.expected[0]["title"] in jobcache.titles()

    read(jobcache, internet, example, example.jobs)
    assert jobcache.titles() == titles(example)


@for_each(lambda example: example.verdict == "complete")
def test_it_closes_a_job_that_two_reads_have_missed(jobcache, internet, example):
    read(jobcache, internet, example, example.jobs)
    example.publish(internet, example.jobs[1:])

    jobcache.read()
    assert jobcache.titles("closed") == []
    jobcache.read()
    assert example.expected[0]["title"] in jobcache.titles("closed")
    assert jobcache.titles()


@for_each()
def test_it_reports_a_missing_board_and_closes_nothing(jobcache, internet, example):
    read(jobcache, internet, example, example.jobs)
    internet.pages.clear()
    example.remove(internet)

    jobcache.read()
    jobcache.read()
    assert jobcache.source()["error"]
    assert jobcache.titles() == titles(example)


@for_each()
def test_it_reads_an_empty_board(jobcache, internet, example):
    read(jobcache, internet, example, [])

    assert jobcache.source()["last_read"] == (example.empty_verdict or example.verdict)
    assert jobcache.ads() == []


@for_each()
def test_it_reads_the_other_jobs_beside_a_malformed_one(jobcache, internet, example):
    read(jobcache, internet, example, [example.malformed, *example.jobs])

    assert jobcache.titles() == titles(example)
    assert "JobCache failed" not in (jobcache.source()["error"] or "")


@for_each(lambda example: example.jobs_for_three_pages)
@pytest.mark.parametrize("failure", [Reply(status=500), Reply(b"")], ids=["500", "empty"])
def test_it_closes_nothing_after_a_failed_middle_page(jobcache, internet, example, failure):
    jobs = [example.numbered(number) for number in range(1, example.jobs_for_three_pages + 1)]
    read(jobcache, internet, example, jobs)
    assert jobcache.source()["last_read"] == example.verdict
    assert len({ad["role_id"] for ad in jobcache.ads()}) == len(jobs)
    everything = jobcache.titles()

    usual = internet.reply
    internet.reply = lambda request: failure if example.is_middle_page(request) else usual(request)
    for _ in range(2):
        jobcache.read()
        assert jobcache.source()["last_read"] == "partial"
        assert jobcache.source()["error"]
    assert jobcache.titles() == everything


@pytest.mark.parametrize("family", sorted(adapters.registry()))
def test_it_has_its_row_in_the_docs(family):
    assert f"\n| `{family}` |" in (Path(__file__).parents[3] / "docs/families.md").read_text(
        "utf-8"
    )


FOR_DEVICES = [found for family, found in EXAMPLES if family in _families()]


@for_each(lambda example: example in FOR_DEVICES)
def test_it_confirms_an_honest_device(jobcache, internet, settings, example):
    settings.SPOT_CHECKS = 1
    example.publish(internet, example.jobs)
    example.add(jobcache)
    drain(Remote(internet), Local(internet))
    verdicts = set(Verification.objects.values_list("verdict", flat=True))
    assert verdicts == {"confirmed"}
    assert jobcache.titles() == titles(example)
