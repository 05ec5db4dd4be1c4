import hashlib
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scraping.identity import ad_id_from_url_language, canonical_url, role_id_from_url
from scraping.urls import BadURL, site, tidy_url

MANUAL = Path(__file__).parents[2] / "docs" / "integration.md"


def test_it_gives_the_manuals_test_vectors():
    vectors = re.findall(
        r"^url +(.+)\ncanonical +(.+)\nrole +(.+)\nad \((\w+)\) +(.+)$", MANUAL.read_text(), re.M
    )
    assert len(vectors) >= 4
    for url, canonical, role, language, ad in vectors:
        assert (canonical_url(url), role_id_from_url(url)) == (canonical, role)
        assert ad_id_from_url_language(url, language) == ad
        assert ad == "ad_" + hashlib.sha256(f"{canonical} {language}".encode()).hexdigest()[:32]


@pytest.mark.parametrize(
    "urls",
    [
        [
            "https://acme.ch/jobs/41",
            "ACME.ch/jobs/41/?utm_source=mail ",
            "http://www.acme.ch:80/jobs/41?gh_src=x#apply",
        ],
        ["https://acme.ch/s?a=1&b=2", "https://acme.ch/s;jsessionid=F00?b=2&a=1&fbclid=z"],
        ["https://acme.ch/jobs/bäcker", "https://acme.ch/jobs/b%c3%a4cker"],
        [
            "https://jobs.smartrecruiters.com/Acme/744-koch",
            "https://api.smartrecruiters.com/v1/companies/acme/postings/744",
        ],
    ],
)
def test_it_knows_one_job_in_several_spellings(urls):
    assert len({ad_id_from_url_language(url, "de") for url in urls}) == 1


@pytest.mark.parametrize(
    "urls",
    [
        ["https://acme.ch/stelle.php?id=7", "https://acme.ch/stelle.php?id=8"],
        ["https://acme.ch/app#/job/71", "https://acme.ch/app#/job/72", "https://acme.ch/app"],
        ["https://acme.ch/s?t=%E4", "https://acme.ch/s?t=%F6"],
        [
            "https://job-boards.greenhouse.io/it/jobs/1",
            "https://job-boards.greenhouse.io/de/jobs/1",
        ],
    ],
)
def test_it_keeps_different_jobs_apart(urls):
    assert len({role_id_from_url(url) for url in urls}) == len(urls)


def test_it_drops_language_markers_from_the_role_only():
    urls = [
        "https://acme.ch/de/jobs/7",
        "https://acme.ch/fr-CH/jobs/7",
        "https://acme.ch/jobs/7?lang=it",
    ]
    assert len({role_id_from_url(url) for url in urls}) == 1
    assert len({ad_id_from_url_language(url, "de") for url in urls}) == 3


@pytest.mark.parametrize(
    "text",
    [
        "",
        "jobs",
        "two words.ch",
        "javascript:alert(1)",
        "https://",
        "https://a.ch:x/",
        "https://u:p@a.ch",
    ],
)
def test_it_refuses_what_is_no_public_url(text):
    with pytest.raises(BadURL):
        tidy_url(text)


@given(st.sampled_from(["", "https://", "acme.ch/", "https://jobs.lever.co/", "a.ch/?"]), st.text())
def test_it_raises_nothing_else_and_canonicalises_once_for_all(start, rest):
    try:
        canonical = canonical_url(start + rest)
    except BadURL:
        return
    assert canonical_url(canonical) == canonical


def test_it_tells_sites_apart_by_the_public_suffix_list():
    assert site("https://jobs.acme.ch/") == site("https://www.acme.ch/")
    assert site("https://a.github.io/") != site("https://b.github.io/")
    assert site("https://wien.gv.at/") != site("https://graz.gv.at/")
