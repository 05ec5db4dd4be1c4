import pytest

from tests.support.factories import GERMAN

BOARD = "https://acme.recruitee.com"


def offer(number, slug, title):
    url = f"{BOARD}/o/{slug}"
    return {"id": number, "slug": slug, "title": title, "careers_url": url, "description": GERMAN}


@pytest.mark.parametrize("order", [1, -1])
def test_it_keeps_apart_a_renamed_job_and_the_heir_of_its_url(jobcache, internet, api, order):
    internet.pages[f"{BOARD}/api/offers/"] = {"offers": [offer(1, "koch", "Koch")]}
    jobcache.read(BOARD)

    offers = [offer(1, "chefkoch", "Chefkoch"), offer(2, "koch", "Koch Nachtdienst")]
    internet.pages[f"{BOARD}/api/offers/"] = {"offers": offers[::order]}
    jobcache.read()

    assert jobcache.titles() == ["Chefkoch", "Koch Nachtdienst"]
    for each in offers:
        [ad] = api("lookup", url=each["careers_url"]).json()["ads"]
        assert ad["fields"]["title"]["cell"] == each["title"]
