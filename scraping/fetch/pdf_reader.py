"""The child process of `pdf_text`: a PDF on stdin, and `{text}` or `{fault}` on stdout."""

import json
import math
import os
import re
import resource
import subprocess
import sys
import unicodedata
from contextlib import suppress
from functools import cache
from io import BytesIO
from itertools import islice

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfpage import PDFPage
from pdfplumber.page import Page

from scraping.fetch import pdf
from scraping.fetch.pdf import PdfError
from scraping.fetch.reading_order import Word, in_reading_order

THIN_PAGE = 200  # characters; with fewer, the words may be in a picture
FEWEST_LETTERS = 20  # a page number or a speck is no text
OCR_LANGUAGES = ("deu", "fra", "ita", "eng")
OCR_DPI = 200
OCR_PIXELS = 12_000_000
UNMAPPED_GLYPH = re.compile(r"\(cid:\d+\)")


def read(document: bytes) -> str:
    pages, size, lacks_ocr = [], 0, False
    with pdfplumber.open(BytesIO(document)) as opened:
        if any(islice(PDFPage.create_pages(opened.doc), pdf.MAX_PAGES, None)):
            raise PdfError("too_many_pages")
        for page in opened.pages:
            size += len(page.chars)
            if size > pdf.MAX_CHARACTERS:
                raise PdfError("too_complex")
            text = _embedded_text(page)
            if len(text) < THIN_PAGE and _may_show_more(page):
                try:
                    text = max(text, _recognised_text(page), key=_letters)
                except (OSError, subprocess.CalledProcessError):
                    lacks_ocr = True
            pages.append(text)
            page.close()
    text = _printable("\n\n".join(filter(None, pages)))
    if _letters(text) < FEWEST_LETTERS:
        raise PdfError("needs_ocr" if lacks_ocr else "no_text")
    return text


def _embedded_text(page: Page) -> str:
    found = page.extract_words(use_text_flow=True, x_tolerance_ratio=0.15)
    # By place, since some programs make bold type by printing a word twice.
    words = {
        (text, round(w["x0"] / 2), round(w["top"] / 2)): Word(
            text, w["x0"], w["x1"], w["top"], w["bottom"], order
        )
        for order, w in enumerate(found)
        if (text := UNMAPPED_GLYPH.sub("", w["text"]))
    }
    return in_reading_order(list(words.values()))


def _may_show_more(page: Page) -> bool:
    """A scan, type turned into outlines, or a font that does not say what its glyphs mean."""
    is_unmapped = any(UNMAPPED_GLYPH.match(char["text"]) for char in page.chars)
    return bool(page.images) or len(page.curves) > FEWEST_LETTERS or is_unmapped


def _recognised_text(page: Page) -> str:
    square_inches = max(page.width * page.height, 1) / 72**2
    dpi = min(OCR_DPI, math.sqrt(OCR_PIXELS / square_inches))
    picture = BytesIO()
    page.to_image(resolution=dpi, antialias=True).original.convert("L").save(picture, "PPM")
    options = ("-l", _ocr_languages(), "--dpi", str(OCR_DPI))
    return _tesseract("stdin", "stdout", *options, picture=picture.getvalue()).strip()


@cache
def _ocr_languages() -> str:
    installed = _tesseract("--list-langs").split()
    return "+".join(language for language in OCR_LANGUAGES if language in installed)


def _tesseract(*arguments: str, picture: bytes = b"") -> str:
    env = os.environ | {"OMP_THREAD_LIMIT": "1"}  # its threads make a busy machine far slower
    command = ["tesseract", *arguments]
    done = subprocess.run(command, input=picture, env=env, capture_output=True, check=True)
    return done.stdout.decode()


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _printable(text: str) -> str:
    """Without icons from private fonts, and without what a database cannot hold."""
    return unicodedata.normalize("NFC", "".join(c for c in text if c.isprintable() or c == "\n"))


def _fault(error: BaseException) -> str:
    # pdfplumber wraps whatever pdfminer raises.
    for cause in (error, *error.args):
        if isinstance(cause, PdfError):
            return cause.code
        if isinstance(cause, PDFEncryptionError):
            return "encrypted"
        if isinstance(cause, MemoryError | RecursionError):
            return "too_complex"
    return "damaged"


def main() -> None:
    limits = {
        resource.RLIMIT_AS: pdf.MAX_MEMORY,
        resource.RLIMIT_CPU: pdf.MAX_SECONDS + 1,  # in case the parent is killed first
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        with suppress(ValueError):  # a stricter one is in force
            resource.setrlimit(kind, (limit, limit))
    try:
        answer = {"text": read(sys.stdin.buffer.read())}
    except Exception as error:
        answer = {"fault": _fault(error)}
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
