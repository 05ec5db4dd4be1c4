from config.doctor.rules import check_rules
from scraping import normalize
from tests.support.factories import BOARD, jobs


def test_it_counts_the_jobs_that_new_rules_have_not_reached(jobcache, internet, monkeypatch):
    edited, *_ = internet.boards[BOARD] = jobs(3)
    jobcache.read(BOARD)
    assert next(check_rules()).state == "ok"

    monkeypatch.setattr(normalize, "VERSION", normalize.VERSION + 1)
    edited.title = "Koch"
    jobcache.read()
    assert next(check_rules())[:2] == ("warning", "Open jobs that an older version has read: 2.")

    jobcache("replay", "--apply")
    assert next(check_rules()).state == "ok"
