import pytest

from scraping.urls import BadURL, tidy_url


@pytest.mark.parametrize(
    "url",
    [
        "https://jobs.acme.ch/de/stellen/koch-80%25.html?id=1&lang=de",
        "http://acme.ch/",
        "https://Jobs.Acme.ch/Stellen",
        "https://acme.ch/stellen?",
        "https://acme.ch/stellen#",
        "https://acme.ch//stellen",
    ],
)
def test_it_tidies_a_url_alike_with_and_without_space_around_it(url):
    assert tidy_url(url) == tidy_url(f" {url}\n")


def test_it_refuses_a_plain_url_that_is_too_long():
    with pytest.raises(BadURL, match="longer than"):
        tidy_url("https://acme.ch/" + "a" * 2000)
