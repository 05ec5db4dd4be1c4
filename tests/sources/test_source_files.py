import csv
import io
import zipfile
from datetime import timedelta

import pytest
from openpyxl import Workbook, load_workbook

from scraping.contract.messages import Board
from sources import services, tables
from sources.models import JobSource, OperatorAction
from sources.source_export import export_sources
from sources.source_import import import_sources
from sources.switching import switch
from sources.tables import BadFile

ROWS = [
    ["url", "name", "tags", "config"],
    ["https://jobs.lever.co/Alpina", "Alpina, Söhne & Co", "banks; Zürich", '{"time_zone": "UTC"}'],
    ["rigi.example/stellen?ort=1,2", "Bäckerei Rigi", "", ""],
]
EXPECTED = [
    (ROWS[1][0], "lever", "Alpina, Söhne & Co", ["banks", "zürich"], {"time_zone": "UTC"}),
    ("https://rigi.example/stellen?ort=1,2", "page", "Bäckerei Rigi", [], {}),
]


def as_csv(rows, encoding="utf-8", **form):
    text = io.StringIO()
    csv.writer(text, **form).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(*sheets):
    book, file = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def stored():
    return [
        (s.url, s.family_id, s.name, [tag.name for tag in s.tags.all()], s.binding.config)
        for s in JobSource.objects.order_by("id")
    ]


def load(content, **options):
    return import_sources(content, by="tests", **options)


SAVED = {
    "clean": as_csv(ROWS),
    "semicolons from Windows": as_csv(ROWS, "cp1252", delimiter=";"),
    "BOM": as_csv(ROWS, "utf-8-sig"),
    "Unicode text": as_csv(ROWS, "utf-16", delimiter="\t"),
    "old Mac line ends": as_csv(ROWS, lineterminator="\r"),
    "separator line": b"sep=;\r\n" + as_csv(ROWS, delimiter=";", quoting=csv.QUOTE_ALL),
    "title and blank rows": as_csv([["Links"], [], ["", ""], *ROWS[:2], ["", " "], ROWS[2], []]),
    "other names": as_csv([[" Karriere-Seite", "FIRMA", "Tags:", "Config"], *ROWS[1:]]),
    "shuffled": as_csv([["", *reversed(row), ""] for row in ROWS]),
    "header twice": as_csv([*ROWS[:2], ROWS[0], ROWS[2]]),
    "workbook": as_xlsx([["Our sources"], [], *[[None, *row] for row in ROWS]]),
    "sheets": as_xlsx([["Read me", "first"]], ROWS[:2], [ROWS[0], ROWS[2]]),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_it_reads_a_file_as_people_save_it(store, content):
    assert load(content).counts == {"added": 2}
    assert stored() == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        b"# mine\n\n  jobs.lever.co/Alpina \r\n#old.example\nrigi.example/a,b?ort=1,2\n",
        b'URL\n"jobs.lever.co/Alpina"\nrigi.example/a,b?ort=1,2',
        b"jobs.lever.co/Alpina;\nrigi.example/a,b?ort=1,2;\n",
        as_xlsx([[None, "jobs.lever.co/Alpina"], [], [None, "rigi.example/a,b?ort=1,2"]]),
    ],
)
def test_it_reads_a_plain_list(store, content):
    assert load(content).counts == {"added": 2}
    urls = [source[0] for source in stored()]
    assert urls == ["https://jobs.lever.co/Alpina", "https://rigi.example/a,b?ort=1,2"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("not a url,A", "is not a URL"),
        (",A", "no URL"),
        ('b.example,"Never closed', "quote"),
        ("b.example,A,,,,,surplus", "more cells"),
        (f"b.example,{'n' * 201}", "name: Ensure"),
        ("b.example,A,{countries: CH}", "config: It is not JSON"),
        ("b.example,A,[1]", "config: It must be a JSON object"),
        ('b.example,A,"{""countries"": [""Atlantis""]}"', "`countries` holds 'Atlantis'"),
        ("b.example,A,,nosuch", "no family 'nosuch'"),
        ("b.example,A,,,0", "freshness"),
        ("b.example,A,,,1.000", "not a plain number"),
        ("b.example,A,,,,maybe", "neither yes nor no"),
    ],
)
def test_it_names_a_bad_row_by_line_and_keeps_the_others(store, row, cause):
    header = "url,name,config,family,freshness_hours,paused"
    report = load(f'{header}\na.example,"Two\nlines"\n\n{row}\nc.example,"C"\n'.encode())

    assert [(line.where, line.status) for line in report.lines] == [
        ("line 2", "added"),
        ("line 5", "failed"),
        ("line 6", "added"),
    ]
    assert cause in report.lines[1].message
    assert [source[2] for source in stored()] == ["Two lines", "C"]


def test_it_reports_in_a_dry_run_what_the_real_one_does(store):
    services.add_source("known.example", by="tests")
    content = (
        b"url,name,owner\nwww.known.example/,Renamed\nnew.example\nNEW.example\nftp://x.example"
    )

    dry = load(content, dry_run=True)
    assert JobSource.objects.count() == OperatorAction.objects.count() == 1
    real = load(content)

    for report in (dry, real):
        assert [line.status for line in report.lines] == ["known", "added", "repeated", "failed"]
        assert report.notes == ["These columns were left out: 'owner'."]
    assert [source[2] for source in stored()] == ["", ""]
    assert OperatorAction.objects.filter(action="add").count() == 2


