"""How JobCache and its people reach each other: the public address, and the webhook."""

from contextlib import closing

import httpx
from django.conf import settings
from django.core import checks

from config.doctor.findings import Findings, fault, off, ok, warning
from config.proxies import parsed_address
from runs import webhook
from runs.models import Alert
from runs.providers import open_providers
from scraping.contract.errors import ScrapeError
from scraping.contract.routing import Route

HTTPS = "Put a TLS proxy in front, and set JOBCACHE_PUBLIC_URL. See docs/deployment.md."
WEBHOOK = "Check JOBCACHE_ALERT_WEBHOOK. A private host needs JOBCACHE_ALLOW_HOSTS."
REMEDIES = {"security.W009": "Set JOBCACHE_SECRET_KEY to the output of: openssl rand -hex 32"}


def check_deployment() -> Findings:
    if not settings.PUBLIC_URL.startswith("https:"):
        address = parsed_address(settings.BIND.replace("localhost", "::1"))
        if address and address.is_loopback and not settings.PUBLIC_URL:
            yield ok("Only this host can reach the server.")
        else:
            yield warning("Passwords and tokens cross the network in the clear.", HTTPS)
        return
    found = checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True)
    if not (told := [message for message in found if not message.is_silenced()]):
        yield ok("Django's deployment checks pass.")
    for message in told:
        yield fault(message.msg, REMEDIES.get(message.id or "", message.hint or HTTPS))


def check_public_url() -> Findings:
    if not settings.PUBLIC_URL:
        yield off("Not set up.")
        return
    url = f"{settings.PUBLIC_URL}/admin/login/"
    try:
        answer = httpx.get(url, timeout=10)
    except httpx.HTTPError as error:
        # A host behind NAT often cannot reach its own public address.
        yield warning(
            f"{settings.PUBLIC_URL} cannot be reached from here: {error}.",
            "If a browser cannot either, check DNS, the proxy and its certificate.",
        )
        return
    if answer.headers.get("Location") == url:
        yield fault(
            "It redirects to itself, as JobCache takes each request for plain HTTP.",
            "Have the proxy send X-Forwarded-Proto, and name it in JOBCACHE_TRUSTED_PROXIES.",
        )
    elif answer.status_code == 200:
        yield ok(f"{settings.PUBLIC_URL} shows the login page.")
    else:
        yield fault(
            f"{url} answers {answer.status_code}.",
            "Check that the web role runs, and that the proxy passes the Host header on.",
        )


def check_webhook(*, send: bool = False) -> Findings:
    if not settings.ALERT_WEBHOOK:
        yield off("Not set up.")
        return
    try:
        if send:
            webhook.send_now("JobCache's doctor says: alerts arrive here.")
            yield ok("It has taken a message.")
        else:
            with closing(open_providers()) as providers:
                providers.check_address(settings.ALERT_WEBHOOK, Route.BROWSER)
            yield ok("Its host may be reached. `--send-alert` sends it a message.")
    except ScrapeError as error:
        yield fault(str(error), WEBHOOK)


def check_alerts() -> Findings:
    newest = Alert.objects.filter(tries__gt=0).order_by("-at").first()
    if not (settings.ALERT_WEBHOOK and newest):
        yield off("None has been sent.")
    elif newest.error:
        yield warning(f"The last one was not delivered: {newest.error}", WEBHOOK)
    else:
        yield ok("The last one was delivered.")
