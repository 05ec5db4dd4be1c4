import logging
from datetime import timedelta
from threading import Thread

import httpx
import pytest
from django.db import connection

from runs import retention, shifts, worker
from runs.models import Import, Task
from tests.support.factories import BOARD, jobs
from tests.support.internet import Reply
from tests.support.pdfs import text_pdf
from tests.support.private import DUTIES, Caller, job_page, places_that_hold
from tests.support.product import cell, wait_until

URL = "https://acme.example/jobs/4711"
MARKER = "Zk3vQ9xLm2Pw7RtY5bNc8Hd4"


@pytest.fixture
def caller(jobcache, client):
    return Caller(client, "import", "resume", "read")


@pytest.fixture
def imported(jobcache, caller):
    def send(url):
        caller.post("imports", url=url, wait=0)
        jobcache("run")
        return caller.post("imports", url=url, wait=0)

    return send


def test_it_answers_202_and_then_the_ad_at_the_status_url(jobcache, internet, caller):
    internet.pages[URL] = job_page()
    first = caller.post("imports", url=URL, wait=0)
    assert (first.status_code, first.json()["ads"]) == (202, [])

    jobcache("run")
    done = caller.get(first["Location"])
    assert done.status_code == 200
    assert done.json()["ads"] == jobcache.ads()
    assert cell(done.json()["ads"][0], "title") == "Werkstattleiterin"


@pytest.mark.django_db(transaction=True)
@pytest.mark.concurrency
def test_it_answers_with_the_ad_that_a_worker_reads_meanwhile(internet, caller):
    def work():
        wait_until(Task.objects.exists)
        shifts.shift()
        connection.close()

    internet.pages[URL] = job_page()
    (thread := Thread(target=work)).start()
    answer = caller.post("imports", url=URL, wait=30)
    thread.join()
    assert (answer.status_code, len(answer.json()["ads"])) == (200, 1)


def test_it_reads_once_however_often_it_is_asked(jobcache, internet, caller, imported, clock):
    internet.pages[URL] = job_page()
    first = caller.post("imports", url=f"{URL}?token=1", wait=0)
    second = imported(f"{URL}?token=2")
    clock.shift(timedelta(hours=1))
    third = imported(URL)
    assert first.json()["id"] == second.json()["id"] == third.json()["id"]
    assert internet.urls.count(URL) == 1


def test_it_shows_an_import_only_to_its_token(client, caller):
    status_url = caller.post("imports", url=URL, wait=0)["Location"]
    assert Caller(client, "import").get(status_url).status_code == 404
    assert Caller(client, "read").post("imports", url=URL).status_code == 403


@pytest.mark.parametrize("body", [{"url": "ftp://a.example"}, {"url": URL, "wait": 99}, {}])
def test_it_refuses_a_bad_request(caller, body):
    assert caller.post("imports", **body).status_code == 422
    assert not Import.objects.exists()


LOGIN = '<title>Anmelden</title><h1>Anmelden</h1><form><input type="password"></form>'


@pytest.mark.parametrize(
    ("path", "reply", "code"),
    [
        ("/robots.txt", "User-agent: *\nDisallow: /", "robots"),
        ("/jobs/geheimprojekt", Reply(status=403), "blocked"),
        ("/jobs/geheimprojekt", LOGIN, "blocked"),
        ("/jobs/geheimprojekt", Reply(status=410), "gone"),
        ("/jobs/geheimprojekt", "<h1>Ferien</h1><p>" + "Der See war warm. " * 40, "not_a_job"),
        ("/jobs/geheimprojekt", Reply(status=500), "unavailable"),
        ("/jobs/geheimprojekt", httpx.ConnectError("refused"), "unavailable"),
    ],
)
def test_it_refuses_by_a_stable_code_and_shares_nothing_of_the_url(
    internet, imported, tmp_path, path, reply, code
):
    internet.pages[f"https://verborgen.example{path}"] = reply
    answer = imported("https://verborgen.example/jobs/geheimprojekt")
    assert answer.json()["code"] == code
    assert answer.status_code == (503 if code == "unavailable" else 422)
    for part in ("verborgen", "geheimprojekt"):
        assert places_that_hold(part, tmp_path / "evidence") == {"runs.Import"}


