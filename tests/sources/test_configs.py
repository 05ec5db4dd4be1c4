import pytest

from sources import services
from sources.models import Binding
from tests.support.factories import BOARD

WRONG = [
    ('{"time_zone": "Europe/Zürich"}', "time_zone"),
    ('{"time_zone": "Europe"}', "time_zone"),
    ('{"time_zone": ""}', "time_zone"),
    ('{"time_zone": null}', "time_zone"),
    ('{"countries": ["Atlantis"]}', "countries"),
    ('{"a": NaN}', "cannot be stored"),
    ('{"a": 1e999}', "cannot be stored"),
    (r'{"a": "\u0000"}', "cannot be stored"),
    ("[1]", "must be a JSON object"),
]


@pytest.mark.parametrize(("config", "cause"), [*WRONG, (r'{"a": "\ud83d"}', "cannot be stored")])
def test_it_adds_no_source_with_a_wrong_config(jobcache, tmp_path, config, cause):
    (file := tmp_path / "config.json").write_text(config, "utf-8")
    done = jobcache("add", BOARD, "--config", file)
    assert done.code
    assert cause in done.err
    assert jobcache.sources() == []


@pytest.mark.parametrize(("config", "cause"), WRONG)
def test_it_saves_no_wrong_config_in_the_admin(client, operator, config, cause):
    source, _ = services.add_source(BOARD, by="tests")
    client.force_login(operator)
    form = {"freshness": "06:00:00", "detail_freshness": "7 00:00:00", "risk": "low"}
    page = client.post(f"/admin/sources/binding/{source.pk}/change/", form | {"config": config})
    [error] = page.context["adminform"].form.errors["config"]
    assert cause in error
    assert Binding.objects.get().config == {}
