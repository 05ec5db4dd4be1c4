import zlib
from base64 import b64encode, encodebytes
from itertools import chain

import pytest

from scraping.fetch import pdf as limits
from scraping.fetch.pdf import PdfError, is_pdf, pdf_text
from tests.support.pdfs import column, pdf, scanned, text_pdf

TEXT = "Pflegefachfrau mit Erfahrung in Zürich\nInfirmière diplômée à Genève"
SIDEBAR = ["Sprachen und Kenntnisse", "Deutsch als Muttersprache", "Englisch sehr gut", "SQL"]
STORY = [
    "Ich leite seit vier Jahren ein Team von acht",
    "Personen in der Logistik eines Spitals und",
    "plane dort die Beschaffung von Material",
    "für drei Standorte im Kanton Bern.",
]


def lines(document):
    return [line for line in pdf_text(document).splitlines() if line]


def fault(document, **options):
    with pytest.raises(PdfError) as caught:
        pdf_text(document, **options)
    return caught.value.code


def test_it_reads_pages_in_order_with_their_accents():
    assert pdf_text(pdf(column(TEXT.splitlines()), column(["Seite zwei"]))) == (
        f"{TEXT}\n\nSeite zwei"
    )


def test_it_reads_one_column_after_the_other_under_a_heading():
    heading = "Lebenslauf einer Fachperson für Logistik und Beschaffung im Gesundheitswesen"
    by_row = chain(*zip(column(SIDEBAR, top=100), column(STORY, x=230, top=100), strict=True))
    page = [*column([heading]), *by_row, *column([heading.upper()], top=200)]
    assert lines(pdf(page)) == [heading, *SIDEBAR, *STORY, heading.upper()]


def test_it_reads_columns_whose_lines_do_not_align():
    page = [*column(SIDEBAR, x=400, top=63, step=17), *column(STORY)]
    assert lines(pdf(page)) == [*STORY, *SIDEBAR]


@pytest.mark.parametrize(
    "labels",
    [["2021 - 2025", "2018 - 2021", "2015 - 2018", "2012"], ["Ort", "Pensum", "Lohn", "Ab"]],
)
def test_it_keeps_the_rows_of_a_table_together(labels):
    page = chain(*zip(column(labels), column(STORY, x=200), strict=True))
    assert lines(pdf(list(page))) == [f"{a} {b}" for a, b in zip(labels, STORY, strict=True)]


def test_it_recognises_the_text_of_a_scan():
    text = pdf_text(scanned(pdf(column(STORY))))
    assert text.split() == " ".join(STORY).split()


def test_it_names_tesseract_when_a_scan_needs_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert fault(scanned(text_pdf(TEXT))) == "needs_ocr"


@pytest.mark.parametrize("wrap", [encodebytes, lambda body: b"\xef\xbb\xbf\r\n" + body])
def test_it_reads_base64_and_a_padded_file(wrap):
    assert pdf_text(wrap(text_pdf(TEXT))) == TEXT


def test_it_knows_a_pdf_by_its_bytes():
    assert is_pdf(b64encode(text_pdf(TEXT)))
    assert not is_pdf(b"<html><p>Every PDF begins with %PDF-1.4</p>")
    assert not is_pdf(b"")


def test_it_names_what_is_wrong_with_a_file():
    key = b"<%b>" % (b"ab" * 32)
    locked = b"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O %b /U %b >>"
    assert fault(b"PK\x03\x04") == "not_a_pdf"
    assert fault(text_pdf(TEXT)[:200]) == "damaged"
    assert fault(text_pdf("1")) == "no_text"
    assert fault(pdf(column([TEXT]), trailer=locked % (key, key))) == "encrypted"


def test_it_refuses_too_many_bytes_or_pages():
    assert fault(b"%PDF-" + bytes(limits.MAX_BYTES)) == "too_large"
    assert fault(pdf(*[column(STORY)] * (limits.MAX_PAGES + 1))) == "too_many_pages"


def test_it_stops_a_small_file_that_unpacks_to_gigabytes():
    packer = zlib.compressobj()
    start, more = (packer.compress(bytes(2**22)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    assert fault(pdf(start + more * 500)) == "too_complex"


def test_it_stops_at_the_deadline():
    assert fault(pdf([b"q Q " * 5_000_000]), seconds=1) == "too_slow"