def test_it_does_not_publish_a_job_that_its_employer_keeps_unlisted(jobcache, internet, imported):
    [job] = jobs(1)
    hidden = {"id": job.uuid, "title": "Nachfolge CFO", "isListed": False}
    internet.pages["https://api.ashbyhq.com/posting-api/job-board/acme"] = {"jobs": [hidden]}
    internet.pages[f"https://jobs.lever.co/acme/{job.uuid}"] = job_page()
    assert imported(f"https://jobs.ashbyhq.com/acme/{job.uuid}").json()["code"] == "gone"
    assert imported(f"https://jobs.lever.co/acme/{job.uuid}").json()["code"] == "not_permitted"
    assert jobcache.ads("all") == []


def test_it_does_not_share_what_only_the_token_would_show(jobcache, internet, imported):
    internet.pages[URL] = lambda request: job_page() if request.url.query else Reply(status=401)
    assert imported(f"{URL}?token={MARKER}").json()["code"] == "blocked"
    assert jobcache.ads("all") == []


@pytest.mark.parametrize(
    "text",
    [
        "Lebenslauf\nWerkstattleiterin\nGeburtsdatum: 1. Mai 1990\nBerufserfahrung\n"
        "2019 bis heute: Leitung einer Werkstatt, Pensum 100%\nAusbildung\nLehre als Mechanikerin\n"
        "Sprachen\nDeutsch, Französisch\nReferenzen auf Anfrage",
        "Software Engineer (80-100%)\nProfile\nI build services.\nExperience\n"
        "2021 - present Team lead\n2017 - 2021 Developer\nResponsibilities\nPayments\n"
        "Education\n2013 - 2017 BSc\nSkills\nPython",
        "Software Engineer (100%)\nWe are pleased to offer you the position.\n"
        "Your responsibilities\nYou run our services.\nWe offer\nA salary of CHF 120,000.",
        "Ihr Stellenangebot als Werkstattleiterin\nSehr geehrte Frau Muster\n"
        "Wir freuen uns, Ihnen die Stelle anzubieten. Ihr Lohn beträgt CHF 90'000.\n"
        "Bitte senden Sie uns den Vertrag unterschrieben zurück.\nFreundliche Grüsse",
    ],
)
def test_it_does_not_take_a_cv_or_an_offer_letter_for_an_ad(internet, imported, text):
    internet.pages["https://acme.example/files/a.pdf"] = text_pdf(text)
    assert imported("https://acme.example/files/a.pdf").json()["code"] == "not_a_job"


def test_it_keeps_two_jobs_apart_by_their_parameter(jobcache, internet):
    page = "https://acme.example/stelle.php"
    internet.pages[page] = lambda request: job_page(f"Koch {request.url.params['id']}")
    assert jobcache("import", f"{page}?id=7&sid=a", f"{page}?sid=b&id=8").code == 0
    assert jobcache.titles() == ["Koch 7", "Koch 8"]


def test_it_answers_a_listed_job_without_a_request(jobcache, internet, caller):
    [job] = internet.boards[BOARD] = jobs(1)
    jobcache.read(BOARD)
    internet.requests.clear()
    answer = caller.post("imports", url=f"https://boards.greenhouse.io/acme/jobs/{job.id}?t=1")
    assert (answer.json()["ads"], internet.requests) == (jobcache.ads(), [])


def test_it_keeps_one_ad_for_a_page_that_is_imported_and_listed(jobcache, internet):
    odd = f"https://acme.example/jobs/koch?k={MARKER}"
    internet.pages |= {URL: job_page(), odd: job_page("Koch EFZ")}
    internet.pages["https://acme.example/jobs"] = (
        f'<h1>Offene Stellen</h1><a href="{URL}">Werkstattleiterin</a><a href="{odd}">Koch EFZ</a>'
    )
    assert jobcache("import", f"{URL}?token=1").code == 0
    jobcache.read("https://acme.example/jobs")
    assert jobcache("import", odd).code == 0
    assert jobcache.titles("all") == ["Koch EFZ", "Werkstattleiterin"]


