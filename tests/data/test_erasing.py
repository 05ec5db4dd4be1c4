"""Every test erases an ad that has a word of its own in its title, text or URL."""

from dataclasses import replace

import pytest
from django.contrib.auth.models import Group
from django.db import connection

from config.groups import VIEWERS, install_groups
from config.models import ApiToken
from observations import evidence
from observations.models import (
    Ad,
    AdAnnotation,
    Annotation,
    BadResult,
    Job,
    ObjectRef,
    RoleLink,
    StaleBundle,
    Upkeep,
)
from runs import broker, contributions, planner
from runs.erasing import erase
from runs.models import Alert, Contribution, Task
from runs.policy import Refused
from runs.previews import ask_for_preview
from runs.sessions import start_session
from runs.upkeep import keep_up
from scraping.contract.messages import CacheEntry
from scraping.models import PageCache
from sources.models import JobSource, OperatorAction
from tests.support import pages
from tests.support.factories import BOARD, FRENCH, GERMAN, UserFactory, jobs
from tests.support.internet import Reply
from tests.support.product import cell
from tests.support.roles import JOB, ON_BOARD, Publisher
from tests.support.traces import files_with, holds, tables_with

WORD = "Quaxlinger"
STEM = "quaxling"  # as the index has it
SECRET = replace(JOB, title=f"Assistenz von Frau {WORD}", text=f"{JOB.text}<p>Fragen: {WORD}</p>")
PAGE = f"{pages.SITE}/de/stellen/assistenz-{WORD.lower()}-4711"
CAREERS = f"{pages.SITE}/stellen"


@pytest.fixture
def traces(tmp_path):
    return lambda: tables_with(STEM) + files_with(STEM, tmp_path / "evidence")


@pytest.fixture
def ad(jobcache, internet):
    """It has changed once, and shares both its bundles with other ads."""
    internet.boards[BOARD] = [SECRET, *jobs(2)]
    jobcache.read(BOARD)
    internet.boards[BOARD] = [replace(job, city="Thun") for job in internet.boards[BOARD]]
    jobcache.read()
    return Ad.objects.get(url=ON_BOARD)


def ad_page(title=SECRET.title, text=SECRET.text, head=""):
    return pages.job_page(title, text, head + pages.json_ld(pages.posting(title, description=text)))


def test_it_leaves_no_word_of_the_ad_and_all_of_the_others(jobcache, ad, traces):
    others = [found for found in jobcache.ads() if found["ad_id"] != ad.id]
    assert len(traces()) >= 5

    done = jobcache("erase", ad.id, "--yes")

    assert (done.code, done.out) == (0, f"{ad.id}\terased\n")
    assert traces() == []
    assert jobcache.ads("all") == others
    assert jobcache.source()["open_ads"] == 2
    assert [bool(evidence.read_payload(ref)) for ref in ObjectRef.objects.all()] == [True] * 4
    action = OperatorAction.objects.get(action="erase")
    assert (action.actor, action.detail) == ("command line", {"ads": [ad.id]})
    assert jobcache("erase", ON_BOARD, "--yes").code == 0
    assert OperatorAction.objects.filter(action="erase").count() == 1


def test_it_erases_nothing_unless_all_names_are_known_and_it_is_confirmed(jobcache, ad):
    asked = jobcache("erase", ON_BOARD)
    unknown = jobcache("erase", ad.id, "ad_none", "--yes")

    assert (asked.code, WORD in asked.out, "--yes" in asked.err) == (2, True, True)
    assert (unknown.code, "'ad_none'" in unknown.err) == (2, True)
    assert len(jobcache.ads()) == 3


def test_it_answers_for_the_id_as_erased_and_tells_the_feed(jobcache, ad, api):
    feed = api("changes").json()
    its_cursor = next(row["cursor"] for row in feed["changes"] if row["ad_id"] == ad.id)
    assert api("search", q=WORD).json()["total"] == 1

    jobcache("erase", ad.id, "--yes")

    found = api(f"ads/{ad.id}").json()
    assert (found["status"], found["fields"], found["url"]) == ("erased", {}, "")
    assert api(f"ads/{ad.id}", as_of=ad.first_seen.isoformat()).json() == found
    assert api("lookup", url=ON_BOARD).json()["ads"] == [found]
    assert api(f"roles/{found['role_id']}").json()["ads"] == [found]
    assert [row["kind"] for row in api(f"ads/{ad.id}/history").json()] == ["erased"]
    [news] = api("changes", cursor=feed["cursor"]).json()["changes"]
    assert (news["ad_id"], news["kind"], news["number"]) == (ad.id, "erased", 3)
    assert api("changes", cursor=its_cursor).json()["changes"][-1] == news
    assert WORD not in api("changes").text
    assert api("search", q=WORD).json()["total"] == 0
    jobcache("reindex")
    assert api("search", status="all").json()["total"] == 2


