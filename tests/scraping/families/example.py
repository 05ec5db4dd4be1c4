"""What a family must show of itself to the contract suite. See docs/contributing.md."""

from importlib import import_module
from importlib.util import find_spec
from typing import ClassVar

from scraping.pages.boards import marked
from scraping.pages.document import Document
from sources import services
from sources.models import JobSource

PACKAGE = "tests.scraping.families.examples"

# Long enough for their language to be told.
ENGLISH = "You will look after our customers and work closely with the rest of the team."
GERMAN = "Sie betreuen unsere Kundschaft und arbeiten eng mit dem ganzen Team zusammen."
FRENCH = "Vous conseillez notre clientèle et travaillez étroitement avec toute l'équipe."


class Example:
    """A made-up board that answers as the vendor does. Each subclass in `examples/<family>` runs.

    A job is whatever `publish` takes: usually the vendor's own record of it.
    """

    url: ClassVar[str] = ""  # of the board, as an operator would paste it
    config: ClassVar[dict] = {}
    board_forms: ClassVar[list[str]] = []  # other URLs that add the same source
    other_urls: ClassVar[list[str]] = []  # they look alike, and must not add this source
    # Pages, by URL, whose markers give the board away. Without a `url`, the first one adds it.
    marked_pages: ClassVar[dict[str, str]] = {}
    job_forms: ClassVar[list[str]]  # public URLs of the first job, which all give its identity
    job_aliases: ClassVar[list[str]] = []  # these find it only once it is stored

    jobs: ClassVar[list]
    # One for each ad, the first job's first: its `title`, and any cells, `url` and `language`.
    # None stands for unknown. Of a dict, such as a location, only the given keys are compared.
    expected: ClassVar[list[dict]]
    malformed: ClassVar[object]  # a job that cannot become an ad

    # The titles that `publish_translated` gives one role. A subclass does not inherit the test.
    translated: ClassVar[list[str]] = []
    without_translations: ClassVar[str] = ""  # why no example of the family can show any

    # How many jobs make the listing at least three pages long. None if it does not page.
    jobs_for_three_pages: ClassVar[int | None]
    verdict: ClassVar[str] = "complete"  # of a read in which nothing went wrong
    empty_verdict: ClassVar[str | None] = None  # where an empty board gets another
    can_import: ClassVar[bool] = True  # `job_forms[0]` can be read without its board's source

    def set_up(self, fixture, stack):
        """For what the family needs beside the web: `fixture(name)` is any fixture of pytest's."""

    def publish(self, internet, jobs):
        """Answer for the listing and for each job. A later call replaces the earlier one."""
        raise NotImplementedError

    def publish_translated(self, internet):
        """One job in several languages, beside another job."""
        self.publish(internet, self.jobs)

    def remove(self, internet):
        """Answer as the vendor does for a board that does not exist. Nothing is published."""
        raise NotImplementedError

    def numbered(self, number):
        """A plain job of its own id and title. Only a listing that pages needs it."""
        raise NotImplementedError

    def is_middle_page(self, request):
        """Whether an httpx request asks for a page that is neither the first nor the last."""
        raise NotImplementedError

    def add(self, jobcache):
        board = services.board_of(self.url) if self.url else self.marked_boards()[0][0]
        services.save_sources([services.draft_source(board)], by="tests")
        source = JobSource.objects.get(identity=services.identity_of(board))
        if self.config:
            services.reconfigure(source, by="tests", config=self.config)
        return source

    def marked_boards(self):
        return [marked(Document(url, html)) for url, html in self.marked_pages.items()]


def examples_of(family):
    if not find_spec(name := f"{PACKAGE}.{family.replace('-', '_')}"):
        return []
    found = vars(import_module(name)).values()
    classes = [c for c in found if isinstance(c, type) and c.__module__.startswith(name)]
    return [c() for c in classes if issubclass(c, Example)]


def without(record, *names):
    return {name: value for name, value in record.items() if name not in names}