def test_it_refuses_a_site_that_needs_permission(internet, imported):
    url = "https://www.jobs.ch/de/stellenangebote/detail/3f2b8c1e-7a4d-4e9b-a1c3-5d6e7f8a9b0c/"
    assert (imported(url).json()["code"], internet.requests) == ("not_permitted", [])


def test_it_queues_an_import_again_whose_task_was_deleted(internet, caller, imported):
    internet.pages[URL] = job_page()
    caller.post("imports", url=URL, wait=0)
    Task.objects.all().delete()
    assert imported(URL).status_code == 200


def test_it_waits_out_a_rate_limit(jobcache, internet, imported, clock):
    internet.pages[URL] = Reply(status=429, headers={"Retry-After": "600"})
    assert imported(URL).status_code == 202
    assert internet.urls.count(URL) == 1
    internet.pages[URL] = job_page()
    clock.shift(timedelta(minutes=11))
    assert imported(URL).status_code == 200


def test_it_closes_a_job_whose_page_has_gone(jobcache, internet):
    internet.pages[URL] = job_page()
    jobcache("import", URL)
    del internet.pages[URL]
    assert "gone" in jobcache("import", URL).err
    assert jobcache.titles("closed") == ["Werkstattleiterin"]


def test_it_forgets_an_import_after_a_month(jobcache, internet, imported, clock):
    internet.pages[URL] = job_page()
    imported(URL)
    clock.shift(timedelta(days=31))
    retention.tidy_up()
    assert (Import.objects.count(), len(jobcache.ads())) == (0, 1)


def test_it_keeps_a_marker_out_of_every_shared_table_blob_message_and_log(
    jobcache, internet, caller, imported, caplog, monkeypatch, tmp_path
):
    def record(message, *arguments):
        messages.append(message.model_dump_json())
        return execute(message, *arguments)

    def echo(request):
        return job_page(url=str(request.url), description=f"{DUTIES} {request.url}")

    messages, execute = [], worker.execute
    monkeypatch.setattr(worker, "execute", record)
    caplog.set_level(logging.DEBUG)
    internet.pages |= {f"https://acme.example/jobs/{number}": echo for number in range(101, 106)}
    internet.pages["https://acme.example/go/7"] = Reply(
        status=302, headers={"Location": f"/jobs/105?token={MARKER}"}
    )
    for path in (
        f"jobs/101?token={MARKER}",
        f"jobs/102?k={MARKER}",
        f"jobs/103/{MARKER}",
        f"jobs/104#auth={MARKER}",
        "go/7",
    ):
        assert imported(f"https://acme.example/{path}").status_code == 200
    assert imported(f"https://acme.example/jobs/999?token={MARKER}").status_code == 422

    link = f"https://files.example/cv.pdf?key={MARKER}"
    internet.pages[link] = text_pdf(f"Lebenslauf einer Werkstattleiterin {MARKER}")
    assert MARKER in caller.post("resumes", url=link).json()["text"]
    assert caller.post("resumes", url=f"https://files.example/{MARKER}").status_code == 422
    shifts.tick()

    assert len(jobcache.ads()) == 5
    assert places_that_hold("Werkstatt", tmp_path / "evidence") > {"observations.Ad"}
    assert places_that_hold(MARKER, tmp_path / "evidence") == {"sources.Resume"}
    assert len(messages) >= 6
    assert MARKER not in "".join(messages) + caplog.text


def test_it_keeps_a_hosts_rest_when_a_source_follows_an_import(jobcache, internet, caller, clock):
    internet.pages[URL] = Reply(status=429, headers={"Retry-After": "600"})
    caller.post("imports", url=URL, wait=0)
    jobcache("run")
    caller.post("imports", url=f"{URL}2", wait=0)
    asked = len(internet.requests)
    jobcache("add", "https://acme.example/jobs")
    jobcache("run")
    assert len(internet.requests) == asked
    waiting = Task.objects.filter(state=Task.State.QUEUED)
    assert [task.rate_key_id for task in waiting] == ["acme.example"] * 3
