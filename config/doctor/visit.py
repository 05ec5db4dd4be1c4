"""Run the checks, so that no broken part keeps another from being checked."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Thread

from django.db import connection

from config.doctor import environment, host, outside, rules, services, store, work
from config.doctor.findings import Check, Finding, fault, off
from config.redaction import redact

PATIENCE = 60  # seconds, for one outside service
IN_THE_STORE: dict[str, Check] = {
    "text index": store.check_text_index,
    "workers": work.check_workers,
    "scheduler": work.check_scheduler,
    "hosts": work.check_hosts,
    "clock": work.check_clock,
    "sources": work.check_sources,
    "rules": rules.check_rules,
    "alerts": outside.check_alerts,
}
# With the beginnings of the names of the settings that each one reads.
OUTSIDE: dict[str, tuple[Check, tuple[str, ...]]] = {
    "evidence": (store.check_evidence, ("JOBCACHE_EVIDENCE_URL", "JOBCACHE_HOME")),
    "proxy": (host.check_proxy, ("HTTP", "http")),
    "certificates": (host.check_certificates, ("SSL_",)),
    "browser": (services.check_browser, ("JOBCACHE_BROWSER",)),
    "firecrawl-local": (services.check_local_firecrawl, ("FIRECRAWL_",)),
    "firecrawl-cloud": (services.check_cloud_firecrawl, ("FIRECRAWL_",)),
    "jina": (services.check_jina, ("JINA_",)),
    "model": (services.check_model, ("OPENAI_",)),
    "embedder": (services.check_embedder, ("JOBCACHE_EMBEDD", "OPENAI_")),
    "ocr": (host.check_ocr, ()),
    "deployment": (outside.check_deployment, ("JOBCACHE_PUBLIC_URL",)),
    "public url": (outside.check_public_url, ("JOBCACHE_PUBLIC_URL",)),
}


def visit(*, send_alert: bool) -> Iterator[tuple[str, Finding]]:
    for part, findings in _parts(send_alert):
        for state, text, remedy in findings:
            yield part, Finding(state, " ".join(redact(text).split()), remedy)


def _parts(send_alert: bool) -> Iterator[tuple[str, list[Finding]]]:
    yield "settings", _run(environment.check_settings)
    yield "home", _run(host.check_home, "JOBCACHE_HOME")
    yield "disk", _run(host.check_disk, "JOBCACHE_HOME")
    home = ["JOBCACHE_HOME"] if connection.vendor == "sqlite" else []
    database = _run(store.check_database, "DATABASE_URL", *home)
    yield "database", database
    is_fit = database[0].state == "ok"
    for part, check in IN_THE_STORE.items():
        yield part, _run(check) if is_fit else [off("Not checked without the store.")]
    for part, (check, names) in OUTSIDE.items():
        yield part, _with_patience(check, *names)
    yield "webhook", _run(partial(outside.check_webhook, send=send_alert), "JOBCACHE_ALERT_WEBHOOK")


def _run(check: Check, *settings_read: str) -> list[Finding]:
    # With a default in a wrong value's place, a key could go to a service that is not its own.
    for name in environment.set_aside:
        if name.startswith(settings_read) or (name == ".env" and settings_read):
            return [off(f"Not checked while {name} is wrong.")]
    try:
        return list(check())
    except Exception as error:
        remedy = "Mend the faults above. If there are none, report this as a bug."
        return [fault(f"The check has failed: {type(error).__name__}: {error}", remedy)]


def _with_patience(check: Check, *settings_read: str) -> list[Finding]:
    answer: SimpleQueue[list[Finding]] = SimpleQueue()
    Thread(target=lambda: answer.put(_run(check, *settings_read)), daemon=True).start()
    with suppress(Empty):
        return answer.get(timeout=PATIENCE)
    return [fault(f"No answer in {PATIENCE} seconds.", "Check its address, and the firewall.")]
