"""The text of a PDF. It is read in a child process, so that the limits hold for any file."""

import binascii
import json
import os
import signal
import subprocess
import sys
from base64 import b64decode
from contextlib import suppress
from threading import BoundedSemaphore

from scraping.contract.errors import Category, ScrapeError

MAX_BYTES = 20 * 2**20
MAX_PAGES = 30
MAX_CHARACTERS = 300_000
MAX_MEMORY = 2**30
MAX_SECONDS = 60

# Code: category, and the reason in words. None of the categories is blamed on the host.
FAULTS = {
    "not_a_pdf": (Category.NOT_A_JOB, "it is not a PDF"),
    "no_text": (Category.NOT_A_JOB, "it has no text"),
    "needs_ocr": (Category.NEEDS_SETUP, "it is a scan, and Tesseract is missing or failed"),
    "encrypted": (Category.BLOCKED, "it needs a password"),
    "damaged": (Category.BAD_JOB, "it is damaged"),
    "too_large": (Category.TOO_LARGE, f"it is larger than {MAX_BYTES // 2**20} MB"),
    "too_many_pages": (Category.TOO_LARGE, f"it has more than {MAX_PAGES} pages"),
    "too_complex": (Category.TOO_LARGE, "it unpacks to more than a document needs"),
    "too_slow": (Category.TOO_LARGE, "reading it took too long"),
}
# A worker has a thread for each host, and they must not all start a reader at once.
_readers = BoundedSemaphore(os.cpu_count() or 1)


class PdfError(ScrapeError):
    def __init__(self, code: str) -> None:
        category, reason = FAULTS[code]
        super().__init__(category, f"Could not read the PDF: {reason}.")
        self.code = code


def is_pdf(body: bytes) -> bool:
    """By its bytes, whatever its name or content type. Firecrawl sends a PDF as base64."""
    head = body[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    return head.startswith((b"%PDF-", b"JVBERi0"))


def pdf_text(body: bytes, seconds: float = MAX_SECONDS) -> str:
    """In reading order, with an empty line between paragraphs. Raises PdfError."""
    if not is_pdf(body):
        raise PdfError("not_a_pdf")
    document = _document(body)
    if len(document) > MAX_BYTES:
        raise PdfError("too_large")
    with _readers:
        answer = _read_in_child(document, seconds)
    if "fault" in answer:
        raise PdfError(answer["fault"])
    return answer["text"]


def _document(body: bytes) -> bytes:
    if (start := body.find(b"%PDF-", 0, 1024)) >= 0:
        return body[start:]
    try:
        return b64decode(body)
    except binascii.Error:
        raise PdfError("damaged") from None


def _read_in_child(document: bytes, seconds: float) -> dict[str, str]:
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "scraping.fetch.pdf_reader"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # pdfminer's warnings quote the file, which may be private
        process_group=0,
    ) as child:
        try:
            output, _ = child.communicate(document, timeout=seconds)
        except subprocess.TimeoutExpired:
            raise PdfError("too_slow") from None
        finally:
            if child.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)  # with its Tesseract
    if child.returncode:
        raise PdfError("damaged")
    answer: dict[str, str] = json.loads(output)
    return answer
