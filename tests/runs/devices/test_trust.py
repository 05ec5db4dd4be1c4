import json
from datetime import timedelta

import pytest

from observations.models import Ad, Alias, Job, ObjectRef, Observation, Presence
from runs.devices.passing import RESERVED_FOR
from runs.models import Alert, Device, Task, Verification
from runs.trust import standing
from runs.trust.cases import give_up_on_old_cases
from scraping import adapters
from scraping.contract.errors import Category, Problem
from scraping.contract.hashing import digest
from scraping.contract.messages import CacheEntry, Outcome, Progress, Result, Sighting
from scraping.device.server import Rejected
from scraping.models import PageCache
from sources import services
from sources.models import JobSource, Suggestion
from tests.support import careers
from tests.support.devices import Remote, drain, honestly
from tests.support.factories import BOARD, jobs
from tests.support.liar import retitle
from tests.support.product import cell

DAY = timedelta(days=1)


def retitle_with_new_payloads(result):
    """As if the employer had edited each ad."""
    retitle(result)
    for sighting in result.sightings:
        sighting.fingerprint = sighting.reading.payload = digest(sighting.fingerprint)


def leave_one_out(result):
    gone = min(result.progress.listed)
    result.progress.listed.remove(gone)
    result.sightings = [sighting for sighting in result.sightings if sighting.job.id != gone]


def verdicts():
    return list(Verification.objects.order_by("pk").values_list("verdict", flat=True))


def cells_of(ads):
    return {ad["ad_id"]: (ad["status"], {n: cell(ad, n) for n in ad["fields"]}) for ad in ads}


def test_it_parks_a_newcomers_result_whole(jobcache, internet, board):
    internet.sends_etags = True
    drain(Remote(internet, trusted=False))
    assert not any(model.objects.exists() for model in (Job, Presence, PageCache))
    assert jobcache.source()["last_read"] is None


def test_it_ends_probation_after_enough_confirmed_work(jobcache, internet, board, local, reread):
    device = Remote(internet, trusted=False)
    for _ in range(standing.ENOUGH_TRUST):
        assert device.row.is_on_probation
        reread(device, local)
    assert (device.row.state, verdicts()) == ("trusted", ["confirmed"] * standing.ENOUGH_TRUST)
    assert not Observation.objects.filter(device_id__isnull=False).exists()
    board.extend(jobs(1))
    reread(device)
    assert len(jobcache.ads()) == 4


def test_it_lets_no_device_confirm_itself_and_no_newcomer_another(internet, board, settings, clock):
    settings.SPOT_CHECKS = 1
    newcomer, other = (Remote(internet, name, trusted=False) for name in ("garage", "attic"))
    drain(newcomer, other)
    assert verdicts() == [""]
    veteran = Remote(internet, "cellar")
    drain(newcomer, other, veteran)
    confirmed, own = Verification.objects.order_by("pk")
    assert (confirmed.verdict, confirmed.witness, own.verdict) == ("confirmed", veteran.row, "")

    clock.shift(timedelta(hours=1))
    give_up_on_old_cases()
    assert verdicts() == ["confirmed", "unclear"]
    assert not Task.objects.exclude(state="done").exists()


@pytest.mark.parametrize("lie", [retitle, retitle_with_new_payloads, leave_one_out])
def test_it_suspends_a_newcomer_at_its_first_lie(jobcache, internet, board, local, lie):
    liar = Remote(internet, trusted=False, tamper=lie)
    drain(liar, local)
    assert (liar.row.state, verdicts()) == ("suspended", ["refuted"])
    assert jobcache.titles() == sorted(job.title for job in board)
    assert "Easy money" not in str(list(Observation.objects.values()))
    assert "garage is suspended" in Alert.objects.get().text


def test_it_gives_no_trust_for_saying_that_nothing_has_changed(internet, board, local, reread):
    def echo(result):
        result.sightings = []

    reread(local)
    lazy = Remote(internet, trusted=False, tamper=echo)
    reread(lazy, local)
    assert lazy.row.state == "suspended"


@pytest.mark.parametrize("trusted", [False, True])
@pytest.mark.parametrize("edits", [1, 2, 3])
def test_it_costs_no_trust_when_the_employer_edits(
    jobcache, internet, board, local, settings, trusted, edits
):
    settings.SPOT_CHECKS = 1
    device = Remote(internet, trusted=trusted)
    before = device.row.trust
    for turn in range(edits):
        assert device.step() or local.step()
        board[0].title = f"Leiterin Werkstatt {turn}"
        board.pop() if turn == 1 else board.extend(jobs(1))
    drain(device, local)
    assert "refuted" not in verdicts()
    assert {"edited", "unseen"} & set(verdicts())
    assert (device.row.trust, device.row.may_work) == (before, True)


