from scraping.fake import DEMO_SOURCES
from tests.support.product import cell


def test_it_shows_every_way_in_without_a_connection(installed, internet):
    installed.env["PROVIDERS"] = "fake"
    assert installed.read(*DEMO_SOURCES).code == 0
    sources = {source["url"]: source for source in installed.sources()}
    [suggestion] = sources.pop("https://www.aarequell.example/karriere")["suggestions"]
    assert suggestion["key"] == "aarequell"
    assert {"page", "search"} <= {source["family"] for source in sources.values()}
    assert all(source["open_ads"] for source in sources.values())
    ads = {ad["url"].rpartition(".")[2]: ad for ad in installed.ads()}
    assert cell(ads["pdf"], "title") == "Koch / Köchin EFZ 80%"
    entries = [entry for ad in ads.values() for entry in ad["fields"].values()]
    assert "model" in {entry["evidence"][0]["method"] for entry in entries}
    assert internet.requests == []