def test_it_takes_a_source_that_someone_else_added_meanwhile(store, monkeypatch):
    services.add_source("a.example", by="tests")
    look, answers = services.sources_by_identity, [{}]
    monkeypatch.setattr(
        services, "sources_by_identity", lambda ids: answers.pop() if answers else look(ids)
    )

    assert load(b"url,tags\na.example,x\nb.example,y").counts == {"known": 1, "added": 1}
    assert [source[3] for source in stored()] == [[], ["y"]]


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@pytest.mark.parametrize("name", ["=1+1", "'=1+1", "-Minus", "'t Hoekje", "007", 'A "B"; C'])
def test_it_reads_back_what_it_exports_and_no_cell_is_a_formula(store, format, name):
    load(as_csv(ROWS))
    source = JobSource.objects.earliest("id")
    JobSource.objects.filter(pk=source.pk).update(name=name, paused=True)
    services.tag(source, ["@home"], by="tests")
    settings = {"freshness": timedelta(minutes=20), "max_pages": 7, "risk": "high"}
    services.reconfigure(source, by="tests", token="hush", **settings)
    before, content = stored(), export_sources(JobSource.objects.order_by("id"), format)

    if format == "csv":
        rows = csv.reader(content.decode().splitlines())
    else:
        rows = load_workbook(io.BytesIO(content)).active.values
    cells = [str(cell) for row in rows for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@")) or "hush" in cell]

    JobSource.objects.all().delete()
    assert load(content).counts == {"added": 2}
    assert stored() == before
    source = JobSource.objects.get(paused=True)
    assert {name: getattr(source.binding, name) for name in settings} == settings


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


REFUSED = {
    "no sources": lambda: b"url,name\n\n",
    "larger than": lambda: b" " * (tables.MAX_BYTES + 1),
    "more than 20,000 rows": lambda: b"a.example\n" * 20_002,
    "unpacks to": lambda: zipped("xl/workbook.xml", b" " * (tables.MAX_UNPACKED_BYTES + 1)),
    "too many cells": lambda: zipped("xl/sheet1.xml", b"<c/>" * (tables.MAX_ELEMENTS + 1)),
    "XML entities": lambda: zipped("xl/sheet1.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a/>'),
    "another kind of archive": lambda: zipped("word/document.xml", "<a/>"),
    "damaged": lambda: as_xlsx(ROWS)[:-200],
    "password-protected": lambda: b"\xd0\xcf\x11\xe0\xa1\xb1",
    "neither text": lambda: b"\x89PNG\r\n\x1a\n\x00\x00",
    "Add a header row": lambda: b"a.example/jobs,Alpina\nb.example/jobs,Bernina\n",
    "two columns named": lambda: b"url,URL\na.example,b.example\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_it_refuses_a_file_that_it_cannot_use(store, cause):
    with pytest.raises(BadFile, match=cause):
        load(REFUSED[cause]())
    assert stored() == []


@pytest.mark.parametrize("hours", ["1.5", "1,5", "1.5E+00"])
def test_it_reads_a_number_as_spreadsheets_write_it(store, hours):
    load(f"url;freshness_hours\na.example;{hours}".encode())
    assert JobSource.objects.get().binding.freshness == timedelta(minutes=90)


def test_it_adds_many_rows_with_few_queries(store, django_assert_max_num_queries):
    content = as_csv([["url", "tags"], *([f"{n}.example", "a,b"] for n in range(200))])
    with django_assert_max_num_queries(20):
        assert load(content).counts == {"added": 200}


@pytest.mark.parametrize("name", ["sources.csv", "sources.XLSX", "sources.txt"])
def test_it_exports_and_adds_on_the_command_line(jobcache, internet, tmp_path, name):
    load(as_csv(ROWS))
    assert jobcache("sources", "--export", tmp_path / name).code == 0
    JobSource.objects.all().delete()

    dry = jobcache("add", "--file", tmp_path / name, "--dry-run")
    assert (dry.code, dry.err, stored()) == (0, "2 would be added.\n", [])
    assert jobcache("add", "--file", tmp_path / name).code == 0
    assert [source[:2] for source in stored()] == [source[:2] for source in EXPECTED]
    assert internet.requests == []


def test_it_exits_with_1_for_a_bad_row_and_2_for_a_bad_file(jobcache, tmp_path):
    (file := tmp_path / "list.txt").write_text("a.example\nnonsense\n")

    done = jobcache("add", "--file", file)
    assert (done.code, len(stored())) == (1, 1)
    assert f"{file}, line 2: 'nonsense' is not a URL." in done.err
    assert jobcache("add", "--file", tmp_path / "absent.csv").code == 2
    assert jobcache("sources", "--export", tmp_path / "sources.pdf").code == 2


@pytest.mark.parametrize("line", ["b.example/jobs, Bernina", "b.example/a https://c.example"])
def test_it_does_not_take_more_than_a_url_for_one(store, line):
    assert load(f"a.example\n{line}".encode()).counts == {"added": 1, "failed": 1}


def test_it_reads_back_a_search_and_a_source_that_was_switched(store):
    services.add_source("search:Koch Chur", by="tests")
    page, _ = services.add_source("alpina.example", by="tests")
    custom = Board(
        family="teamtailor", key="jobs.alpina.example", url="https://jobs.alpina.example"
    )
    switch(page, custom, by="tests")
    columns = ("url", "family", "key", "identity", "home_identity", "binding__config")
    sources = JobSource.objects.order_by("id")
    before, content = list(sources.values_list(*columns)), export_sources(sources, "csv")

    sources.delete()
    load(content)
    assert list(sources.values_list(*columns)) == before
