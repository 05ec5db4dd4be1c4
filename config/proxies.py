"""Believe what a trusted reverse proxy says of a request, and nobody else."""

from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from config.errors import View

# A load balancer or Prometheus asks each host by whatever name it has. Neither page holds a link.
PROBES = ("/healthz", "/metrics")


def forwarded(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        meta = request.META
        client = parsed_address(meta.get("REMOTE_ADDR", ""))
        if not _is_trusted(client):
            meta.pop("HTTP_X_FORWARDED_PROTO", None)
        # Each proxy appends whom it saw. What stands further left, the client may have written.
        hops = meta.get("HTTP_X_FORWARDED_FOR", "").split(",")
        while _is_trusted(client) and hops and (client := parsed_address(hops.pop())):
            meta["REMOTE_ADDR"] = str(client)
        if request.path_info in PROBES:
            meta["HTTP_HOST"] = "localhost"
        return get_response(request)

    return middleware


def parsed_address(text: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        address = ip_address(text.strip())
        return getattr(address, "ipv4_mapped", None) or address
    return None


def _is_trusted(address: IPv4Address | IPv6Address | None) -> bool:
    return address is not None and any(address in net for net in settings.TRUSTED_PROXIES)
