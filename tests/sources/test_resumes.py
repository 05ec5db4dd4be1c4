from datetime import timedelta
from hashlib import sha256

import pytest
from django.utils import timezone

from runs import retention
from scraping.fetch import pdf
from scraping.share_links import direct_download
from sources.models import Resume
from tests.support.internet import Reply
from tests.support.pdfs import text_pdf
from tests.support.private import Caller

LINK = "https://files.example/cv.pdf"
SITE = "https://portfolio.example/cv"
TEXT = "Lebenslauf\nPflegefachfrau HF in Zürich"
STORY = "Ich pflege seit zehn Jahren Menschen auf der Intensivstation und bilde Lernende aus. " * 4
PAGE = f"<html><h1>Lebenslauf</h1><p>{STORY}</p></html>"
SIGN_IN = '<title>Sign in</title><h1>Sign in</h1><form><input type="password"></form>'
DRIVE = "https://drive.google.com/uc?export=download&id=1Ab"


@pytest.fixture
def caller(store, internet, client):
    return Caller(client, "resume")


@pytest.mark.parametrize(
    ("link", "direct"),
    [
        ("https://drive.google.com/file/d/1Ab/view?usp=sharing", DRIVE),
        (
            "https://drive.google.com/file/u/1/d/1Ab/view?resourcekey=0-k",
            f"{DRIVE}&resourcekey=0-k",
        ),
        ("https://drive.google.com/open?id=1Ab", DRIVE),
        (
            "https://docs.google.com/document/d/1Ab/edit",
            "https://docs.google.com/document/d/1Ab/export?format=pdf",
        ),
        ("https://www.dropbox.com/s/x/cv.pdf", "https://www.dropbox.com/s/x/cv.pdf?dl=1"),
        (
            "https://www.dropbox.com/scl/fi/x/cv.pdf?dl=0&rlkey=k",
            "https://www.dropbox.com/scl/fi/x/cv.pdf?rlkey=k&dl=1",
        ),
        ("https://drive.google.com.evil.example/file/d/1Ab/view", None),
        ("https://notdropbox.example/s/x/cv.pdf?dl=0", None),
    ],
)
def test_it_turns_a_share_link_into_a_download(link, direct):
    assert direct_download(link) == direct


def test_it_reads_a_pdf_by_its_bytes(internet, caller):
    internet.pages["https://drive.google.com/robots.txt"] = "User-agent: *\nDisallow: /"
    internet.pages[DRIVE] = Reply(text_pdf(TEXT), headers={"Content-Type": "text/html"})
    found = caller.post("resumes", url="drive.google.com/file/d/1Ab/view").json()
    assert (found["text"], found["hash"]) == (TEXT, sha256(TEXT.encode()).hexdigest())
    assert (found["kind"], found["expires_at"]) == ("pdf", None)


@pytest.mark.parametrize("sends_etags", [True, False])
def test_it_parses_a_pdf_again_only_when_it_has_changed(internet, caller, monkeypatch, sends_etags):
    internet.sends_etags, internet.pages[LINK] = sends_etags, text_pdf(TEXT)
    first = caller.post("resumes", url=LINK).json()
    with monkeypatch.context() as patch:
        patch.delattr(pdf, "pdf_text")
        assert caller.post("resumes", url=LINK).json()["text"] == TEXT
    assert internet.statuses[-1] == (304 if sends_etags else 200)

    internet.pages[LINK] = text_pdf(f"{TEXT} und Bern")
    changed = caller.post("resumes", url=LINK).json()
    assert (changed["id"], changed["text"]) == (first["id"], f"{TEXT} und Bern")


def test_it_keeps_a_web_page_for_a_day(internet, caller, clock):
    internet.pages[SITE] = PAGE
    first = caller.post("resumes", url=SITE).json()
    assert first["text"] == f"Lebenslauf\n{STORY.strip()}"
    internet.pages[SITE] = PAGE.replace("zehn", "elf")
    clock.shift(timedelta(hours=23))
    assert caller.post("resumes", url=SITE).json() == first
    clock.shift(timedelta(hours=2))
    assert caller.get(f"resumes/{first['id']}").status_code == 404
    assert "elf" in caller.post("resumes", url=SITE).json()["text"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_it_reads_plain_text_as_it_was_saved(internet, caller, encoding):
    body = f"Zürich\r\n{STORY}".encode(encoding)
    internet.pages[SITE] = Reply(body, headers={"Content-Type": "text/plain"})
    assert caller.post("resumes", url=SITE).json()["text"] == f"Zürich\n{STORY.strip()}"


@pytest.mark.parametrize(
    ("url", "reply", "code"),
    [
        (SITE, SIGN_IN, "blocked"),
        (DRIVE, PAGE, "blocked"),
        (SITE, Reply(status=404), "gone"),
        (SITE, Reply(b"PK\x03\x04" + bytes(500)), "not_a_resume"),
        (SITE, "<html><body><h1>Bald mehr</h1></body></html>", "not_a_resume"),
        (SITE, '<div id="app"></div><script src="app.js"></script>', "needs_setup"),
        (LINK, Reply(text_pdf("")), "no_text"),
        (LINK, Reply(b"%PDF-", headers={"Content-Length": str(2**25)}), "too_large"),
        (LINK, Reply(status=500), "unavailable"),
    ],
)
def test_it_names_the_error_and_stores_nothing(internet, caller, url, reply, code):
    internet.pages[url] = reply
    assert caller.post("resumes", url=url).json()["code"] == code
    assert not Resume.objects.exists()


def test_it_shows_a_resume_only_to_its_token_which_can_delete_it(internet, client, caller):
    internet.pages[SITE] = PAGE
    path = f"resumes/{caller.post('resumes', url=SITE).json()['id']}"
    other = Caller(client, "resume")
    assert (other.get(path).status_code, other.delete(path).status_code) == (404, 404)
    assert other.get("resumes").json() == []
    assert Caller(client, "read", "import").get(path).status_code == 403

    assert [found["url"] for found in caller.get("resumes").json()] == [SITE]
    assert caller.delete(path).status_code == 204
    assert not Resume.objects.exists()


def test_it_deletes_the_resumes_of_a_revoked_token(internet, caller):
    internet.pages[LINK] = text_pdf(TEXT)
    caller.post("resumes", url=LINK)
    retention.tidy_up()
    assert Resume.objects.exists()
    caller.token.revoked_at = timezone.now()
    caller.token.save()
    retention.tidy_up()
    assert not Resume.objects.exists()