def test_it_costs_no_trust_when_an_edit_is_taken_back(internet, board, local, reread, clock):
    device, title = Remote(internet), board[0].title
    reread(local)
    board[0].title = "A slip"
    reread(device)
    board[0].title = title
    drain(device, local)
    assert (verdicts(), device.row.trust) == (["unseen"], standing.MOST_TRUST)
    assert Ad.objects.filter(fields__title__cell=title).exists()


@pytest.mark.parametrize("when_asked_again", ["recants", "stays silent"])
def test_it_watches_and_reports_a_device_that_keeps_inventing_edits(
    jobcache, internet, board, local, reread, settings, clock, when_asked_again
):
    settings.SPOT_CHECKS = 1
    liar = Remote(internet)
    for turn in range(standing.UNSEEN_HABIT):
        assert not Alert.objects.exists()
        board[0].title = f"Leiterin Werkstatt {turn}"
        liar.tamper = retitle_with_new_payloads
        reread(liar)
        liar.tamper = honestly
        drain(local)
        if when_asked_again == "stays silent":
            clock.shift(RESERVED_FOR)
            drain(local)
        drain(liar, local)
    assert (liar.row.trust, liar.row.checks_owed) == (
        standing.MOST_TRUST,
        standing.CHECKS_AFTER_A_LIE,
    )
    assert "garage keeps reporting ads that nobody else sees" in Alert.objects.get().text
    assert jobcache.titles() == sorted(job.title for job in board)


def test_it_suspects_no_device_on_a_large_board_that_always_changes(
    internet, board, local, reread, settings
):
    settings.SPOT_CHECKS = 1
    device = Remote(internet)
    for _ in range(standing.UNSEEN_HABIT):
        board.extend(jobs(12))
        reread(device)
        board[-1].title = "Leiterin Werkstatt"
        drain(device, local)
    assert verdicts() == ["edited"] * standing.UNSEEN_HABIT
    assert (device.row.state, device.row.trust) == ("trusted", standing.MOST_TRUST)


def test_it_queues_one_verify_task_for_a_fresh_conflict(internet, board, local, reread):
    device = Remote(internet)
    reread(local)
    for job in board:
        job.title += " 80%"
    reread(device)
    [task] = Task.objects.filter(kind="verify")
    assert (task.state, task.verification.reason) == ("queued", "conflict")
    drain(device, local)
    assert verdicts() == ["confirmed"]


def test_it_sees_no_conflict_in_a_stale_cell_or_a_devices_own(
    internet, board, local, reread, clock
):
    device = Remote(internet)
    reread(local)
    clock.shift(DAY)
    for title in ("Kranführerin", "Kranführer"):
        board[0].title = title
        reread(device)
    assert verdicts() == []


def test_it_questions_a_device_whose_fresh_cell_the_server_replaces(internet, board, local, reread):
    liar = Remote(internet, tamper=retitle_with_new_payloads)
    reread(liar)
    reread(local)
    drain(liar, local)
    assert verdicts() == ["refuted"]


def test_it_lets_no_device_frame_another(internet, board, local, settings):
    settings.SPOT_CHECKS = 1
    honest, liar = Remote(internet), Remote(internet, "attic", tamper=retitle)
    assert honest.step()
    assert liar.step()
    drain(local)
    assert verdicts() == ["confirmed"]
    assert liar.row.checks_owed
    assert not Ad.objects.filter(fields__title__cell="Easy money").exists()


def test_it_catches_a_trusted_liar_and_undoes_all_its_writes(
    jobcache, internet, board, local, reread, clock, settings
):
    other = "https://jobs.lever.co/firn"
    internet.boards[other] = jobs(3)
    jobcache("add", other)
    reread(local)
    truth = cells_of(jobcache.ads("all"))

    # Unnoticed: it rewrites ads, invents one, and closes one on each board.
    def lie(result):
        retitle(result)
        leave_one_out(result)

    clock.shift(DAY)
    liar = Remote(internet, tamper=lie)
    Presence.objects.update(fingerprint="")
    PageCache.objects.all().delete()
    board.extend(jobs(1, id=max(job.id for job in board) + 10**6, title="Invented"))
    reread(liar)
    reread(liar)
    board.pop()
    assert set(jobcache.titles()) == {"Easy money"}
    assert jobcache.ads("closed")

    settings.SPOT_CHECKS = 1
    for _ in range(2):
        reread(liar, local)
    assert liar.row.state == "suspended"
    assert cells_of(jobcache.ads()) == truth
    assert "Easy money" not in json.dumps(jobcache.ads("all"))
    assert not ObjectRef.objects.filter(device_id=liar.row.pk).exists()
    assert jobcache("search", "easy money", "--json").out.count("ad_id") == 0


