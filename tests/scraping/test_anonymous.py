import pytest
from hypothesis import given
from hypothesis import strategies as st

from scraping.anonymous import anonymous_job, anonymous_url

SITE = "https://acme.example"
TOKEN = "Zk3vQ9xLm2Pw7RtY5bNc8Hd4"
UUID = "3f2b8c1e-7a4d-4e9b-a1c3-5d6e7f8a9b0c"


@pytest.mark.parametrize(
    ("given_path", "public_path"),
    [
        ("/jobs/41?token=abc", "/jobs/41"),
        ("/jobs/41?candidateId=77&lang=de", "/jobs/41?lang=de"),
        (f"/stelle.php?id=7&k={TOKEN}&utm_source=mail", "/stelle.php?id=7"),
        (f"/jobs/41?ref={UUID}", "/jobs/41"),
        ("/jobs/41?to=anna%40mail.example", "/jobs/41"),
        ("/jobs/41?X-Amz-Signature=1&Expires=2", "/jobs/41"),
        ("/jobs/41?back=%2Fme%3Ftoken%3D1", "/jobs/41"),
        (f"/jobs/41?{TOKEN}", "/jobs/41"),
        ("/jobs/41;jsessionid=A1", "/jobs/41"),
        (f"/jobs/4711/{TOKEN}", "/jobs/4711"),
        (f"/jobs/4711-koch/{UUID}", "/jobs/4711-koch"),
        (f"/jobs/koch/{TOKEN}/", "/jobs/koch/"),
        ("/invite/a1b2c3d4/jobs/41", "/jobs/41"),
        (f"/jobs/41/token/{UUID}", "/jobs/41"),
        ("/jobs/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOjF9.c2ln/41", "/jobs/41"),
        ("/jobs/41#access_token=abc&state=x", "/jobs/41#state=x"),
        (f"/jobs/41#{TOKEN}", "/jobs/41"),
        ("/app#/job/71?auth=abc", "/app#/job/71"),
    ],
)
def test_it_removes_what_tells_of_a_person(given_path, public_path):
    assert anonymous_url(SITE + given_path) == SITE + public_path


@pytest.mark.parametrize(
    "path",
    [
        "/stelle.php?id=7",
        "/?p=812&lang=fr",
        "/careers?gh_jid=5501",
        f"/view?jobKey={TOKEN}",
        f"/view?id={UUID}",
        f"/view?oid={UUID}",
        "/view?key=4711&ref=JOB-2027-15",
        "/index.php?tx_jobs%5Bjob%5D=12&tx_jobs%5Baction%5D=show",
        "/index.php?tx_jobs%5Buid%5D=12&cHash=0cc175b9c0f1b6a831c399e269772661",
        "/detail?uid=12",
        "/view?s=koch%20efz&q=Z%FCrich",
        f"/jobs/{TOKEN}",
        f"/offene-stellen/koch/{UUID}",
        f"/de/koch-efz-{UUID}",
        "/jobs/2027/sachbearbeiter-in-80-100-r0012345",
        "/jobs/4711/SachbearbeiterinBuchhaltung",
        "/jobs/4711/softwareentwickler-s4hana",
        "/private/banking-berater",
        "/files/2027/Ins20270115v2final.pdf",
        "/app#/job/71",
        "/app#!job=71",
    ],
)
def test_it_keeps_what_names_the_job(path):
    assert anonymous_url(SITE + path) == SITE + path


def test_it_leaves_a_vendor_its_own_word_for_the_job_id():
    job = anonymous_job("https://boards.greenhouse.io/embed/job_app?for=acme&token=5501&auth=x")
    assert job.url == job.identity_url == "https://job-boards.greenhouse.io/acme/jobs/5501"


@given(st.text(alphabet="ab1Z/?&=#;%.-_@ü", max_size=60))
def test_it_takes_any_path(path):
    assert anonymous_url(f"{SITE}/{path}").startswith(SITE)
