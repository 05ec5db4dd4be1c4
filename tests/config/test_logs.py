import json
import logging
import sys

import pytest

from config.logs import Json, Text
from config.redaction import redact

ENVIRONMENT = {
    "DATABASE_URL": "postgres://jobs:hun%2Fter2@db/jobs",
    "OPENAI_API_KEY": "sk-of-the-model",
    "AWS_SECRET_ACCESS_KEY": "wJalrXUtnFEMI/K7MDENG",
    "JOBCACHE_ALERT_WEBHOOK": "https://hooks.example/services/plain/words",
}
LEAKS = [
    ("cannot open postgres://jobs:{}@db/jobs", "hun%2Fter2"),
    ("the server refused {}", "hun/ter2"),
    ("host=db user=jobs password={} dbname=jobs", "of-another-database"),
    ("proxy http://me:{}@proxy.example:3128 failed", "p@ss:word"),
    ("Incorrect API key provided: {}.", "sk-of-the-model"),
    ("signed with {}", "wJalrXUtnFEMI/K7MDENG"),
    ("POST {} failed", "/services/plain/words"),
    ("no such token {}", "jc_N2Jx0bHh3k-Qm9Z8Lw_4Tt7Yv1Rr5Ss6Uu"),
    ("headers={{'Authorization': 'Token {}'}}", "employers"),
    ("[(b'authorization', b'Basic {}')]", "dXNlcjpwYXNz"),
    ("Authorization: Basic {}", "dXNlcjpwYXNz"),
    ("sent Bearer {}", "fc-0123456789abcdef"),
    ("Cookie: csrftoken=a; other={}", "k3j4h5g6"),
    ("PUT https://s3.example/b/k.zst?X-Amz-Expires=60&X-Amz-Signature={}", "5d672d79c15b"),
    ("retries exceeded with url: /b/k?X-Amz-Credential={}&x=1 (Caused by)", "AKIAOTHER%2F2027"),
    ("read https://jobs.example/7?access_token={}", "short"),
    ("read https://jobs.example/7?lang=de&k={}.", "Zx81QmTr0pLw93Hd"),
    ("read '/jobs/7?sig={}'", "abc"),
    ("read https://jobs.example/invite/{}/apply", "Zx81QmTr0pLw93Hd"),
    ("read https://[broken/?k={}", "Zx81QmTr0pLw93Hd"),
]


def record(message, *arguments, exc_info=None, **facts):
    made = logging.LogRecord("runs", logging.ERROR, "", 0, message, arguments, exc_info)
    made.facts = facts
    return made


@pytest.mark.parametrize(("template", "secret"), LEAKS)
def test_it_hides_a_secret_in_messages_facts_and_tracebacks(monkeypatch, template, secret):
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    text = template.format(secret)
    try:
        raise RuntimeError("outer") from ValueError(text)
    except RuntimeError:
        entry = record("It failed: %s", text, exc_info=sys.exc_info(), why=text)

    for line in (Json().format(entry), Text().format(entry)):
        assert secret not in line
        assert f"ValueError: {text[:4]}" in line


@pytest.mark.parametrize(
    "text",
    [
        "https://boards-api.greenhouse.io/v1/boards/acme/jobs?content=true&page=2 answered 500.",
        'File "/srv/jobcache/runs/worker.py", line 12, in _submit',
        "FIRECRAWL_API_KEY: String should match a pattern",
        "Evidence 2027/03/01/0f8fad5bd9cb469fa16570867728950e.zst could not be read",
    ],
)
def test_it_keeps_what_an_operator_needs(text):
    assert redact(text) == text


def test_it_lets_no_scraped_text_pass_for_a_line_of_its_own():
    entry = record("Title: %s", "Koch\n2027-01-01 ERROR runs: forged \x1b[2J", task=7)
    assert all(line.startswith("    ") for line in Text().format(entry).splitlines()[1:])
    assert "\x1b" not in Text().format(entry)
    [line] = Json().format(entry).splitlines()
    assert json.loads(line).items() >= {"level": "error", "logger": "runs", "task": 7}.items()


def test_it_logs_crashes_and_warnings_as_json_without_the_secret_key(installed):
    script = (
        "import multiprocessing, sys, threading, warnings, config.logs;"
        " from django.conf import settings as s;"
        " warnings.warn(s.SECRET_KEY);"
        " t = threading.Thread(target=lambda: {}[s.SECRET_KEY]); t.start(); t.join();"
        " sys.stderr = config.logs.StderrToLog(); fork = multiprocessing.get_context('fork');"
        " p = fork.Process(target=lambda: {}[s.SECRET_KEY]); p.start(); p.join();"
        " raise ValueError(s.SECRET_KEY)"
    )
    options = {"stderr": -1, "JOBCACHE_LOG_FORMAT": "json"}
    with installed.started("shell", "--no-imports", "-c", script, **options) as process:
        log = process.communicate(timeout=120)[1]

    lines = [json.loads(line) for line in log.splitlines()]
    assert [line["level"] for line in lines] == ["warning", "critical", "error", "critical"]
    assert lines[-1]["traceback"].endswith("ValueError: [hidden]")
    assert (installed.home / "secret-key").read_text().strip() not in log