def test_it_is_not_taken_from_a_listing_again(jobcache, internet, ad, traces, clock):
    jobcache("erase", ad.id, "--yes")
    others = internet.boards[BOARD][1:]
    edited = replace(SECRET, title=f"Neu: {WORD}", city="Bern")

    for listed in ([edited], [edited], [], [], [], [SECRET]):
        internet.boards[BOARD] = [*listed, *others]
        assert jobcache.read().code == 0
        assert (len(jobcache.ads("all")), traces()) == (2, [])
        assert jobcache.source()["last_read"] == "complete"
    assert jobcache("replay", "--apply").code == 0
    assert jobcache.read().out.startswith("0 new, 0 changed, 3 unchanged")
    assert (Job.objects.get(id=ad.job_id).state, ad.observations.count()) == ("erased", 1)


def test_it_is_not_taken_from_another_source_or_an_import(jobcache, internet, ad, traces):
    jobcache("erase", ad.id, "--yes")
    asked = len(internet.requests)

    done = jobcache("import", "https://boards.greenhouse.io/acme/jobs/1?gh_src=x")
    assert (done.code, "erased" in done.err, len(internet.requests)) == (1, True, asked)

    internet.pages[PAGE] = pages.redirect(ON_BOARD)
    assert "erased" in jobcache("import", PAGE).err
    assert (len(jobcache.ads("all")), traces()) == (2, [])

    internet.pages[CAREERS] = pages.listing({PAGE: "Assistenz (m/w/d) 80-100%"})
    jobcache.read(CAREERS)
    assert (len(jobcache.ads("all")), traces()) == (2, [])


def test_it_takes_no_contribution_of_it_and_leaves_the_doctor_content(jobcache, ad, traces):
    token, _ = ApiToken.objects.issue("caller", ["contribute"])
    Contribution.objects.filter(pk=contributions.lease(ON_BOARD, token).pk).update(parked=WORD)

    jobcache("erase", ad.id, "--yes")

    assert traces() == []
    with pytest.raises(Refused, match="erased"):
        contributions.lease(ON_BOARD, token)
    assert "Ads that can be found: 2." in jobcache("doctor").out


def test_it_covers_aliases_and_other_languages_even_unread_ones(jobcache, internet, traces):
    short, french, italian = (
        f"{pages.SITE}/job/4711",
        *(PAGE.replace("/de/", f"/{x}/") for x in ("fr", "it")),
    )
    internet.pages = {short: pages.redirect(PAGE), PAGE: ad_page(), italian: ad_page()}
    internet.pages[french] = ad_page(f"Assistante de Madame {WORD}", FRENCH * 3)
    assert jobcache("import", short, french).code == 0
    assert {found["language"] for found in jobcache.ads()} == {"de", "fr"}

    assert jobcache("erase", PAGE, "--yes").out.count("erased") == 2

    assert traces() == []
    for url in (short, PAGE, french, italian):
        assert "erased" in jobcache("import", url).err
    internet.pages[CAREERS] = pages.listing({PAGE: "Assistenz 80%", italian: "Assistente 80%"})
    jobcache.read(CAREERS)
    assert (jobcache.ads("all"), traces()) == ([], [])


def test_it_covers_the_ad_that_it_has_superseded(jobcache, internet, traces):
    publisher = Publisher(jobcache, internet)
    publisher.page(PAGE, SECRET)
    [old] = jobcache.ads()
    publisher.move(PAGE, SECRET)

    assert jobcache("erase", old["ad_id"], "--yes").out.count("erased") == 2

    publisher.board(SECRET, *jobs(1))
    assert (len(jobcache.ads("all")), traces()) == (1, [])


def test_it_closes_an_ad_whose_page_now_leads_to_an_erased_one(jobcache, internet, ad, traces):
    other = f"{pages.SITE}/stellen/koch-12"
    internet.pages[other] = ad_page("Koch", GERMAN * 3)
    jobcache("import", other)
    jobcache("erase", ad.id, "--yes")

    internet.pages[other] = pages.redirect(ON_BOARD)
    Job.objects.filter(url=other).update(check_at=ad.first_seen)
    jobcache("run")

    assert (jobcache.titles("closed"), traces()) == (["Koch"], [])