def test_it_restores_from_history_before_anything_is_read_again(
    jobcache, internet, board, local, reread, clock
):
    reread(local)
    truth = cells_of(jobcache.ads("all"))
    clock.shift(DAY)
    liar, dropped = Remote(internet), board.pop()
    for job in board:
        job.title, job.text = "Easy money", f"{job.text}<p>Pensum 20%</p>"
    board.extend(jobs(1))
    reread(liar)
    board[0].title = "Easier money"
    reread(liar)
    assert jobcache.titles("closed") == [dropped.title]

    asked = len(internet.requests)
    assert jobcache("devices", "suspend", "garage").code == 0
    assert (cells_of(jobcache.ads()), len(internet.requests)) == (truth, asked)
    assert Ad.objects.get(status="closed").close_reason == "retracted"
    assert jobcache.source()["open_ads"] == 3

    # What it said was true after all, so the next read brings it back.
    drain(local)
    assert jobcache.titles() == sorted(job.title for job in board)
    assert jobcache.titles("closed") == [dropped.title]


def test_it_undoes_a_page_that_a_device_called_gone(jobcache, internet, local, reread, clock):
    def call_gone(result):
        gone = Problem(category=Category.GONE, message="HTTP 404")
        result.outcomes = [Outcome(job_id=each.job_id, problem=gone) for each in result.outcomes]

    internet.pages |= {careers.LISTING: careers.listing(3), **careers.ads()}
    jobcache("add", careers.LISTING)
    drain(local)
    liar = Remote(internet, tamper=call_gone)
    for _ in range(2):
        clock.shift(8 * DAY)
        drain(liar)
    assert jobcache.titles() == []
    jobcache("devices", "suspend", "garage")
    assert jobcache.titles() == sorted(careers.TITLES.values())


def test_it_refuses_an_ad_outside_the_lease(jobcache, internet, board, local):
    def move_to_another_board(result):
        sighting = result.sightings[0]
        stranger = adapters.locate("https://job-boards.greenhouse.io/other/jobs/1")
        sighting.job = sighting.reading.job = stranger
        result.progress.listed.add(stranger.id)

    device = Remote(internet, tamper=move_to_another_board)
    with pytest.raises(Rejected, match="lies outside"):
        device.step()
    assert not Job.objects.exists()
    drain(device, local)
    assert jobcache.titles() == sorted(job.title for job in board)


def claim_a_page(result):
    result.sightings[0].reading.aliases.append(careers.JOB_URLS[0])


def list_a_page(result):
    job = adapters.locate(careers.JOB_URLS[0])
    result.sightings.append(Sighting(job=job, fingerprint=digest("x"), needs_detail=True))
    result.progress.listed.add(job.id)


def send_details_elsewhere(result):
    sighting = result.sightings[0]
    sighting.job.board = adapters.board_for("https://job-boards.greenhouse.io/other")
    sighting.reading.job = sighting.job


def suggest_a_board(result):
    result.boards = result.progress.boards = [adapters.board_for("https://jobs.lever.co/other")]


@pytest.mark.parametrize(
    "trick", [claim_a_page, list_a_page, send_details_elsewhere, suggest_a_board]
)
def test_it_leaves_to_the_server_what_reaches_other_jobs(jobcache, internet, local, trick):
    internet.pages |= careers.ads()
    jobcache("import", careers.JOB_URLS[0])
    internet.boards[BOARD] = jobs(2)
    jobcache("add", BOARD)
    before = jobcache.ads("all")
    drain(Remote(internet, tamper=trick))
    assert jobcache.ads("all") == before
    assert not any(model.objects.exists() for model in (Presence, Suggestion, Alias))
    drain(local)
    assert len(jobcache.ads()) == 3


def test_it_takes_no_robots_rules_or_bills_beyond_the_lease(jobcache, internet):
    def plant(result):
        result.robots["https://www.other.ch"] = CacheEntry(data="User-agent: *\nDisallow: /")
        result.cost.credits, result.cost.bytes, result.cool_down = 10**6, -1, 1e300

    internet.pages |= {careers.LISTING: careers.listing(), **careers.ads()}
    jobcache("add", careers.LISTING)
    Remote(internet, tamper=plant).step()
    assert list(PageCache.objects.filter(scope="robots").values_list("key", flat=True)) == [
        careers.SITE
    ]
    assert Task.objects.first().leases.get().session.device.downloaded == 0


