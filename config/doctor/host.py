"""This host: its home, disk, programs, proxy and certificates."""

import os
import shutil
import socket
import ssl
import subprocess
from tempfile import TemporaryFile
from urllib.parse import urlsplit
from urllib.request import getproxies_environment

from django.conf import settings

from config.doctor.findings import Findings, fault, off, ok, warning

GB = 10**9
LOW_DISK, FULL_DISK = 2 * GB, GB // 5


def check_home() -> Findings:
    home = settings.HOME
    try:
        TemporaryFile(dir=home).close()
    except OSError as error:
        yield fault(
            f"{home} cannot be written: {error.strerror}.",
            "Give it to the user who runs JobCache, or set JOBCACHE_HOME.",
        )
        return
    if foreign := [path.name for path in home.iterdir() if not os.access(path, os.R_OK | os.W_OK)]:
        yield fault(
            f"This user cannot write {', '.join(sorted(foreign))} in {home}.",
            f"A command was probably run as root. Run: chown -R {os.getuid()} '{home}'",
        )
    elif home.stat().st_mode & 0o007:
        yield warning(
            f"Every user of this host may look into {home}, which holds the store and its key.",
            f"Run: chmod 700 '{home}'",
        )
    else:
        yield ok(f"{home} is writable and private.")


def check_disk() -> Findings:
    free = shutil.disk_usage(settings.HOME).free
    text = f"{free / GB:.1f} GB are free."
    remedy = "Free some space, keep evidence for a shorter time, or move it to a bucket."
    if free < LOW_DISK:
        yield (fault if free < FULL_DISK else warning)(text, remedy)
    else:
        yield ok(text)


def check_ocr() -> Findings:
    from scraping.fetch.pdf_reader import OCR_LANGUAGES

    if not shutil.which("tesseract"):
        yield off("Tesseract is not installed, so scanned PDFs are refused.")
        return
    done = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, timeout=20)
    if done.returncode:
        yield fault(f"Tesseract does not run: {done.stderr[-200:]}", "Install it again.")
    elif missing := [name for name in OCR_LANGUAGES if name not in done.stdout.split()]:
        packages = " ".join(f"tesseract-ocr-{name}" for name in missing)
        yield warning(f"Tesseract lacks {', '.join(missing)}.", f"Run: apt install {packages}")
    else:
        yield ok(f"Tesseract reads {', '.join(OCR_LANGUAGES)}.")


def check_proxy() -> Findings:
    urls = {url for scheme, url in getproxies_environment().items() if scheme in ("http", "https")}
    if not urls:
        yield off("Sites are reached directly.")
    for url in sorted(urls):
        parts = urlsplit(url if "://" in url else f"http://{url}")
        host, port = parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
        try:
            socket.create_connection((host, port), timeout=5).close()
            yield ok(f"{host}:{port} takes connections.")
        except OSError as error:
            yield fault(
                f"{host}:{port} cannot be reached: {error.strerror or error}.",
                "Start the proxy, or correct HTTPS_PROXY and HTTP_PROXY.",
            )


def check_certificates() -> Findings:
    if not (file := os.environ.get("SSL_CERT_FILE")):
        yield off("The public authorities are trusted.")
        return
    try:
        count = ssl.create_default_context(cafile=file).cert_store_stats()["x509"]
        yield ok(f"Certificates in {file}: {count}. No other authority is trusted.")
    except ssl.SSLError:
        yield fault(f"{file} holds a broken certificate.", "Export it again, in PEM form.")