@pytest.mark.parametrize("with_linked", [False, True])
def test_it_unlinks_a_copy_elsewhere_or_erases_that_too(jobcache, internet, api, with_linked):
    publisher = Publisher(jobcache, internet)
    publisher.board(SECRET)
    publisher.page(PAGE, SECRET, body=pages.link(ON_BOARD, "Jetzt bewerben"))
    jobcache("roles")
    assert RoleLink.objects.get().state == "linked"

    done = jobcache("erase", ON_BOARD, "--yes", *["--linked"] * with_linked)
    jobcache("roles", "--all")

    assert not RoleLink.objects.exists()
    assert (PAGE in done.err) != with_linked
    statuses = [[a["status"] for a in api("lookup", url=u).json()["ads"]] for u in (ON_BOARD, PAGE)]
    assert statuses == [["erased"], ["erased" if with_linked else "open"]]


def test_it_covers_what_other_records_say_of_it(jobcache, internet, traces, monkeypatch):
    longer = f"{PAGE}1".replace(WORD.lower(), "meier")
    internet.pages = {PAGE: ad_page(), longer: ad_page("Koch", GERMAN * 3)}
    internet.pages[CAREERS] = pages.listing({PAGE: SECRET.title + " 80%", longer: "Koch 100%"})
    jobcache.read(CAREERS)
    ad = Ad.objects.get(url=PAGE)
    ask_for_preview(JobSource.objects.get().board)
    internet.pages[PAGE] = Reply(status=500)
    Job.objects.update(check_at=ad.first_seen)
    jobcache("run")
    jobcache("import", PAGE)
    Ad.objects.filter(id=ad.id).update(fields=ad.fields | {"title": ad.fields["description"]})
    jobcache("replay")
    BadResult.objects.create(ad=ad, reason="wrong_field", note=WORD)
    Alert.objects.create(text=f"Failing: {PAGE} could not be read.")
    PageCache.objects.remember("answers", {"search": CacheEntry(data=[PAGE])})
    for key in ("now", "before"):
        Annotation.objects.create(pk=key, answer={"quote": WORD}, tokens=1)
    AdAnnotation.objects.create(ad=ad, version=1, annotation_id="now")
    expected = "task replay import scrapeevent alert badresult annotation pagecache jobsource"
    assert set(expected.split()) <= {table.partition("_")[2] for table in traces()}

    jobcache("erase", ad.id, "--yes")

    assert (traces(), jobcache.titles()) == ([], ["Koch"])


def test_it_lets_a_task_that_had_the_job_go_on_without_it(jobcache, internet, traces):
    other = f"{pages.SITE}/stellen/koch-12"
    internet.pages = {PAGE: ad_page(), other: ad_page("Koch", GERMAN * 3)}
    jobcache("import", PAGE, other)
    Job.objects.update(check_at=Ad.objects.first().first_seen)
    planner.plan()
    lease = broker.grant(start_session())
    assert len(lease.task.input["jobs"]) == 2
    internet.pages[other] = ad_page("Chefkoch", GERMAN * 3)

    jobcache("erase", PAGE, "--yes")

    assert jobcache("run").code == 0
    assert (jobcache.titles(), traces()) == (["Chefkoch"], [])
    assert not Task.objects.exclude(state="done").exists()


def test_it_drops_a_result_that_was_on_its_way(jobcache, internet, ad, traces):
    def erase_meanwhile(request):
        del internet.pages[api]
        erase(ad.job_id, by="operator")
        connection.close()
        return internet.reply(request)

    api = internet.urls[-1].partition("?")[0]
    internet.boards[BOARD] = [replace(job, city="Chur") for job in internet.boards[BOARD]]
    internet.pages[api] = erase_meanwhile

    assert jobcache.read().code == 0
    assert [cell(found, "locations")[0]["city"] for found in jobcache.ads("all")] == ["Chur"] * 2
    assert traces() == []


def test_it_rewrites_the_bundles_once_the_bucket_is_back(
    jobcache, internet, bucket, settings, monkeypatch
):
    monkeypatch.setattr("observations.bucket.LONGEST_REST", 0)
    bucket.use(settings, monkeypatch)
    internet.boards[BOARD] = [SECRET, *jobs(1)]
    jobcache.read(BOARD)
    bucket.fail()

    done = jobcache("erase", ON_BOARD, "--yes")

    assert (done.code, "tried again" in done.err, tables_with(STEM)) == (1, True, [])
    assert [holds(bundle, WORD) for bundle in bucket.objects().values()] == [True]
    bucket.bring_back()
    jobcache("run")
    assert [holds(bundle, WORD) for bundle in bucket.objects().values()] == [False]
    assert evidence.read_payload(ObjectRef.objects.get())
    assert not StaleBundle.objects.exists()