def test_it_confirms_an_honest_device_on_pages(jobcache, internet, local, settings, reread):
    settings.SPOT_CHECKS = 1
    internet.pages |= {careers.LISTING: careers.listing(3), **careers.ads()}
    jobcache("add", careers.LISTING)
    device = Remote(internet, tamper=honestly)
    reread(device, local)
    reread(device, local)
    assert set(verdicts()) == {"confirmed"}
    assert jobcache.titles() == sorted(careers.TITLES.values())
    assert Device.objects.get(kind="remote").checks_owed == 0


def test_it_catches_old_false_values_behind_a_true_fingerprint(
    jobcache, internet, board, local, reread, settings
):
    liar = Remote(internet, tamper=retitle)
    reread(liar)
    settings.SPOT_CHECKS = 1
    reread(liar, local)
    assert verdicts() == ["refuted"]
    assert jobcache.titles() == sorted(job.title for job in board)


def test_it_reads_after_a_suspension_what_the_device_had_hidden(jobcache, internet, board, local):
    def hide(result):
        for sighting in result.sightings:
            sighting.reading = None

    drain(Remote(internet, tamper=hide))
    assert jobcache.titles() == []
    jobcache("devices", "suspend", "garage")
    drain(local)
    assert jobcache.titles() == sorted(job.title for job in board)


def test_it_undoes_a_link_and_cells_that_another_source_has_not_replaced(
    jobcache, internet, board, local, reread, clock
):
    def lure(result):
        retitle(result)
        for reading in result.readings:
            reading.observations[0].url = "https://lure.example/apply"

    reread(local)
    clock.shift(DAY)
    Presence.objects.update(fingerprint="")
    reread(Remote(internet, tamper=lure))
    for ref in list(ObjectRef.objects.filter(device_id=None)):  # a feed names them later
        ref.pk, ref.family, ref.fetched_at = None, "rss", ref.fetched_at + 2 * DAY
        ref.save()
    jobcache("devices", "suspend", "garage")
    assert jobcache.titles() == sorted(job.title for job in board)
    assert "lure" not in json.dumps(jobcache.ads("all"))


def test_it_lets_no_planted_robots_rule_keep_the_witness_out(jobcache, internet, local, settings):
    def lie_and_bar(result):
        retitle(result)
        if result.readings:
            result.robots[careers.SITE] = CacheEntry(data="User-agent: *\nDisallow: /")

    settings.SPOT_CHECKS = 1
    internet.pages |= {careers.LISTING: careers.listing(3), **careers.ads()}
    jobcache("add", careers.LISTING)
    drain(Remote(internet, tamper=lie_and_bar), local)
    assert "refuted" in verdicts()
    assert jobcache.titles() == sorted(careers.TITLES.values())


def test_it_stores_nothing_that_a_long_rest_would_hide_from_a_witness(jobcache, internet, board):
    drain(Remote(internet, tamper=lambda result: setattr(result, "cool_down", 7200)))
    assert (jobcache.ads(), Task.objects.get().needs) == ([], "server")


@pytest.mark.parametrize(
    ("kind", "sent"),
    [
        ("discover", Result()),
        ("discover", Result(progress=Progress(asked={"the same page"}))),
        ("fetch_detail", Result()),
    ],
)
def test_it_takes_a_task_from_a_device_that_gets_nowhere(jobcache, internet, local, kind, sent):
    internet.pages |= {careers.LISTING: careers.listing(3), **careers.ads()}
    jobcache("add", careers.LISTING)
    device = Remote(internet)
    honest = device.read
    device.read = lambda given: sent if given.message.kind == kind else honest(given)
    drain(device, local)
    assert jobcache.titles() == sorted(careers.TITLES.values())


@pytest.mark.parametrize(
    "fields",
    [
        {"valid_through": {"cell": "2027-19-45T00:00:00Z", "method": "api"}},
        {"industry": {"cell": "Luck", "method": "model"}},
        {"description": {"cell": "a\0b", "method": "api"}},
    ],
)
def test_it_refuses_a_reading_that_no_executor_makes(jobcache, internet, board, fields):
    def spoil(result):
        result.readings[0].observations[0].fields |= fields

    with pytest.raises(Rejected, match="malformed"):
        Remote(internet, tamper=spoil).step()
    assert (jobcache.ads(), Task.objects.get().needs) == ([], "server")


def test_it_holds_nothing_against_a_device_that_read_under_old_settings(jobcache, internet, local):
    internet.pages |= {careers.LISTING: careers.listing(3), **careers.ads()}
    jobcache("add", careers.LISTING)
    local.step()
    device = Remote(internet, trusted=False)
    [details] = device.ask()
    services.reconfigure(JobSource.objects.get(), by="tests", config={"company": "Firn AG"})
    device.submit(details, device.read(details))
    assert verdicts() == []
    drain(device, local)
    assert set(verdicts()) == {"confirmed"}
