from datetime import timedelta

import pytest

from observations.models import Ad
from sources import services, switching
from sources.models import JobSource, Suggestion
from tests.support.factories import BOARD, FakeJobFactory
from tests.support.internet import Reply
from tests.support.pages import AD, PAGE, SITE, frame, html, job_page, link, listing, publish

LEVER = "https://jobs.eu.lever.co/talwerk"


def suggested(jobcache):
    return [found["url"] for source in jobcache.sources() for found in source["suggestions"]]


def accept():
    return switching.accept(Suggestion.objects.get(dismissed=False), "tests")


@pytest.fixture
def site(internet):
    """A front page, a careers page that embeds a board, and the board."""
    internet.pages[f"{SITE}/"] = html("Willkommen", menu=link("/stellen", "Jobs"))
    internet.pages[PAGE] = listing({}, frame(BOARD))
    internet.boards[BOARD] = [
        FakeJobFactory(id=1, title="Koch"),
        FakeJobFactory(id=2, title="Maler", city="Berlin, Germany"),
        FakeJobFactory(id=3, title="Cook", city="Austin, United States"),
    ]
    return internet


def test_it_only_suggests_for_a_page_that_was_added_as_such(jobcache, site):
    assert jobcache.read(PAGE).code == 0
    source = jobcache.source()
    assert (source["family"], source["last_read"], suggested(jobcache)) == (
        "page",
        "partial",
        [BOARD],
    )


def test_it_notices_a_later_change_of_board_and_remembers_a_dismissal(jobcache, site):
    jobcache.read(PAGE)
    site.pages[PAGE] = listing({}, frame(LEVER))
    jobcache.read()
    assert suggested(jobcache) == [LEVER]

    switching.dismiss(Suggestion.objects.get(), "tests")
    jobcache.read()
    assert suggested(jobcache) == []


def test_it_reads_a_european_board_in_europe(jobcache, site):
    site.pages[PAGE] = listing({}, frame(LEVER))
    site.boards[LEVER] = [FakeJobFactory(title="Koch")]
    jobcache.read(PAGE)
    accept()

    jobcache("run")
    assert jobcache.titles() == ["Koch"]
    assert site.requests[-1].url.host == "api.eu.lever.co"


@pytest.mark.parametrize("board_is_a_source", [False, True])
def test_it_keeps_the_ads_and_leaves_no_duplicates(jobcache, site, api, board_is_a_source):
    jobs = {"/stellen/koch": "Koch (m/w/d)", "/stellen/farbe": "Malerin", "/stellen/x": "Gipser"}
    publish(site, jobs | {f"{BOARD}/jobs/3": "Cook"}, after=frame(BOARD))
    site.pages[f"{PAGE}/farbe"] = job_page("Malerin", AD + link(f"{BOARD}/jobs/2", "Bewerben"))
    jobcache.read(PAGE, *[BOARD] * board_is_a_source)
    given_out = [ad["ad_id"] for ad in jobcache.ads()]

    assert accept().url == BOARD
    for _ in range(3):
        jobcache.read()
    assert jobcache.titles() == ["Cook", "Gipser", "Koch", "Maler"]
    assert not Ad.objects.filter(id__in=given_out, status="closed", superseded_by=None).exists()
    assert api("lookup", url=f"{PAGE}/farbe").json()["ads"][0]["url"] == f"{BOARD}/jobs/2"


def test_it_does_not_join_namesakes_that_it_cannot_tell_apart(jobcache, site):
    publish(site, {"/stellen/koch-1": "Koch", "/stellen/koch-2": "Koch"}, after=frame(BOARD))
    jobcache.read(PAGE)
    accept()

    jobcache.read()
    assert jobcache.titles().count("Koch") == 3


def test_it_changes_nothing_when_the_old_page_is_added_again(jobcache, site):
    jobcache.read(PAGE)
    source = accept()

    assert services.add_source("talwerk.example/stellen/", by="tests") == (source, False)
    assert jobcache.source()["url"] == BOARD


def test_it_switches_back_with_the_pages_settings_and_without_a_token(jobcache, site):
    source, _ = services.add_source(PAGE, by="tests")
    services.reconfigure(source, by="tests", config={"selector": "main"}, max_pages=1)
    jobcache.read()
    source = accept()
    assert (source.binding.config, source.binding.max_pages) == ({}, None)
    services.reconfigure(source, by="tests", token="secret")

    source = switching.switch_back(source, "tests")
    binding = source.binding
    assert (source.url, source.family_id, source.home_url) == (PAGE, "page", "")
    assert (binding.config, binding.max_pages, binding.token) == ({"selector": "main"}, 1, "")
    with pytest.raises(switching.CannotSwitch):
        switching.switch_back(source, "tests")


