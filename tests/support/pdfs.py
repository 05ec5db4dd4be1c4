"""PDFs made on the spot."""

import zlib
from io import BytesIO

import pdfplumber


def column(lines, x=60, top=60, step=14):
    """Drawing commands, one for each line."""
    return [
        b"BT /F 10 Tf %d %d Td <%b> Tj ET" % (x, 842 - top - n * step, _hex(line))
        for n, line in enumerate(lines)
    ]


def _hex(text):
    return text.encode("cp1252").hex().encode()


def pdf(*pages, trailer=b"", size=(595, 842)):
    """A page is a list of drawing commands, or their compressed bytes."""
    kids = b" ".join(b"%d 0 R" % (4 + 2 * n) for n in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%b] /Count %d >>" % (kids, len(pages)),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for page in pages:
        stream = page if isinstance(page, bytes) else zlib.compress(b"\n".join(page))
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 %d %d] /Contents %d 0 R"
            b" /Resources << /Font << /F 3 0 R >> >> >>" % (*size, len(objects) + 2),
            b"<< /Length %d /Filter /FlateDecode >>\nstream\n%b\nendstream" % (len(stream), stream),
        ]
    body, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    count = len(objects) + 1
    end = b"xref\n0 %d\n%btrailer\n<< /Size %d /Root 1 0 R %b >>\nstartxref\n%d\n%%%%EOF\n"
    return body + end % (count, table, count, trailer, len(body))


def text_pdf(text):
    return pdf(column(text.splitlines()))


def scanned(document):
    """The first page, as a picture."""
    output = BytesIO()
    with pdfplumber.open(BytesIO(document)) as opened:
        picture = opened.pages[0].to_image(resolution=200, antialias=True).original
    picture.save(output, "PDF", resolution=200)
    return output.getvalue()