def test_it_does_not_write_back_what_another_erasure_has_just_removed(ad, monkeypatch, traces):
    first = Job.objects.exclude(id=ad.job_id).first()
    erase(first.id, by="operator")
    put = evidence.put

    def put_late(name, bundle):
        monkeypatch.setattr(evidence, "put", put)
        erase(ad.job_id, by="operator")
        keep_up()
        put(name, bundle)

    monkeypatch.setattr(evidence, "put", put_late)
    keep_up()

    assert traces() == []


def test_it_takes_the_words_out_of_sqlites_files(installed, internet):
    installed.env["DATABASE_URL"] = ""
    others = jobs(150, text=GERMAN * 8)
    for city in ("Thun", "Bern", "Chur"):
        listed = [*others[:70], replace(SECRET, text=SECRET.text + city * 999), *others[70:]]
        internet.boards[BOARD] = [replace(job, city=city) for job in listed]
        installed.read(BOARD)
    # While another process has the store open, closing it does not empty the log.
    holder = (
        "import time; from config.store import open_store;"
        " open_store(); print('open', flush=True); time.sleep(170)"
    )
    with installed.started("shell", "--no-imports", "-c", holder) as process:
        process.stdout.readline()
        internet.boards[BOARD][70].title += " 80%"
        installed.read()
        assert {"jobcache.sqlite3", "jobcache.sqlite3-wal"} < set(files_with(STEM, installed.home))

        assert installed("erase", ON_BOARD, "--yes").code == 0

        assert files_with(STEM[2:], installed.home) == []  # the index shares a term's first letters
    assert '"total":150' in installed("search", "Werkstatt", "--json").out.replace(" ", "")


def test_it_takes_the_words_out_of_searchs_cache(jobcache, ad, settings, monkeypatch):
    monkeypatch.setattr("observations.search.table.WORTH_A_SNAPSHOT", 1)
    jobcache("search", "Werkstatt")
    assert "search-cache.npz" in files_with(STEM, settings.HOME)

    jobcache("erase", ad.id, "--yes")

    assert "search-cache.npz" not in files_with(STEM, settings.HOME)


def test_it_erases_from_the_ads_page_after_asking(client, operator, ad, traces):
    client.force_login(operator)
    path = f"/ads/{ad.id}/erase/"
    assert path in client.get(f"/ads/{ad.id}/").text
    assert "cannot be undone" in client.get(path).text
    assert len(Ad.objects.filter(status="open")) == 3

    assert client.post(path).headers["HX-Refresh"] == "true"

    assert "still being taken out" in client.get(f"/ads/{ad.id}/").text
    keep_up()
    assert (traces(), Upkeep.objects.get().erased_at) == ([], None)
    assert "still being taken out" not in client.get(f"/ads/{ad.id}/").text
    assert OperatorAction.objects.get(action="erase").user == operator
    assert ad.id not in client.get("/ads/?status=closed").text
    for other in (
        f"/roles/{ad.job.role_id}/",
        f"/ads/?find={ON_BOARD}",
        f"/admin/observations/ad/{ad.id}/change/",
        f"/admin/observations/job/{ad.job_id}/change/",
        "/admin/observations/presence/",
    ):
        assert client.get(other).status_code == 200, other


def test_it_erases_from_the_admin_after_asking(client, operator, ad):
    client.force_login(operator)
    chosen = {"action": "erase", "_selected_action": [ad.id]}

    assert "Erase 1 ad for good?" in client.post("/admin/observations/ad/", chosen).text
    assert not Ad.objects.filter(status="erased").exists()
    client.post("/admin/observations/ad/", chosen | {"confirmed": ""})

    assert Ad.objects.get(status="erased") == ad


def test_it_lets_no_viewer_erase(client, ad):
    install_groups()
    viewer = UserFactory(is_staff=True)
    viewer.groups.add(Group.objects.get(name=VIEWERS))
    client.force_login(viewer)

    assert "/erase/" not in client.get(f"/ads/{ad.id}/").text
    assert client.post(f"/ads/{ad.id}/erase/").status_code == 403
    chosen = {"action": "erase", "_selected_action": [ad.id], "confirmed": ""}
    client.post("/admin/observations/ad/", chosen)

    assert not Ad.objects.filter(status="erased").exists()