def test_it_switches_a_search_only_to_another_query(store):
    search, _ = services.add_source("search:koch", by="tests")
    page, _ = services.add_source(PAGE, by="tests")

    for source, target in ((search, BOARD), (page, "search:maler")):
        with pytest.raises(switching.CannotSwitch):
            switching.switch(source, services.board_of(target), "tests")

    assert switching.switch(search, services.board_of("search:maler"), "tests").key == "maler"


def test_it_pauses_a_page_whose_board_is_a_source_and_can_undo_that(jobcache, site):
    jobcache.read(PAGE, BOARD)
    board = accept()
    assert [source["state"] for source in jobcache.sources()] == ["paused", "ok"]

    assert switching.switch_back(board, "tests").url == PAGE
    assert not JobSource.objects.filter(paused=True).exists()


def test_it_switches_a_bare_domain_by_itself_filtered_and_reversibly(jobcache, site):
    assert jobcache.read("www.talwerk.example").code == 0
    assert (jobcache.source()["url"], jobcache.titles()) == (BOARD, ["Koch", "Maler"])

    switching.switch_back(JobSource.objects.get(), "tests")
    jobcache.read()
    assert jobcache.source()["family"] == "page"
    assert JobSource.objects.get().binding.config == {}


def test_it_leaves_the_choice_of_two_boards_to_the_operator(jobcache, site):
    site.pages[PAGE] = listing({}, frame(BOARD) + link(LEVER, "Stellen unserer Tochter"))

    jobcache.read(SITE)
    assert (jobcache.source()["family"], sorted(suggested(jobcache))) == ("page", [BOARD, LEVER])


def test_it_does_not_give_up_a_pages_many_own_jobs_for_a_board(jobcache, site):
    publish(site, {f"/stellen/{n}": f"Maler {n}" for n in range(6)}, after=link(BOARD, "Lehre"))

    jobcache.read(SITE)
    assert (jobcache.source()["open_ads"], suggested(jobcache)) == (6, [BOARD])


def test_it_ignores_a_partners_board_on_the_front_page(jobcache, site):
    site.pages[f"{SITE}/"] = html(link(LEVER, "Unser Partner"), menu=link("/stellen", "Jobs"))

    jobcache.read(SITE)
    assert jobcache.source()["url"] == BOARD


@pytest.mark.parametrize("is_missing", [True, False], ids=["missing", "empty"])
def test_it_suggests_where_a_board_has_moved(jobcache, site, is_missing):
    jobcache.read(SITE)
    site.pages[PAGE] = listing({}, frame(LEVER))
    site.boards = {LEVER: [FakeJobFactory(title="Gipser")]} | ({} if is_missing else {BOARD: []})

    jobcache.read()
    assert (jobcache.source()["url"], suggested(jobcache)) == (BOARD, [LEVER])
    asked = site.urls.count(PAGE)
    jobcache.read()
    assert site.urls.count(PAGE) == asked

    source = accept()
    jobcache.read()
    assert "Gipser" in jobcache.titles()
    assert (source.home_url, source.binding.config) == (SITE, {"countries": ["CH", "EU"]})


def test_it_looks_at_the_careers_page_of_a_healthy_board_once_a_month(jobcache, site, clock):
    jobcache.read(SITE)
    site.pages[PAGE] = listing({}, frame(LEVER))

    clock.shift(timedelta(days=29))
    jobcache("run")
    assert suggested(jobcache) == []
    clock.shift(timedelta(days=2))
    jobcache("run")
    assert suggested(jobcache) == [LEVER]


def test_it_finds_the_employer_of_a_missing_board_by_its_ads_urls(jobcache, site):
    listing_url = "https://boards-api.greenhouse.io/v1/boards/acme/jobs"
    job = {"id": 1, "title": "Koch", "content": AD, "absolute_url": f"{PAGE}?gh_jid=1"}
    site.pages[listing_url] = {"jobs": [job]}
    jobcache.read(BOARD)

    site.pages |= {listing_url: Reply(status=404), PAGE: listing({}, frame(LEVER))}
    jobcache.read()
    assert suggested(jobcache) == [LEVER]
