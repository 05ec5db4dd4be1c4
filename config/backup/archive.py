"""The backup file: a ZIP with a manifest, and for each table zstd-compressed lines of JSON rows."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import orjson
import zstandard
from pydantic import AwareDatetime, BaseModel, Field

from config.backup.values import portable

FORMAT = 1  # Every later release must read every earlier format.
MANIFEST = "manifest.json"
EVIDENCE = "evidence"  # stored like a table, with a name and the bytes in each row

Rows = Sequence[Sequence[Any]]


class BackupError(Exception):
    """Its message is for the operator."""


class Table(BaseModel):
    columns: list[str]
    rows: int
    last_id: int = 0  # the highest that was ever given, though its row may be gone


class Manifest(BaseModel):
    format: int = FORMAT
    created_at: AwareDatetime
    migrations: list[tuple[str, str]]
    secret_key: str = Field(repr=False)
    tables: dict[str, Table] = Field(default_factory=dict)
    bundles: int = 0

    @property
    def summary(self) -> str:
        ads, sources = (self.tables[name].rows for name in ("observations_ad", "sources_jobsource"))
        return f"ads: {ads:,}, sources: {sources:,}, bundles of evidence: {self.bundles:,}"


def write_rows(file: ZipFile, name: str, batches: Iterable[Rows]) -> int:
    count, packer = 0, zstandard.ZstdCompressor(level=3, write_checksum=True)
    member = file.open(_member(name), "w", force_zip64=True)
    with member, packer.stream_writer(member, closefd=False) as stream:
        for rows in batches:
            stream.write(orjson.dumps(rows, portable, orjson.OPT_APPEND_NEWLINE))
            count += len(rows)
    return count


def write_manifest(file: ZipFile, manifest: Manifest) -> None:
    file.writestr(ZipInfo(MANIFEST), manifest.model_dump_json(indent=1))


class Archive:
    """A backup of which every byte has been checked against its checksum."""

    def __init__(self, file: ZipFile) -> None:
        self.file = file
        if MANIFEST not in file.namelist():
            raise BadZipFile
        stated = orjson.loads(file.read(MANIFEST))
        if stated["format"] > FORMAT:
            raise BackupError("A newer JobCache made this backup. Upgrade this one.")
        self.manifest = Manifest.model_validate(stated)
        expected = {MANIFEST, *map(_member, [*self.manifest.tables, EVIDENCE])}
        if file.testzip() or expected != set(file.namelist()):
            raise BadZipFile

    def rows(self, name: str) -> Iterator[Rows]:
        with self.file.open(_member(name)) as member:
            stream: Any = zstandard.ZstdDecompressor().stream_reader(member)
            yield from map(orjson.loads, io.BufferedReader(stream, 2**20))


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with path.open("rb") as source:
        try:
            archive = Archive(ZipFile(source))
        except BackupError:
            raise
        except Exception:  # a wrong byte in a ZIP's headers can raise nearly anything
            raise BackupError(f"{path} is cut off, damaged, or no backup of JobCache.") from None
        yield archive


def _member(name: str) -> str:
    return f"{name}.jsonl.zst"
